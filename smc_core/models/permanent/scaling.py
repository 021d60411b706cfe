"""Scaling rows and columns until each sums to one (Sinkhorn).

Every term of an α-permanent has one entry from each row and each column, so the scaling comes out
as one factor. The scaled matrix has a permanent between n!/nⁿ and 1, which keeps every later sum
in range and Glynn's from cancelling. Its entries are also a good guess at each one's chance of
being used.
"""

import math
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint

_TOLERANCE = 1e-3
_SWEEPS = 100
_NEWTON_STEPS = 60
_WIDE_RANGE = 1e12


class Scaled(NamedTuple):
    matrix: np.ndarray
    log_factor: float  # per_α(original) = exp(log_factor) per_α(matrix)
    balanced: bool  # whether the absolute values reached sums of one


def balance(matrix: np.ndarray) -> Scaled:
    """Scale a pruned matrix of floats."""
    scaled, log_factor = _into_range(matrix)
    sizes = np.abs(scaled)
    rows, columns = np.ones(len(matrix)), np.ones(len(matrix))
    balanced = _sweep(sizes, rows, columns, _SWEEPS)
    for _ in range(_NEWTON_STEPS):
        scaled = scaled * rows[:, None] * columns
        log_factor -= float(np.log(rows).sum() + np.log(columns).sum())
        if balanced:
            break
        checkpoint("Scaling the matrix")
        sizes = np.abs(scaled)
        columns = _newton_step(sizes)
        balanced = _sweep(sizes, rows, columns, 5)
    return Scaled(scaled, log_factor, balanced)


def exponential(power: float) -> Fraction:
    """exp(power), however far outside the range of a float."""
    twos, rest = divmod(power, math.log(2))
    return Fraction(math.exp(rest)) * Fraction(2) ** int(twos)


def _into_range(matrix: np.ndarray) -> tuple[np.ndarray, float]:
    """Scale by powers of two, so that no entry is above 1 and some matching has no tiny one."""
    sizes = np.abs(matrix)
    fractions, powers = np.frexp(matrix)
    if sizes.max() / _WIDE_RANGE < sizes.min(where=sizes > 0, initial=np.inf):
        shifts = np.full(matrix.shape, np.frexp(sizes.max())[1])
    else:
        shifts = _matching_shifts(np.where(sizes > 0, powers, -np.inf))
    return np.ldexp(fractions, powers - shifts), float(shifts.trace() * np.log(2))


def _matching_shifts(powers: np.ndarray) -> np.ndarray:
    """uᵢ + vⱼ ≥ powers, with equality on the heaviest matching: the assignment problem's dual."""
    from scipy.optimize import linear_sum_assignment

    partners = linear_sum_assignment(powers, maximize=True)[1]
    matched = powers[np.arange(len(powers)), partners]
    by_column, by_row = np.zeros(len(powers)), matched
    raised = np.arange(len(powers))
    while len(raised):
        checkpoint("Scaling the matrix")
        needed = (powers[raised] - by_row[raised, None]).max(axis=0)
        raised = np.flatnonzero((needed > by_column)[partners])
        by_column = np.maximum(by_column, needed)
        by_row = matched - by_column[partners]
    return (by_row[:, None] + by_column).astype(np.int32)


@kernel(fast=True)
def _sweep(sizes: np.ndarray, rows: np.ndarray, columns: np.ndarray, n_sweeps: int) -> bool:
    """Improve the factors in place. Rows end with sums of one; True if the columns nearly do."""
    n = len(sizes)
    for sweep in range(n_sweeps):
        sums = np.zeros(n)
        for i in range(n):
            total = 0.0
            for j in range(n):
                total += sizes[i, j] * columns[j]
            rows[i] = 1 / total
            for j in range(n):
                sums[j] += sizes[i, j] / total
        error = 0.0
        for j in range(n):
            error += abs(sums[j] * columns[j] - 1)
        if error < _TOLERANCE:
            return True
        if sweep < n_sweeps - 1:
            for j in range(n):
                columns[j] = 1 / sums[j]
    return False


def gram(sizes: np.ndarray) -> np.ndarray:
    """BᵀB, roughly: tiny entries are left out, since subnormal products are very slow."""
    coarse = np.where(sizes > 1e-30, sizes, 0)
    return coarse.T @ coarse


def _newton_step(sizes: np.ndarray) -> np.ndarray:
    """Column factors, for a long thin matrix along which sweeps take n² rounds to carry mass.

    They lower the convex function Σᵢ log Σⱼ sizesᵢⱼ exp(vⱼ) − Σⱼ vⱼ, which is 0 at v = 0.
    """
    sums = sizes.sum(axis=0)
    step = np.linalg.solve(np.diag(sums + 1e-9) - gram(sizes), 1 - sums)
    step -= (step.max() + step.min()) / 2
    step /= max(1, step.max() / 300)
    for _ in range(30):
        if np.log(sizes @ np.exp(step)).sum() < step.sum():
            break
        step /= 2
    return np.exp(step)
