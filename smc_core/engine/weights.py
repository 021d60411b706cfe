"""Weights, kept as logarithms.

A step multiplies each normalised weight W by an increment g. The evidence grows by the factor
Σ W g, and the effective sample size is ESS = 1 / Σ W² once the new weights are normalised.
"""

import math

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import largest, vector_exp


@kernel
def normalise(log_weights: np.ndarray, weights: np.ndarray) -> tuple[float, float, float]:
    """Normalise `log_weights` in place and write their exponentials to `weights`.

    Returns the log of their former sum, the ESS and the largest weight. The log sum is −∞ when
    every weight is zero, and NaN when any is NaN or +∞.
    """
    peak = largest(log_weights)
    shift = 0.0 if peak == -np.inf else peak
    for i in range(len(weights)):
        weights[i] = vector_exp(log_weights[i] - shift)
    total, squares = _sum_and_squares(weights)
    if total == 0.0:
        return -np.inf, 0.0, 0.0
    log_total, share = math.log(total), 1.0 / total
    for i in range(len(weights)):
        weights[i] *= share
        log_weights[i] = (log_weights[i] - shift) - log_total
    return shift + log_total, total * total / squares, share


@kernel(fast=True)
def _sum_and_squares(values: np.ndarray) -> tuple[float, float]:
    total = squares = 0.0
    for i in range(len(values)):
        total += values[i]
        squares += values[i] * values[i]
    return total, squares


@kernel(fast=True)
def weighted_mean(values: np.ndarray, weights: np.ndarray) -> float:
    total = 0.0
    for i in range(len(values)):
        total += weights[i] * values[i]
    return total
