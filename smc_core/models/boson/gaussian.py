"""Two families built on G(s, t) = exp(−(|s − t| / scale)²), on a line or in the plane.

G is a product over the dimensions, so its eigenvalues on a rectangle are products of those on the
sides. Those come from Gauss-Legendre quadrature (Nyström's method).

`GaussianKernel` states K = height × G directly. Then K ≥ 0, so every estimator applies, and
C = K (I − K)⁻¹ exists while K's eigenvalues are below 1. `GaussianCovariance` states
C = height × G. Its K has negative entries, so only exact methods apply.
"""

import math
from collections.abc import Iterator
from functools import cached_property, lru_cache, reduce
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from smc_core.errors import InputError
from smc_core.models.boson.process import MAX_SCALES_ACROSS, BosonProcess, positive

_LEAST_EIGENVALUE = 1e-13  # as a share of the largest; below this they are rounding noise
_FARTHEST = 10  # scales; beyond it G < 1e-43 is taken as zero, and far clusters become blocks


class _Side(NamedTuple):
    """G's eigenpairs on [0, length], at scale 1."""

    nodes: np.ndarray
    values: np.ndarray
    extension: np.ndarray  # G(t, nodes) @ extension gives the eigenfunctions at t


@lru_cache(32)
def _side(length: float) -> _Side:
    nodes, weights = _legendre(16 + 4 * math.ceil(length))
    nodes, roots = (nodes + 1) * length / 2, np.sqrt(weights * length / 2)
    values, vectors = np.linalg.eigh(
        roots[:, None] * _bell(np.subtract.outer(nodes, nodes) ** 2) * roots
    )
    kept = values > _LEAST_EIGENVALUE * values[-1]
    # An eigenvector's sign is arbitrary, and a seed must give one pattern on every machine.
    vectors = vectors[:, kept] * np.sign(vectors[0, kept])
    return _Side(nodes, values[kept], roots[:, None] * vectors / values[kept])


@lru_cache(MAX_SCALES_ACROSS)
def _legendre(count: int) -> tuple[np.ndarray, np.ndarray]:
    from scipy.special import roots_legendre

    return roots_legendre(count)


def _bell(squares: np.ndarray) -> np.ndarray:
    return np.exp(-np.minimum(squares, _FARTHEST**2)) * (squares < _FARTHEST**2)


class _Gaussian(BosonProcess):
    def _check(self) -> None:
        if self.sides.max() > MAX_SCALES_ACROSS * self.scale * (1 + 1e-9):
            raise InputError(
                f"The scale must be at least {self.sides.max() / MAX_SCALES_ACROSS:.3g}, "
                f"which is 1/{MAX_SCALES_ACROSS} of the window's longest side."
            )

    @cached_property
    def _spectrum(self) -> np.ndarray:
        """The eigenvalues of height × G, with an axis for each dimension."""
        sides = [_side(side / self.scale).values * self.scale for side in self.sides]
        return self.height * reduce(np.multiply.outer, sides)

    @property
    def _variances(self) -> np.ndarray:
        """The eigenvalues of C."""
        raise NotImplementedError

    @property
    def log_determinant(self) -> float:
        return float(np.log1p(self._variances).sum())

    def _bump(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """height × G"""
        axes = range(len(self.window))
        squares = sum(((points[..., k] - others[..., k]) / self.scale) ** 2 for k in axes)
        return self.height * _bell(np.asarray(squares))

    def _modes(self, dimension: int, coordinates: np.ndarray) -> np.ndarray:
        """(…, modes): one side's eigenfunctions."""
        nodes, _, extension = _side(self.sides[dimension] / self.scale)
        places = (coordinates - self.window[dimension, 0]) / self.scale
        return _bell((places[..., None] - nodes) ** 2) @ extension / math.sqrt(self.scale)

    def _fields(self, axes: list[np.ndarray], rng: np.random.Generator) -> Iterator[np.ndarray]:
        sides = [self._modes(dimension, axis) for dimension, axis in enumerate(axes)]
        while True:
            field = rng.normal(0, np.sqrt(self._variances))
            for modes in sides:
                field = np.tensordot(field, modes, (0, 1))
            yield field


class GaussianKernel(_Gaussian):
    """K = height × exp(−(distance / scale)²). `with_rate` finds a height that is always allowed."""

    def _check(self) -> None:
        super()._check()
        if self._spectrum.max() >= 1:
            raise InputError(
                "K's eigenvalues must be below 1. At this scale and in this window, that needs a "
                f"height below {self.height / self._spectrum.max():.6g}."
            )

    @classmethod
    def with_rate(cls, alpha: float, rate: float, scale: float, window: ArrayLike) -> Self:
        from scipy.optimize import brentq

        unit = GaussianCovariance(alpha, 1, scale, window)
        shares = unit._spectrum / unit._spectrum.max()
        trace = positive(rate, "rate") * unit.sides.prod() / alpha

        def excess(log_top: float) -> float:
            """How far C's trace overshoots, given the log of its largest eigenvalue."""
            top = math.exp(log_top)
            return math.log((top * shares / (1 + top * (1 - shares))).sum() / trace)

        top = math.exp(brentq(excess, math.log(trace / shares.sum()) - 1, math.log(trace) + 1))
        return cls(alpha, top / (1 + top) / unit._spectrum.max(), scale, window)

    @property
    def _variances(self) -> np.ndarray:
        return self._spectrum / (1 - self._spectrum)

    def kernel(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        return self._bump(points, others)


class GaussianCovariance(_Gaussian):
    """C = height × exp(−(distance / scale)²). For small patterns only, since K has both signs."""

    @property
    def _variances(self) -> np.ndarray:
        return self._spectrum

    def kernel(self, points: np.ndarray, others: np.ndarray) -> np.ndarray:
        """K = C − C² (I + C)⁻¹, in which the faint modes hardly count."""
        operands = [
            self._modes(k, some[..., k])
            for k in range(len(self.window))
            for some in (points, others)
        ]
        formula = "...i,...i,i" if len(self.window) == 1 else "...i,...i,...j,...j,ij"
        shrunk = self._spectrum**2 / (1 + self._spectrum)
        return self._bump(points, others) - np.einsum(formula, *operands, shrunk, optimize=True)
