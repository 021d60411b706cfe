"""Resampling by itself: one round in detail, its noise, and what many rounds do to a family."""

from smc_core.models.offspring.brood import METHODS, Brood, as_weights, brood
from smc_core.models.offspring.families import FOUNDER, Families
from smc_core.models.offspring.variance import exact_variances, measured_variances

__all__ = [
    "FOUNDER",
    "METHODS",
    "Brood",
    "Families",
    "as_weights",
    "brood",
    "exact_variances",
    "measured_variances",
]
