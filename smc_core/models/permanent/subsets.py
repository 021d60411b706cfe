"""The α-permanent of a dense matrix in O(2ⁿ n²) steps and O(2ⁿ) memory, without subtraction.

Open each cycle at its largest node m. For a set T of smaller nodes, let F(T) be the α-permanent of
A[T], and P(T, v) the sum over ways to cover T with closed cycles and one path from m to v:

    P(T ∪ {j}, j) = F(T) Aₘⱼ + Σᵥ P(T, v) Aᵥⱼ        F(T ∪ {m}) = α (F(T) Aₘₘ + Σᵥ P(T, v) Aᵥₘ)

With sets taken in numerical order, P(·, j) is read exactly 2ʲ sets after it is written. So a ring
of 2ʲ numbers holds it, and all the rings together are no larger than F.
"""

from fractions import Fraction

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo

_SETS_AT_ONCE = 2**19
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
        padded = np.zeros((top + 1, top // 8 * 8 + 8))
        padded[:, : top + 1] = matrix[: top + 1, : top + 1]
        for first in range(0, 2**top, _SETS_AT_ONCE):
            checkpoint("Summing over cycles", (2**top + first) / 2**n)
            last = min(first + _SETS_AT_ONCE, 2**top)
            _extend(padded, float(alpha), float(modulus), source, target, rings, first, last)


@kernel(fast=True, inline=True)
def _add_row(sums: np.ndarray, matrix: np.ndarray, node: int, value: float) -> None:
    for j in range(len(sums)):
        sums[j] += value * matrix[node, j]


@kernel
def _extend(
    matrix: np.ndarray,
    alpha: float,
    modulus: float,
    source: np.ndarray,
    target: np.ndarray,
    rings: np.ndarray,
    first: int,
    last: int,
) -> None:
    """Sets first ≤ T < last, below the matrix's last node. A modulus of 0 means plain floats."""
    top, inverse = len(matrix) - 1, 1 / modulus
    sums = np.empty(matrix.shape[1])
    for visited in range(first, last):
        sums.fill(0.0)
        for node in range(top + 1):
            if node == top:
                value = source[visited]
            elif visited >> node & 1:
                value = rings[_ring_place(visited, node)]
            else:
                continue
            if modulus:
                value = times_modulo(value, 1.0, modulus, inverse)
                for j in range(len(sums)):
                    sums[j] += times_modulo(value, matrix[node, j], modulus, inverse)
            else:
                _add_row(sums, matrix, node, value)
        # Places just read may be overwritten too: they are written again before their next use.
        for node in range(top):
            rings[_ring_place(visited, node)] = sums[node]
        if modulus:
            closed = times_modulo(sums[top], 1.0, modulus, inverse)
            target[visited + (1 << top)] = times_modulo(closed, alpha, modulus, inverse)
        else:
            target[visited + (1 << top)] = alpha * sums[top]


@kernel(inline=True)
def _ring_place(visited: int, node: int) -> np.uint64:
    return np.uint64((1 << node) + node * _GAP + (visited & ((1 << node) - 1)))
