"""Permanents and α-permanents: exact routes, and particles that grow permutations."""

from smc_core.models.permanent import generators
from smc_core.models.permanent.exact import entry_chances, exact_if_quick
from smc_core.models.permanent.front import METHODS, permanent
from smc_core.models.permanent.sampler import SAMPLERS, Sampler, prepare

__all__ = [
    "METHODS",
    "SAMPLERS",
    "Sampler",
    "entry_chances",
    "exact_if_quick",
    "generators",
    "permanent",
    "prepare",
]
