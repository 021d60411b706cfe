"""The Permanents lab."""

from smc_core.models.matchings import ideal, prepare
from smc_core.ui.labs.permanents import shows
from smc_core.ui.labs.permanents.cooling import (
    CHAIN_METHODS,
    choose_cooling,
    cooling_repeats,
    cooling_run,
    cooling_script,
)
from smc_core.ui.labs.permanents.scripts import repeat_script, run_script
from smc_core.ui.labs.permanents.shows import (
    METHODS,
    board_shape,
    choose_options,
    permanent_repeats,
    permanent_run,
)
from smc_core.ui.labs.permanents.studies import comparison, convergence

__all__ = [
    "CHAIN_METHODS",
    "METHODS",
    "board_shape",
    "choose_cooling",
    "choose_options",
    "comparison",
    "convergence",
    "cooling_repeats",
    "cooling_run",
    "cooling_script",
    "permanent_repeats",
    "permanent_run",
    "repeat_script",
    "run_script",
]


def warm_up() -> None:
    shows.warm_up()
    cooler = prepare([[1, 0], [1, 1]])
    ideal(cooler.matrix, cooler.run(2).betas)
