"""The Markov chain on perfect and near-perfect matchings of the complete bipartite graph.

An edge has activity 1 where the matrix is 1 and λ where it is 0. A matching with k such *missing*
edges has weight Φ = λᵏ if it is perfect, and λᵏ w(u, v) if it leaves the holes u and v.

From a perfect matching, a move drops one of the n edges. Otherwise it picks one of the 2n
vertices: a hole closes the matching, and any other vertex is matched to the opposite hole, which
frees its partner. The proposal is symmetric, so it is accepted with chance min(1, Φ′/Φ).

Vertices 0…n−1 are the rows and n…2n−1 the columns. A state is one row of bytes: each vertex's
partner (stale for a hole), the two holes, and k. A perfect matching has both "holes" at n, so the
*pattern* u n + (v − n) numbers the pairs of holes from 0 and gives n² to the perfect matchings.
"""

from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import noise_key, uniform_at

ROW_HOLE, COLUMN_HOLE, N_MISSING = -3, -2, -1
_whole: Any = np.int64
_at: Any = np.uint64  # spares numba's test for a negative index


class Chain(NamedTuple):
    missing: np.ndarray  # (2n, 2n)
    weights: np.ndarray  # (n² + 1,), of the holes by pattern
    factors: tuple[float, float, float]  # (1/λ, 1, λ)


def missing_edges(matrix: np.ndarray) -> np.ndarray:
    """(2n, 2n): 1 between a row and a column whose entry is 0."""
    zeros, blank = matrix == 0, np.zeros(matrix.shape, bool)
    return np.block([[blank, zeros], [zeros.T, blank]]).astype(np.int8)


def columns_of(states: np.ndarray) -> np.ndarray:
    """(..., n): the column that each row is matched to, or −1 for the hole."""
    n = (states.shape[-1] - 3) // 2
    return np.where(
        np.arange(n) == states[..., ROW_HOLE, None], -1, states[..., :n].astype(int) - n
    )


@kernel(inline=True)
def pattern_of(state: np.ndarray, n: int) -> int:
    return _whole(state[ROW_HOLE]) * n + _whole(state[COLUMN_HOLE]) - n


@kernel
def draw_state(state: np.ndarray, missing: np.ndarray, rng: np.random.Generator) -> None:
    """An exact draw at λ = 1 and w = n, where all n² + 1 patterns are equally likely."""
    n, key = len(missing) // 2, noise_key(rng)
    for row in range(n):
        other = int(uniform_at(key + row) * (row + 1))
        state[row] = state[other]
        state[other] = n + row
    hole = int(uniform_at(key + n) * (n * n + 1)) // n
    n_missing = 0
    for row in range(n):
        state[state[row]] = row
        n_missing += missing[row, state[row]] if row != hole else 0
    state[ROW_HOLE], state[COLUMN_HOLE] = hole, state[hole] if hole < n else n
    state[N_MISSING] = n_missing


@kernel(inline=True)
def try_move(
    chain: Chain, partners: np.ndarray, u: int, v: int, uniform: float
) -> tuple[int, int, int, bool]:
    """One move from the holes (u, v): the holes after it, the change in k, and whether it moved.

    The one uniform picks the vertex, and its remainder accepts.
    """
    missing, hole_weights, factors = chain
    n = len(missing) // 2
    vertex = int(uniform * (2 * n))
    rest = uniform * (2 * n) - vertex
    is_row = vertex < n
    mate = v if is_row else u
    if u == n:
        new_u = vertex = vertex // 2
        new_v = mate = _whole(partners[vertex])
        change = -_whole(missing[vertex, mate])
    elif vertex == u or vertex == v:  # noqa: SIM109
        new_u, new_v, change = n, n, _whole(missing[u, v])
    else:
        freed = _whole(partners[_at(vertex)])
        new_u, new_v = u if is_row else freed, freed if is_row else v
        change = _whole(missing[_at(vertex), _at(mate)]) - missing[_at(vertex), _at(freed)]
    factor = factors[0] if change < 0 else factors[2] if change > 0 else 1.0
    proposed = hole_weights[_at(new_u * n + new_v - n)] * factor
    if rest * hole_weights[_at(u * n + v - n)] >= proposed:
        return u, v, 0, False
    partners[_at(vertex)], partners[_at(mate)] = mate, vertex
    return new_u, new_v, change, True


@kernel
def wander(
    chain: Chain, state: np.ndarray, n_moves: int, key: int, visits: np.ndarray, share: float
) -> int:
    """Make moves, adding `share` to `visits[pattern, k]` after each. Returns how many moved."""
    n, accepted = len(chain.missing) // 2, 0
    u, v, k = _whole(state[ROW_HOLE]), _whole(state[COLUMN_HOLE]), _whole(state[N_MISSING])
    for move in range(n_moves):
        u, v, change, moved = try_move(chain, state, u, v, uniform_at(key + move))
        k += change
        accepted += moved
        visits[_at(u * n + v - n), _at(k)] += share
    state[ROW_HOLE], state[COLUMN_HOLE], state[N_MISSING] = u, v, k
    return accepted


@kernel
def revisit(
    chain: Chain, state: np.ndarray, n_moves: int, key: int, pattern: int, n_missing: int, skip: int
) -> None:
    """Replay `wander`, and stop on a visit to this pattern and k once `skip` have gone by."""
    n = len(chain.missing) // 2
    u, v, k = _whole(state[ROW_HOLE]), _whole(state[COLUMN_HOLE]), _whole(state[N_MISSING])
    for move in range(n_moves):
        u, v, change, _ = try_move(chain, state, u, v, uniform_at(key + move))
        k += change
        skip -= (u * n + v - n == pattern) & (k == n_missing)
        if skip < 0:
            break
    state[ROW_HOLE], state[COLUMN_HOLE], state[N_MISSING] = u, v, k
