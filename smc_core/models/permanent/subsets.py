"""The α-permanent of a dense matrix in O(2ⁿ n²) steps and O(2ⁿ) memory, without subtraction.

Open each cycle at its largest node m. For a set T of smaller nodes, let F(T) be the α-permanent of
A[T], and P(T, v) the sum over ways to cover T with closed cycles and one path from m to v:

    P(T ∪ {j}, j) = F(T) Aₘⱼ + Σᵥ P(T, v) Aᵥⱼ        F(T ∪ {m}) = α (F(T) Aₘₘ + Σᵥ P(T, v) Aᵥₘ)

With sets taken in numerical order, P(·, j) is read exactly 2ʲ sets after it is written. So a ring
of 2ʲ numbers holds it, and all the rings together are no larger than F.
"""

from fractions import Fraction

import numpy as np

from smc_core.engine.cloud import copy_into
from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo

_SETS_AT_ONCE = 2**19
_LOW_NODES = 6
_GAP = 8  # between rings, so that they do not all fall on the same cache lines


def n_bytes(n: int) -> float:
    return 12 * 2.0**n


def sum_floats(matrix: np.ndarray, alpha: float) -> Fraction:
    return Fraction(_at_alpha(matrix, alpha, 0))


def sum_whole(whole: np.ndarray, alpha: Fraction, n_moduli: int) -> int:
    """qⁿ per_α, for a matrix of integers and α = p/q."""
    residues = []
    for modulus in moduli(n_moduli):
        factor = alpha.numerator * pow(alpha.denominator, -1, modulus) % modulus
        residue = _at_alpha(reduce(whole, modulus), factor, modulus)
        residues.append(int(residue) * pow(alpha.denominator, len(whole), modulus))
    return reconstruct(residues)


def sum_by_cycles(matrix: np.ndarray, modulus: int = 0) -> list[float]:
    """The coefficients of α⁰ … αⁿ. Each pass adds one cycle to the covers of the pass before."""
    fewer, found = np.zeros(2 ** len(matrix)), [0.0]
    fewer[0] = 1
    for _ in range(len(matrix)):
        more = np.zeros_like(fewer)
        _add_cycles(matrix, 1, modulus, fewer, more)
        fewer = more
        found.append(more[-1])
    return found


def _at_alpha(matrix: np.ndarray, alpha: float, modulus: int) -> float:
    covers = np.ones(2 ** len(matrix))
    _add_cycles(matrix, alpha, modulus, covers, covers)
    return covers[-1]


def _add_cycles(
    matrix: np.ndarray, alpha: float, modulus: int, source: np.ndarray, target: np.ndarray
) -> None:
    n = len(matrix)
    rings = np.empty(2 ** (n - 1) + n * _GAP)
    for top in range(n):
        table = matrix[: top + 1, : top + 1].copy()
        for first in range(0, 2**top, _SETS_AT_ONCE):
            checkpoint("Summing over cycles", (2**top + first) / 2**n)
            sets = slice(first, min(first + _SETS_AT_ONCE, 2**top))
            closed = target[2**top :][sets]
            _extend(table, float(alpha), float(modulus), source[sets], closed, rings, first)


@kernel
def _extend(
    matrix: np.ndarray,
    alpha: float,
    modulus: float,
    covers: np.ndarray,
    closed: np.ndarray,
    rings: np.ndarray,
    first: int,
) -> None:
    """From F(T) to F(T ∪ {m}), for a stretch of sets T. The matrix's last node is m.

    Sets that differ only in the low nodes go together, across the vector lanes. Only the steps
    from one low node to another must be taken one at a time.
    """
    top = len(matrix) - 1
    n_low = min(top, _LOW_NODES)
    lanes = 1 << n_low
    paths, sums = np.zeros((top + 1, lanes)), np.empty((top + 1, lanes))
    nodes = np.empty(top + 1, np.int64)  # the ends that `paths` has rows for: low, high, then m
    for node in range(n_low):
        nodes[node] = node
    for offset in range(0, len(covers), lanes):
        high, count = first + offset, n_low
        for node in range(n_low, top):
            if high >> node & 1:
                copy_into(_ring(rings, high, node, lanes), paths[count])
                nodes[count], count = node, count + 1
        copy_into(covers[offset : offset + lanes], paths[count])
        nodes[count], count = top, count + 1
        for node in range(n_low):
            _step_to(node, matrix, nodes, paths, n_low, count, modulus, sums[node])
        _step_among_low(matrix, n_low, sums, paths, modulus)
        for node in range(n_low, top):
            if not high >> node & 1:
                ring = _ring(rings, high, node, lanes)
                _step_to(node, matrix, nodes, paths, 0, count, modulus, ring)
        _step_to(top, matrix, nodes, paths, 0, count, modulus, sums[top])
        for lane in range(lanes):
            closed[offset + lane] = _times(sums[top, lane], alpha, modulus)


@kernel(inline=True)
def _ring(rings: np.ndarray, high: int, node: int, lanes: int) -> np.ndarray:
    place = (1 << node) + node * _GAP + (high & ((1 << node) - 1))
    return rings[place : place + lanes]


@kernel(inline=True)
def _times(x: float, y: float, modulus: float) -> float:
    """A modulus of 0 means plain floats."""
    return times_modulo(x, y, modulus, 1 / modulus) if modulus else x * y


@kernel
def _step_to(
    node: int,
    matrix: np.ndarray,
    nodes: np.ndarray,
    paths: np.ndarray,
    first: int,
    last: int,
    modulus: float,
    sums: np.ndarray,
) -> None:
    """The sums over rows first ≤ k < last of `paths`, each taken one step further to `node`."""
    sums.fill(0.0)
    for k in range(first, last):
        entry = matrix[nodes[k], node]
        for lane in range(len(sums)):
            sums[lane] += _times(paths[k, lane], entry, modulus)
    if modulus:
        for lane in range(len(sums)):
            sums[lane] = _times(sums[lane], 1.0, modulus)


@kernel
def _step_among_low(
    matrix: np.ndarray, n_low: int, sums: np.ndarray, paths: np.ndarray, modulus: float
) -> None:
    """Fill the low nodes' rows of `paths`, which stay zero for sets without that node."""
    for visited in range(1, 1 << n_low):
        for node in range(n_low):
            if visited >> node & 1:
                before = np.uint32(visited ^ (1 << node))
                total = sums[node, before]
                for end in range(n_low):
                    total += _times(paths[end, before], matrix[end, node], modulus)
                paths[node, visited] = _times(total, 1.0, modulus)
