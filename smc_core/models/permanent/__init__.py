"""Permanents and α-permanents: exact routes, and particles that grow permutations."""

from smc_core.models.permanent import generators
from smc_core.models.permanent.exact import entry_chances, exact_if_quick
from smc_core.models.permanent.front import METHODS, permanent
from smc_core.models.permanent.polynomial import (
    alpha_polynomial,
    cycle_chances,
    polynomial_if_quick,
)
from smc_core.models.permanent.sampler import SAMPLERS, Sampler, prepare

__all__ = [
    "METHODS",
    "SAMPLERS",
    "Sampler",
    "alpha_polynomial",
    "cycle_chances",
    "entry_chances",
    "exact_if_quick",
    "generators",
    "permanent",
    "polynomial_if_quick",
    "prepare",
]
