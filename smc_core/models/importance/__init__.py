"""Importance sampling in one dimension, and then in one more at every step."""

from smc_core.models.importance.densities import TARGETS, Density, normal, student
from smc_core.models.importance.exact import Problem
from smc_core.models.importance.sampling import Sample, importance_sample, pareto_k
from smc_core.models.importance.sequential import Walk

__all__ = [
    "TARGETS",
    "Density",
    "Problem",
    "Sample",
    "Walk",
    "importance_sample",
    "normal",
    "pareto_k",
    "student",
]
