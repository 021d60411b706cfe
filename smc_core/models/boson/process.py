"""The boson, or permanental, point process (Macchi; McCullagh and Møller).

It is a Cox process whose intensity is the sum of 2α squared Gaussian fields, each with covariance
C/2. With C as an operator on the window, K = C (I + C)⁻¹ and D = log det(I + C),

    density of x₁ … xₙ = exp(−α D) per_α(K[x]).

Where K ≥ 0 that is a density for every α > 0. A small α clusters the points strongly, and α → ∞ at
a fixed mean rate is the Poisson process.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError

MAX_SCALES_ACROSS = 200
_MAX_FIELDS = 200
_CELLS_PER_SCALE = {1: 100, 2: 8}
_LEAST_CELLS = {1: 500, 2: 100}


class Simulation(NamedTuple):
    points: np.ndarray  # (n, dimensions)
    axes: list[np.ndarray]  # the centres of the cells along each dimension
    intensity: np.ndarray  # the true intensity in each cell


@dataclass(frozen=True, eq=False)
class BosonProcess:
    """What the families share. A window is (low, high), or two such pairs for the plane."""

    alpha: float
    height: float
    scale: float
    window: np.ndarray  # (dimensions, 2)

    def __init__(self, alpha: float, height: float, scale: float, window: ArrayLike) -> None:
        for name, value in {"alpha": alpha, "height": height, "scale": scale}.items():
            object.__setattr__(self, name, positive(value, name))
        object.__setattr__(self, "window", as_window(window))
        self._check()

    @classmethod
    def with_rate(cls, alpha: float, rate: float, scale: float, window: ArrayLike) -> Self:
        """The process that has `rate` points for each unit of length or area, on average."""
        return cls(alpha, positive(rate, "rate") / positive(alpha, "alpha"), scale, window)

    @property
    def sides(self) -> np.ndarray:
        return self.window[:, 1] - self.window[:, 0]

    @property
    def log_determinant(self) -> float:
        """D = log det(I + C), with C as an operator on the window."""
        raise NotImplementedError

    def kernel(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """K between two arrays of shape (…, dimensions), which broadcast against each other."""
        raise NotImplementedError

    def matrix(self, points: np.ndarray) -> np.ndarray:
        """K[x]"""
        return self.kernel(points[:, None], points[None])

    def grid(self, cells: int) -> np.ndarray:
        """The centres of this many cells a side. The last coordinate runs fastest."""
        cells = require_count(cells, "cells a side", limits.MAX_CELLS)
        limits.require_at_most(cells ** len(self.window), limits.MAX_CELLS, "cells")
        grids = np.meshgrid(*cell_centres(self.window, cells), indexing="ij")
        return np.column_stack([grid.ravel() for grid in grids])

    def _check(self) -> None:
        """Refuse parameters that this family cannot take."""

    def _fields(self, axes: list[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Independent Gaussian fields with covariance C, on an even grid."""
        raise NotImplementedError

    def simulate(self, seed: Seed = 0) -> Simulation:
        """A pattern, from an intensity held constant on cells much smaller than the scale."""
        if not (2 * self.alpha).is_integer():
            raise InputError(f"Simulation needs α to be a multiple of ½, not {self.alpha:g}.")
        limits.require_at_most(2 * self.alpha, _MAX_FIELDS, "Gaussian fields (2α)")
        rng, dimensions = generator(seed), len(self.window)
        across = np.minimum(self.sides / self.scale, 10 * MAX_SCALES_ACROSS)
        counts = np.maximum(across * _CELLS_PER_SCALE[dimensions], _LEAST_CELLS[dimensions])
        axes = cell_centres(self.window, counts.astype(int))
        intensity = np.zeros([len(axis) for axis in axes])
        for field in islice(self._fields(axes, rng), int(2 * self.alpha)):
            checkpoint("Simulating")
            intensity += field**2 / 2
        cell = self.sides / intensity.shape
        means = intensity.ravel() * cell.prod()
        limits.require_at_most(means.sum(), limits.MAX_OBSERVATIONS, "expected points")
        cells = np.repeat(np.arange(len(means)), rng.poisson(means))
        corners = np.column_stack(np.unravel_index(cells, intensity.shape))
        points = self.window[:, 0] + (corners + rng.random(corners.shape)) * cell
        return Simulation(points, axes, intensity)


def require_process(process: Any) -> None:
    if not isinstance(process, BosonProcess):
        raise InputError(
            "The first argument must be a process from smc_core.models.boson, such as "
            f"GaussianKernel, not {type(process).__name__}."
        )


def cell_centres(window: np.ndarray, counts: ArrayLike) -> list[np.ndarray]:
    """For each dimension, the centres of that many equal cells."""
    return [
        low + (high - low) * (np.arange(count) + 0.5) / count
        for (low, high), count in zip(window, np.broadcast_to(counts, len(window)), strict=True)
    ]


def positive(value: Any, name: str) -> float:
    if not isinstance(value, Real) or not 0 < float(value) < math.inf:
        raise InputError(f"The {name} must be a positive number, not {value!r}.")
    return float(value)


def as_window(window: ArrayLike) -> np.ndarray:
    ends = np.atleast_2d(_floats(window, "A window"))
    if ends.shape not in ((1, 2), (2, 2)):
        raise InputError("A window is (low, high) on a line, or two such pairs in the plane.")
    if (ends[:, 0] >= ends[:, 1]).any():
        raise InputError("Each side of the window must end above where it begins.")
    return ends


def as_points(points: ArrayLike, window: np.ndarray, what: str = "Point") -> np.ndarray:
    """(n, dimensions), all inside the window. Ties are allowed."""
    table = _floats(points, "A pattern")
    if not table.size or (table.ndim == 1 and len(window) == 1):
        table = table.reshape(-1, len(window))
    if table.ndim != 2 or table.shape[1] != len(window):
        needed = "one coordinate" if len(window) == 1 else "two coordinates"
        raise InputError(f"This window needs {needed} for each point, not shape {table.shape}.")
    outside = ((table < window[:, 0]) | (table > window[:, 1])).any(axis=1)
    if outside.any():
        place = ", ".join(f"{x:g}" for x in table[outside.argmax()])
        raise InputError(f"{what} {outside.argmax() + 1}, at {place}, is outside the window.")
    return table


def as_pattern(points: ArrayLike, window: np.ndarray) -> np.ndarray:
    pattern = as_points(points, window)
    limits.require_at_most(len(pattern), limits.MAX_MATRIX_SIDE, "points")
    return pattern


def _floats(values: ArrayLike, what: str) -> np.ndarray:
    try:
        table = np.array(values, float)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a table of numbers.") from None
    if not np.isfinite(table).all():
        raise InputError(f"{what} cannot have missing or infinite coordinates.")
    return table
