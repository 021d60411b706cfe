"""Glynn's formula, for dense matrices.

    per(A) = 2¹⁻ⁿ Σ over signs δ with δ₁ = 1 of (Πᵢ δᵢ) Πⱼ Σᵢ δᵢ Aᵢⱼ

The rows fall into three groups, each with a table of its signed column sums. A column sum is then
three table entries added, so no error builds up as it does along a Gray code. The inner group's
signs lie across the vector lanes, and the outer group's are shared among threads.
"""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import parallel_map
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo

_INNER_ROWS, _MIDDLE_ROWS = 7, 10
_OUTER_PER_TASK = 8


class _Tables(NamedTuple):
    """Column sums for each pattern of signs. Columns are padded with ones to a multiple of four."""

    inner: np.ndarray  # (columns, patterns)
    middle: np.ndarray  # (patterns, columns)
    signs: np.ndarray  # the product of each pattern's signs


def in_floats(matrix: np.ndarray, alpha: float) -> Fraction:
    """The sum cancels unless the matrix is non-negative and balanced."""
    return Fraction(_terms(matrix).sum()) / 2 ** (len(matrix) - 1)


def in_integers(whole: np.ndarray, alpha: Fraction, n_moduli: int) -> int:
    residues = []
    for k, modulus in enumerate(moduli(n_moduli)):
        reduced = reduce(whole, modulus)
        small = bool(np.abs(reduced).sum(axis=0).max() < 2**12)
        terms = _terms(reduced, float(modulus), small, part=(k, n_moduli))
        residues.append(sum(map(int, terms)) * pow(2, 1 - len(whole), modulus))
    return reconstruct(residues)


def _terms(
    matrix: np.ndarray, modulus: float = 0.0, small: bool = False, part: tuple[int, int] = (0, 1)
) -> np.ndarray:
    """The sum's share for each pattern of the outer rows' signs. Modulus 0 means plain floats."""
    n = len(matrix)
    padded = np.zeros((n, -(-n // 4) * 4))
    padded[:, :n], padded[0, n:] = matrix, 1
    low = min(1 + _INNER_ROWS, n - 1)  # the middle group has at least one row
    inner, middle, outer = padded[1:low], padded[low:][:_MIDDLE_ROWS], padded[low:][_MIDDLE_ROWS:]
    nothing = np.zeros(padded.shape[1])
    inner_sums, middle_sums = (_signed_sums(nothing, rows, modulus) for rows in (inner, middle))
    outer_sums = _signed_sums(padded[0], outer, modulus)
    lanes = _aligned(inner_sums.T.shape)
    lanes[:] = inner_sums.T
    patterns = np.arange(max(len(inner_sums), len(middle_sums), len(outer_sums)))
    tables = _Tables(lanes, middle_sums, 1.0 - 2 * (np.bitwise_count(patterns) & 1))
    terms = np.empty(len(outer_sums))

    def task(first: int) -> None:
        checkpoint("Summing Glynn's formula", (part[0] + first / len(terms)) / part[1])
        share = slice(first, first + _OUTER_PER_TASK)
        scratch = _aligned((3, len(inner_sums)))
        if modulus:
            _sum_residues(tables, outer_sums[share], scratch, terms[share], modulus, small)
        else:
            _sum_floats(tables, outer_sums[share], scratch, terms[share])

    parallel_map(task, range(0, len(terms), _OUTER_PER_TASK))
    return terms * tables.signs[: len(terms)]


def _aligned(shape: tuple[int, ...]) -> np.ndarray:
    """An empty table that starts on a cache line, so that no vector load straddles two."""
    size = shape[0] * shape[1]
    spare = np.empty(size + 8)
    first = -spare.ctypes.data % 64 // 8
    return spare[first : first + size].reshape(shape)


@kernel
def _signed_sums(base: np.ndarray, rows: np.ndarray, modulus: float) -> np.ndarray:
    """base ± rows[0] ± rows[1] ⋯, with a minus for each set bit of the index."""
    sums = np.empty((1 << len(rows), len(base)))
    for j in range(len(base)):
        sums[0, j] = base[j]
    for i in range(len(rows)):
        for pattern in range(1 << i):
            for j in range(len(base)):
                sums[pattern + (1 << i), j] = sums[pattern, j] - rows[i, j]
                sums[pattern, j] += rows[i, j]
    if modulus:
        for pattern in range(len(sums)):
            for j in range(len(base)):
                sums[pattern, j] = times_modulo(sums[pattern, j], 1.0, modulus, 1 / modulus)
    return sums


@kernel(inline=True)
def _four_sums(middle: np.ndarray, outer: np.ndarray, j: int) -> tuple[float, ...]:
    return (
        middle[j] + outer[j],
        middle[j + 1] + outer[j + 1],
        middle[j + 2] + outer[j + 2],
        middle[j + 3] + outer[j + 3],
    )


@kernel(inline=True)
def _four_factors(inner: np.ndarray, j: int, lane: int, sums: tuple[float, ...]) -> float:
    return ((inner[j, lane] + sums[0]) * (inner[j + 1, lane] + sums[1])) * (
        (inner[j + 2, lane] + sums[2]) * (inner[j + 3, lane] + sums[3])
    )


@kernel
def _sum_floats(tables: _Tables, outer: np.ndarray, scratch: np.ndarray, terms: np.ndarray) -> None:
    """Two middle patterns, of opposite sign, share each load from the inner table."""
    inner, middle, signs = tables
    last, even, odd, totals = len(inner) - 4, scratch[0], scratch[1], scratch[2]
    for k in range(len(outer)):
        totals.fill(0.0)
        for m in range(0, len(middle), 2):
            even.fill(signs[m])
            odd.fill(-signs[m])
            for j in range(0, len(inner), 4):
                sums = _four_sums(middle[m], outer[k], j)
                others = _four_sums(middle[m + 1], outer[k], j)
                for lane in range(len(totals)):
                    first = even[lane] * _four_factors(inner, j, lane, sums)
                    second = odd[lane] * _four_factors(inner, j, lane, others)
                    if j == last:
                        totals[lane] += first + second
                    else:
                        even[lane], odd[lane] = first, second
        terms[k] = 0.0
        for lane in range(len(totals)):
            terms[k] += signs[lane] * totals[lane]


@kernel
def _sum_residues(
    tables: _Tables,
    outer: np.ndarray,
    scratch: np.ndarray,
    terms: np.ndarray,
    modulus: float,
    small: bool,
) -> None:
    """If the column sums are `small`, four of them multiply exactly before each reduction."""
    inner, middle, signs = tables
    inverse, products, totals = 1 / modulus, scratch[0], scratch[1]
    for k in range(len(outer)):
        totals.fill(0.0)
        for m in range(len(middle)):
            products.fill(signs[m])
            for j in range(0, len(inner), 4 if small else 1):
                if small:
                    sums = _four_sums(middle[m], outer[k], j)
                    for lane in range(len(products)):
                        factor = _four_factors(inner, j, lane, sums)
                        products[lane] = times_modulo(products[lane], factor, modulus, inverse)
                else:
                    rest = middle[m, j] + outer[k, j]
                    for lane in range(len(products)):
                        factor = inner[j, lane] + rest
                        products[lane] = times_modulo(products[lane], factor, modulus, inverse)
            for lane in range(len(products)):
                total = totals[lane] + products[lane]
                totals[lane] = total - modulus * np.rint(total * inverse)
        terms[k] = 0.0
        for lane in range(len(totals)):
            terms[k] = times_modulo(terms[k] + signs[lane] * totals[lane], 1.0, modulus, inverse)
