"""The Beating collapse lab."""

from smc_core.models.ring import METHODS, LinearRing, Lorenz96, ring_filter
from smc_core.ui.labs.cures.inputs import choose_contest, choose_method
from smc_core.ui.labs.cures.scripts import errors_script, map_script, race_script
from smc_core.ui.labs.cures.shows import error_map, race, watch

__all__ = [
    "choose_contest",
    "choose_method",
    "error_map",
    "errors_script",
    "map_script",
    "race",
    "race_script",
    "warm_up",
    "watch",
]


def warm_up() -> None:
    for ring in (LinearRing(4), Lorenz96(4)):
        for method in METHODS:
            ring_filter(ring, ring.simulate(3)[1], method=method, n_particles=20)
