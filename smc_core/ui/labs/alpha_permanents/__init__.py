"""The α-permanents lab."""

from smc_core.ui.labs.alpha_permanents.comparison import comparison
from smc_core.ui.labs.alpha_permanents.inputs import (
    METHODS,
    choose_alpha,
    choose_matrix,
    choose_options,
)
from smc_core.ui.labs.alpha_permanents.scripts import script
from smc_core.ui.labs.alpha_permanents.shows import cycles_repeats, cycles_run, exact_only, warm_up

__all__ = [
    "METHODS",
    "choose_alpha",
    "choose_matrix",
    "choose_options",
    "comparison",
    "cycles_repeats",
    "cycles_run",
    "exact_only",
    "script",
    "warm_up",
]
