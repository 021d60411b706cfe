"""The Importance sampling lab."""

from smc_core.models.importance import TARGETS, Problem, student
from smc_core.ui.labs.importance.draws import draw_once
from smc_core.ui.labs.importance.inputs import choose_problem, offer_examples
from smc_core.ui.labs.importance.rate import error_rate
from smc_core.ui.labs.importance.scripts import draw_script, rate_script, walk_script
from smc_core.ui.labs.importance.walks import walks

__all__ = [
    "choose_problem",
    "draw_once",
    "draw_script",
    "error_rate",
    "offer_examples",
    "rate_script",
    "walk_script",
    "walks",
    "warm_up",
]


def warm_up() -> None:
    problem = Problem(TARGETS["modes"], student())
    list(draw_once(problem, 30, 0))
    list(walks(problem, 2, {"n_particles": 2, "threshold": 0}))
