"""The Resampling lab."""

import numpy as np

from smc_core.ui.labs.resampling.families import rounds, step_by_step
from smc_core.ui.labs.resampling.inputs import choose_precision, choose_weights
from smc_core.ui.labs.resampling.schemes import side_by_side
from smc_core.ui.labs.resampling.scripts import noise_script, rounds_script, steps_script

__all__ = [
    "choose_precision",
    "choose_weights",
    "noise_script",
    "rounds",
    "rounds_script",
    "side_by_side",
    "step_by_step",
    "steps_script",
    "warm_up",
]


def warm_up() -> None:
    weights = np.array([0.3, 0.7])
    list(side_by_side(weights, 1, 0))
    list(rounds(weights, 1.0, 2, 0))
