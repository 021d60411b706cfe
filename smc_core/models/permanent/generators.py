"""Matrices whose permanents count something, and kernel matrices made from points."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError

_NOT_POINTS = "Points must be a list of finite numbers, or a table with a row for each point."


def random(n: int, density: float = 0.5, seed: Seed = 0) -> np.ndarray:
    """Each entry is 1 with chance `density`. There may be no perfect matching."""
    if not 0 <= density <= 1:
        raise InputError(f"The density must lie between 0 and 1, not {density}.")
    return (generator(seed).random(_offsets(n).shape) < density).astype(int)


def banded(n: int, width: int = 1) -> np.ndarray:
    """Ones within `width` of the diagonal. Width 1 gives the Fibonacci numbers."""
    return (np.abs(_offsets(n)) <= width).astype(int)


def staircase(n: int) -> np.ndarray:
    """Ones where column ≤ row + 1. The permanent is 2ⁿ⁻¹."""
    return (_offsets(n) <= 1).astype(int)


def derangements(n: int) -> np.ndarray:
    """Ones off the diagonal. The permanent is the integer nearest to n!/e."""
    return (_offsets(n) != 0).astype(int)


def board(rows: int, columns: int) -> np.ndarray:
    """Which black squares touch which white ones. The permanent counts domino tilings."""
    black, white = board_squares(rows, columns)
    return (np.abs(black[:, None] - white).sum(axis=2) == 1).astype(int)


def board_squares(rows: int, columns: int) -> tuple[np.ndarray, np.ndarray]:
    """The (row, column) of the square that each row of `board` stands for, and each column."""
    most = 2 * limits.MAX_MATRIX_SIDE
    shape = require_count(rows, "rows", most), require_count(columns, "columns", most)
    limits.require_at_most(rows * columns, most, "squares")
    if rows * columns % 2:
        raise InputError(f"Dominoes cannot cover the odd number of squares in {rows} × {columns}.")
    squares = np.argwhere(np.ones(shape))
    is_white = squares.sum(axis=1) % 2 == 1
    return squares[~is_white], squares[is_white]


def gaussian_kernel(points: ArrayLike, scale: float = 1) -> np.ndarray:
    """exp(−(distance / scale)²) between points of shape (n,) or (n, dimensions)."""
    try:
        places = np.asarray(points, float)
    except (TypeError, ValueError):
        raise InputError(_NOT_POINTS) from None
    if places.ndim not in (1, 2) or not np.isfinite(places).all():
        raise InputError(_NOT_POINTS)
    limits.require_at_most(len(places), limits.MAX_MATRIX_SIDE, "points")
    if not scale > 0:
        raise InputError(f"The kernel's scale must be positive, not {scale}.")
    squares = sum(np.subtract.outer(axis, axis) ** 2 for axis in np.atleast_2d(places.T))
    return np.exp(-squares / scale**2)


def k100_points() -> np.ndarray:
    """The hundred points of Wang Junshan's thesis (NUS, 2015)."""
    return np.loadtxt(Path(__file__).with_name("k100_points.txt"))


def k100() -> np.ndarray:
    return gaussian_kernel(k100_points())


def tridiagonal_part(matrix: np.ndarray) -> np.ndarray:
    return np.triu(np.tril(matrix, 1), -1)


def _offsets(n: int) -> np.ndarray:
    """Column minus row."""
    places = np.arange(require_count(n, "rows", limits.MAX_MATRIX_SIDE))
    return places - places[:, None]
