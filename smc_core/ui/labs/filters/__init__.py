"""The Particle filters lab."""

from smc_core.ui.labs.filters.inputs import choose_method, choose_problem
from smc_core.ui.labs.filters.scripts import repeat_script, run_script
from smc_core.ui.labs.filters.shows import filter_repeats, filter_run, particle_class, warm_up

__all__ = [
    "choose_method",
    "choose_problem",
    "filter_repeats",
    "filter_run",
    "particle_class",
    "repeat_script",
    "run_script",
    "warm_up",
]
