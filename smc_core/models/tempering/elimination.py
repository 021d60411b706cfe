"""The exact Ising partition function, by summing out one spin at a time.

Summing out a spin joins every table that mentions it into one table over its w neighbours, at a
cost of 2^(w+1). So the cost follows the graph's treewidth, not its size: trees of any size and
grids up to about 20 wide are within reach. Tables hold logarithms, and nothing is subtracted.
With max in place of the sum, the same steps give the ground state's energy: the maximum cut.
"""

import heapq
import math
from collections.abc import Iterable
from functools import lru_cache

import numpy as np

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError

_MAX_TABLE_BITS = 24
_SIGNS = np.array([[1.0, -1.0], [-1.0, 1.0]])


def eliminate(n_spins: int, edges: np.ndarray, couplings: np.ndarray, join: np.ufunc) -> np.ndarray:
    """For each coupling J, `join` over all states of J Σ s_u s_v."""
    entries, order = plan(n_spins, edges)
    if entries * len(couplings) > limits.MAX_ELIMINATION_ENTRIES:
        raise InputError(
            "This graph is too tangled for the exact Ising sum. "
            'Use method "guided", which estimates it.'
        )
    places = np.sort(np.argsort(order)[edges], axis=1).tolist()
    # A table's axes are its spins, the first to go first, and it waits in that spin's bucket.
    buckets: list[list[tuple[list[int], np.ndarray]]] = [[] for _ in order]
    total, edge_table = np.zeros(len(couplings)), couplings[:, None, None] * _SIGNS
    for u, v in places:
        if u == v:
            total += couplings
        else:
            buckets[u].append(([u, v], edge_table))
    for spin, bucket in enumerate(buckets):
        checkpoint("Summing out the spins", spin / n_spins)
        scope = sorted({spin}.union(*(spins for spins, _ in bucket)))
        joined = np.zeros((len(couplings), 2) + (1,) * (len(scope) - 1))
        for spins, table in sorted(bucket, key=lambda factor: len(factor[0])):
            joined = joined + table.reshape(-1, *(2 if s in spins else 1 for s in scope))
        bucket.clear()
        table = join(joined[:, 0], joined[:, 1])
        if len(scope) > 1:
            buckets[scope[1]].append((scope[1:], table))
        else:
            total += table
    return total


def plan(n_spins: int, edges: np.ndarray) -> tuple[float, tuple[int, ...]]:
    """The number of table entries in the best order found (∞ if hopeless), and that order."""
    return _plan(n_spins, edges.astype(np.int64).tobytes())


@lru_cache(maxsize=4)
def _plan(n_spins: int, edge_bytes: bytes) -> tuple[float, tuple[int, ...]]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    if n_spins == 0:
        return 0, ()
    edges = np.frombuffer(edge_bytes, np.int64).reshape(-1, 2)
    links = edges[edges[:, 0] != edges[:, 1]]
    ends, others = np.r_[links, links[:, ::-1]].T
    matrix = csr_array((np.ones(len(ends)), (ends, others)), (n_spins, n_spins))
    if matrix.nnz > 2 * _MAX_TABLE_BITS * n_spins:  # some spin must then have too many neighbours
        return math.inf, ()
    rows = [row.tolist() for row in np.split(matrix.indices, matrix.indptr[1:-1])]
    # Fewest neighbours first suits trees and hubs; a sweeping front suits grids and bands.
    by_degree, by_front = [set(row) for row in rows], [set(row) for row in rows]
    return min(
        _cost(by_degree, _fewest_neighbours_first(by_degree)),
        _cost(by_front, reverse_cuthill_mckee(matrix, symmetric_mode=True).tolist()),
    )


def _cost(neighbours: list[set[int]], spins: Iterable[int]) -> tuple[float, tuple[int, ...]]:
    entries, order = 0, []
    for spin in spins:
        if len(neighbours[spin]) >= _MAX_TABLE_BITS:
            return math.inf, ()
        entries += 2 << len(neighbours[spin])
        order.append(spin)
        for other in neighbours[spin]:
            neighbours[other] |= neighbours[spin]
            neighbours[other] -= {spin, other}
    return entries, tuple(order)


def _fewest_neighbours_first(neighbours: list[set[int]]) -> Iterable[int]:
    """Reads `neighbours` as the caller changes it."""
    heap = sorted((len(near), spin) for spin, near in enumerate(neighbours))
    gone = set()
    while heap:
        degree, spin = heapq.heappop(heap)
        if spin not in gone and degree == len(neighbours[spin]):
            gone.add(spin)
            yield spin
            for other in neighbours[spin]:
                heapq.heappush(heap, (len(neighbours[other]), other))
