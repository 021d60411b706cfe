"""How clustered a pattern is: its close pairs, against those of uniform patterns of its size.

The ratio is Ripley's K function over a Poisson process's. Both lose pairs at the window's edge.
"""

from typing import NamedTuple

import numpy as np

from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator

_UNIFORM_PATTERNS = 39  # so that one more falls outside their range one time in twenty


class Clustering(NamedTuple):
    distances: np.ndarray
    ratios: np.ndarray  # pairs within each distance, over the mean for uniform patterns
    low: np.ndarray  # the range of that ratio among the uniform patterns
    high: np.ndarray
    beyond_chance: bool  # at the 2.5% level, allowing for the look at every distance


def uniform_pattern(n: int, window: np.ndarray, seed: Seed | np.random.Generator) -> np.ndarray:
    """A Poisson pattern, given that it has n points."""
    return generator(seed).uniform(window[:, 0], window[:, 1], (n, len(window)))


def clustering(points: np.ndarray, window: np.ndarray, seed: Seed = 0) -> Clustering:
    """At the distances, up to half the window, within which a few pairs are to be expected."""
    from scipy.spatial.distance import pdist

    rng, reach = generator(seed), float(np.diff(window).min()) / 2

    def close_pairs(pattern: np.ndarray) -> np.ndarray:
        checkpoint("Counting pairs")
        return np.histogram(pdist(pattern), 100, (0, reach))[0].cumsum()

    uniform = np.array(
        [close_pairs(uniform_pattern(len(points), window, rng)) for _ in range(_UNIFORM_PATTERNS)]
    )
    expected = uniform.mean(axis=0)
    kept = expected >= min(3, max(expected[-1] / 4, 0.01))
    seen = close_pairs(points)
    everything = np.vstack([seen, uniform])
    excess = ((everything - everything.mean(axis=0)) / (everything.std(axis=0) + 1)).max(axis=1)
    seen, low, high = (
        np.array([seen, uniform.min(axis=0), uniform.max(axis=0)])[:, kept] / expected[kept]
    )
    distances = np.linspace(0, reach, 101)[1:]
    return Clustering(distances[kept], seen, low, high, bool(excess[0] > excess[1:].max()))
