"""One round of the engine's resampling or thinning, with the points that chose the children.

Lay the weights end to end on (0, 1). Each child is a point in its parent's stretch. Residual
resampling and thinning first grant some children for certain, and drop points only on the rest.
"""

from copy import deepcopy
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.dpf_loop import thin
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.resampling import RESIDUAL, SCHEMES, drop_points, resample, split_residual
from smc_core.engine.run import require_count
from smc_core.errors import InputError

METHODS = (*SCHEMES, "thinning")
THINNING = len(SCHEMES)


@dataclass(frozen=True)
class Brood:
    parents: np.ndarray  # of each child, in increasing order
    weights: np.ndarray  # of each child
    certain: np.ndarray  # points that stand for the children which no chance could remove
    dropped: np.ndarray  # the random points


def as_weights(weights: ArrayLike) -> np.ndarray:
    values = np.array(weights, float).ravel()
    if not (np.isfinite(values).all() and (values >= 0).all() and values.any()):
        raise InputError("Weights must be finite, none below zero, and at least one above zero.")
    values /= values.max()
    return values / values.sum()


def checked(weights: ArrayLike, method: str, n_children: int) -> tuple[np.ndarray, int, int]:
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}; use {', '.join(METHODS)}.")
    count = require_count(n_children, "children", limits.MAX_PARTICLES)
    return as_weights(weights), METHODS.index(method), count


def brood(
    weights: ArrayLike, method: str, n_children: int, seed: Seed | np.random.Generator = 0
) -> Brood:
    """Thinning keeps at most `n_children`, and never two of one parent."""
    shares, scheme, count = checked(weights, method, n_children)
    rng, starts = generator(seed), shares.cumsum() - shares
    if scheme == THINNING:
        offset = rng.random()
        parents, cutoff = thin(shares, count, offset)
        heavy = shares >= cutoff
        comb = (np.arange(np.count_nonzero(~heavy[parents])) + offset) * cutoff
        dropped = _on_strip(comb, np.where(heavy, 0, shares), starts)
        certain = (starts + shares / 2)[heavy]
        return Brood(parents, np.maximum(shares[parents], cutoff), certain, dropped)

    parents, twin = np.empty(count, np.int32), deepcopy(rng)
    resample(scheme, shares, parents, rng)
    copies = split_residual(shares, count)[0] * (scheme == RESIDUAL)
    owners = np.repeat(np.arange(len(shares)), copies)
    ranks = np.arange(len(owners)) - np.searchsorted(owners, owners)
    rest = (shares - copies / count).clip(0)
    points = drop_points(scheme, count - len(owners), twin) * rest.sum()
    dropped = _on_strip(points, rest, starts + copies / count)
    return Brood(
        parents, np.full(count, 1 / count), starts[owners] + (ranks + 0.5) / count, dropped
    )


def _on_strip(points: np.ndarray, lengths: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Where points on pieces laid end to end fall, once each piece is back at its own start."""
    ends = lengths.cumsum()
    pieces = np.searchsorted(ends, points, "right").clip(max=len(ends) - 1)
    return starts[pieces] + points - (ends - lengths)[pieces]
