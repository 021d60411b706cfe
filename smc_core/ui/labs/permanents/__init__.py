"""The Permanents lab."""

from smc_core.ui.labs.permanents.scripts import repeat_script, run_script
from smc_core.ui.labs.permanents.shows import (
    METHODS,
    board_shape,
    choose_options,
    permanent_repeats,
    permanent_run,
    warm_up,
)

__all__ = [
    "METHODS",
    "board_shape",
    "choose_options",
    "permanent_repeats",
    "permanent_run",
    "repeat_script",
    "run_script",
    "warm_up",
]
