"""Checking a matrix and α, and keeping whole numbers whole."""

import math
from numbers import Real
from typing import Any

import numpy as np

from smc_core import limits
from smc_core.errors import InputError

_NOT_NUMBERS = "A matrix must be a table of real numbers, with rows of equal length."
_EXACT_FLOATS = 2**53


def as_matrix(matrix: Any) -> np.ndarray:
    """A square array of floats, or of Python numbers if a float would lose an integer's digits."""
    if hasattr(matrix, "toarray"):
        limits.require_at_most(max(matrix.shape), limits.MAX_MATRIX_SIDE, "rows or columns")
        matrix = matrix.toarray()
    try:
        table = np.asarray(matrix)
    except ValueError:
        raise InputError(_NOT_NUMBERS) from None
    if table.shape == (0,):
        table = table.reshape(0, 0)
    if table.ndim != 2 or table.shape[0] != table.shape[1]:
        raise InputError(f"A permanent needs a square matrix, not one of shape {table.shape}.")
    limits.require_at_most(len(table), limits.MAX_MATRIX_SIDE, "rows")
    if table.dtype.kind not in "biuf" and not all(isinstance(x, Real) for x in table.flat):
        raise InputError(_NOT_NUMBERS)
    try:
        floats = np.array(table, float, order="C")
    except OverflowError:
        raise InputError("An entry is larger than 1.8e308, the largest that is taken.") from None
    largest = np.abs(floats).max(initial=0)
    if not math.isfinite(largest):
        row, column = np.argwhere(~np.isfinite(floats))[0]
        raise InputError(f"Row {row + 1}, column {column + 1} is {floats[row, column]}.")
    if largest >= _EXACT_FLOATS:
        entries = np.array(matrix, object)
        if all(isinstance(x, int | np.integer) for x in entries.flat):
            return as_ints(entries)
    return floats


def as_alpha(alpha: Any) -> float:
    if not isinstance(alpha, Real) or not math.isfinite(alpha):
        raise InputError(f"α must be a finite real number, not {alpha!r}.")
    return float(alpha)


def is_whole(matrix: np.ndarray) -> bool:
    """Floats past 2⁵³ do not count: they are whole only for want of digits."""
    if matrix.dtype == object:
        return True
    return bool((matrix == np.rint(matrix)).all() and np.abs(matrix).max(initial=0) < _EXACT_FLOATS)


def as_ints(matrix: np.ndarray) -> np.ndarray:
    return np.frompyfunc(int, 1, 1)(matrix)


def clear_denominators(matrix: np.ndarray) -> tuple[np.ndarray, int]:
    """Whole numbers M and d with per(matrix) = per(M) / d, as every float is a binary fraction."""
    if is_whole(matrix):
        return (matrix if matrix.dtype == object else matrix.astype(np.int64)), 1
    whole, denominator = np.zeros(matrix.shape, object), 1
    for row, entries in enumerate(matrix):
        columns = np.flatnonzero(entries)
        ratios = [entry.as_integer_ratio() for entry in entries[columns].tolist()]
        common = max((below for _, below in ratios), default=1)
        whole[row, columns] = [above * (common // below) for above, below in ratios]
        denominator *= common
    return whole, denominator
