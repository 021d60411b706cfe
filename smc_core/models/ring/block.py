"""The block particle filter (Rebeschini and van Handel).

Cut the ring into blocks, weight each block by its own observations, and resample each on its own.
A weight then spans one block and not d sites, so the variance no longer grows with d. The price
is bias: a particle is stitched together from different parents, which cuts the dependence across
every edge. That error sits at the edges, and more particles do not remove it.
"""

import math

import numpy as np

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.resampling import systematic
from smc_core.engine.run import require_count
from smc_core.engine.weights import normalise
from smc_core.models.ring.dynamics import Ring
from smc_core.models.ring.fields import FieldFilter


def block_edges(n_sites: int, block_size: int) -> np.ndarray:
    """Each block's first site, then `n_sites`. The blocks are as even as can be, and no larger."""
    size = require_count(block_size, "sites in a block", limits.MAX_RING_SITES)
    n_blocks = math.ceil(n_sites / size)
    return np.arange(n_blocks + 1) * n_sites // n_blocks


class Block(FieldFilter):
    """The weights that the loop sees stay equal, since all the real ones are local."""

    threshold, cost = 0.0, 1.5

    def __init__(self, ring: Ring, y: np.ndarray, block_size: int = 8, optimal: bool = True):
        super().__init__(ring, y)
        self.edges, self.optimal = block_edges(ring.n_sites, block_size), bool(optimal)

    def move(
        self, step: int, fields: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        log_weights = self.propose(fields, self.optimal, self.edges, rng)
        local_weights = np.empty_like(log_weights)
        log_density = _normalise_blocks(log_weights, local_weights)
        self.record(fields, local_weights, self.edges)
        _stitch(fields, local_weights, self.edges, rng)
        return np.full(len(fields), log_density)

    def summarise(self, *_: object) -> None:
        """`move` made the record, while it had the local weights."""


@kernel
def _normalise_blocks(log_weights: np.ndarray, weights: np.ndarray) -> float:
    """Returns the log density of the observation, taking the blocks to be independent."""
    total = 0.0
    for block in range(len(weights)):
        total += normalise(log_weights[block], weights[block])[0] - math.log(weights.shape[1])
    return total


@kernel
def _stitch(
    fields: np.ndarray, weights: np.ndarray, edges: np.ndarray, rng: np.random.Generator
) -> None:
    n, parents = len(fields), fields.copy()
    ancestors = np.empty(n, np.int32)
    for block in range(len(weights)):
        systematic(weights[block], rng.random(), ancestors)
        # Ancestors come out in order. Starting at a random child pairs the blocks at random.
        k = int(rng.random() * n)
        for ancestor in ancestors:
            for i in range(np.uint64(edges[block]), np.uint64(edges[block + 1])):
                fields[np.uint64(k), i] = parents[np.uint32(ancestor), i]
            k = k + 1 if k + 1 < n else 0
