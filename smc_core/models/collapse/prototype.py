"""Bickel's prototype: X ~ N(0, I) in d dimensions, Y = X + N(0, I), and B particles from the prior.

The posterior is N(y/2, I/2) and a particle's log-weight is −|x − y|²/2, so the heaviest particle
is the nearest to y. Log-weights spread as √d while the lead of the best of B over the next grows
in proportion, and one particle takes everything unless B grows exponentially in d.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.collapse.shortcut import Collapse, simulate
from smc_core.models.collapse.spectrum import Spectrum

# Mean squared errors for each coordinate. One draw from the prior, used alone, has an error of 2.
PRIOR_ERROR, OBSERVATION_ERROR, POSTERIOR_ERROR = 1.0, 1.0, 0.5
# What y tells about each coordinate, in nats. As d grows, the weights spread over ever more
# particles where (log B)/d is above this, and over a few where it is below.
CRITICAL_RATE = math.log(2) / 2


def weight_collapse(
    dimension: int | Spectrum,
    n_particles: int | Sequence[int],
    *,
    repeats: int = 1000,
    seed: Seed = 0,
) -> Collapse:
    """Weigh particles from the prior against one observation, `repeats` times over.

    The cost does not depend on the dimension. Give a `Spectrum` for any other Gaussian prior,
    and an increasing list of particle counts to get them all from one pass.
    """
    spectrum = dimension if isinstance(dimension, Spectrum) else Spectrum.flat(dimension)
    counts = np.atleast_1d(np.asarray(n_particles, object)).tolist()
    _require_increasing(counts, "particles", limits.MAX_PARTICLES)
    fields = simulate(spectrum, counts, repeats, seed)
    return Collapse(*(fields if np.ndim(n_particles) else fields[:, 0]))


def asymptotes(rate: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Two forms for the mean largest weight as rate = (log B)/d → 0, with s = √(0.8 rate).

    The first is Bickel's 1 − s, where s is the limit of E[1/w] − 1. The second is 1 − s ln 2,
    which E[w] itself approaches. Neither holds once the rate is of order 1.
    """
    s = np.sqrt(0.8 * np.asarray(rate, float))
    return 1 - s, 1 - s * math.log(2)


class Revealed(NamedTuple):
    """One observation and one set of particles, of which more and more coordinates count."""

    dimensions: np.ndarray  # (D,)
    log_weights: np.ndarray  # (D, B): −|x − y|²/2 over the first d coordinates
    points: np.ndarray  # (B, 2): the particles' first two coordinates
    y: np.ndarray  # (2,)

    @property
    def weights(self) -> np.ndarray:
        relative = np.exp(self.log_weights - self.log_weights.max(axis=1, keepdims=True))
        return relative / relative.sum(axis=1, keepdims=True)


def reveal(
    dimensions: Sequence[int], n_particles: int, *, seed: Seed = 0, data_seed: Seed = 1
) -> Revealed:
    """Follow the same particles through increasing `dimensions`.

    The first two coordinates are explicit. Each later stretch of k coordinates adds a non-central
    χ²ₖ to every squared distance, which is its exact law given y.
    """
    _require_increasing(dimensions, "dimensions", limits.MAX_COLLAPSE_DIMENSION)
    n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    limits.require_memory(32 * len(dimensions) * n_particles, f"{n_particles:,} particles")
    rng, data_rng = generator(seed), np.random.default_rng(generator(data_seed).integers(2**63))
    points, y = rng.standard_normal((n_particles, 2)), math.sqrt(2) * data_rng.standard_normal(2)
    rows, hidden, seen = [], np.zeros(n_particles), 2
    for dimension in map(int, dimensions):
        if dimension > seen:
            added, seen = dimension - seen, dimension
            hidden += rng.noncentral_chisquare(added, 2 * data_rng.chisquare(added), n_particles)
        rows.append(hidden + ((points - y)[:, :dimension] ** 2).sum(axis=1))
    return Revealed(np.array(dimensions, int), -0.5 * np.array(rows), points, y)


def _require_increasing(counts: Sequence[int], what: str, limit: int) -> None:
    whole = [require_count(count, what, limit) for count in counts]
    if not whole or whole != sorted(set(whole)):
        raise InputError(f"Give one or more numbers of {what}, in increasing order.")
