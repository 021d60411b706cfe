"""Scripts that reproduce the filters."""

from typing import Any

from smc_core.ui import scripts
from smc_core.ui.labs.filters.inputs import Problem

_EXACT = "smc.exact_filter(model, y).log_evidence"


def run_script(problem: Problem, options: dict[str, Any]) -> str:
    return scripts.write(
        {"model": problem.model, "y": problem.y, "options": options},
        "run = smc.particle_filter(model, y, **options)",
        {"log likelihood": "run.log_evidence", "exact": _EXACT, "ESS": "run.ess[-1]"},
    )


def repeat_script(problem: Problem, options: dict[str, Any], repeats: int) -> str:
    inputs = {"model": problem.model, "y": problem.y}
    one_run = "smc.particle_filter(model, y, **options, seed=seed).log_evidence"
    return scripts.of_repeats(inputs, options, repeats, one_run, {"exact": _EXACT})
