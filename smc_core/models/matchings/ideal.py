"""The exact values that cooling should find, for matrices small enough to sum over column sets.

Let F(S) be the permanent of the first |S| rows on the columns S, and B(S) that of the last |S|.
The matchings with holes (u, v) then weigh Σ F(S) B(the rest without v), over sets S of u columns.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.models.permanent.matrices import as_matrix

MAX_SIDE = 16


class Ideal(NamedTuple):
    log_perfect: np.ndarray  # (βs,): log Σ λᵏ over the perfect matchings
    hole_weights: np.ndarray  # (βs, n, n)


def ideal(matrix: Any, betas: ArrayLike) -> Ideal:
    """At each λ = (n!)^−β, with every non-zero entry taken as an edge."""
    matrix = as_matrix(matrix)
    limits.require_at_most(len(matrix), MAX_SIDE, "rows for the ideal hole weights")
    totals, weights = [], []
    for beta in np.ravel(betas):
        checkpoint()
        activities = np.where(matrix == 0, math.exp(-beta * math.lgamma(len(matrix) + 1)), 1.0)
        total, minors = _minors(activities)
        totals.append(total)
        weights.append(total / minors)
    return Ideal(np.log(totals), np.array(weights))


@kernel
def _minors(activities: np.ndarray) -> tuple[float, np.ndarray]:
    n = len(activities)
    full = (1 << n) - 1
    first, last, sizes = np.zeros(full + 1), np.zeros(full + 1), np.zeros(full + 1, np.int64)
    first[0] = last[0] = 1.0
    for used in range(1, full + 1):
        sizes[used] = sizes[used >> 1] + (used & 1)
        for v in range(n):
            inside, others = (used >> v) & 1, used & ~(1 << v)
            first[used] += inside * first[others] * activities[sizes[used] - 1, v]
            last[used] += inside * last[others] * activities[n - sizes[used], v]
    minors = np.zeros((n, n))
    for used in range(full):
        for v in range(n):
            free = 1 - ((used >> v) & 1)
            minors[sizes[used], v] += free * first[used] * last[full & ~used & ~(1 << v)]
    return first[full], minors
