"""The permanent of a 0/1 matrix, by cooling a Markov chain on matchings."""

from smc_core.models.matchings.chain import columns_of
from smc_core.models.matchings.front import Cooler, accelerating, estimate_permanent, prepare
from smc_core.models.matchings.ideal import ideal
from smc_core.models.matchings.studies import Trial, trials

__all__ = [
    "Cooler",
    "Trial",
    "accelerating",
    "columns_of",
    "estimate_permanent",
    "ideal",
    "prepare",
    "trials",
]
