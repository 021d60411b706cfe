"""A Gaussian prior, reduced to all that its weights depend on: its spectrum.

With eigenvalues lⱼ in units of the observation noise's variance, the variance of a log-weight,
averaged over observations, is τ² = Σ lⱼ (1 + 1.5 lⱼ). Bickel's prototype has every lⱼ = 1, so
τ² = 5d/2, and any prior has the τ² of a prototype in 2τ²/5 dimensions.
"""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.run import require_count
from smc_core.errors import InputError

MAX_VARIANCE = 1e12  # past this, rounding in a squared distance would show in the weights
_BAND_RATIO = 1.3
_FAINT = 0.05  # directions this weak act on the weights through their summed variance alone


class Spectrum(NamedTuple):
    """Bands of equal eigenvalues. A band's size is at least 1, and need not be whole."""

    variances: np.ndarray  # (bands,)
    sizes: np.ndarray  # (bands,)

    @classmethod
    def flat(cls, dimension: int) -> Self:
        """Bickel's prototype."""
        size = require_count(dimension, "dimensions", limits.MAX_COLLAPSE_DIMENSION)
        return cls(np.ones(1), np.array([float(size)]))

    @classmethod
    def of(cls, eigenvalues: ArrayLike) -> Self:
        """Eigenvalues within 30% of each other share a band, which keeps Σ l, Σ l² and so τ²."""
        try:
            values = np.asarray(eigenvalues, float)
        except (TypeError, ValueError):
            raise InputError("A spectrum must be a list of numbers.") from None
        if values.ndim != 1 or not ((values >= 0) & (values <= MAX_VARIANCE)).all():
            raise InputError(f"A spectrum must be a list of variances from 0 to {MAX_VARIANCE:g}.")
        values = values[values > 1e-100]
        if not values.size:
            raise InputError("The prior has no variance in any direction.")
        bands = np.ceil(np.log(np.maximum(values / _FAINT, 1)) / math.log(_BAND_RATIO)).astype(int)
        sums, squares = np.bincount(bands, values), np.bincount(bands, values**2)
        sums, squares = sums[sums > 0], squares[sums > 0]
        return cls(squares / sums, np.maximum(sums**2 / squares, 1))

    @property
    def tau_squared(self) -> float:
        return float(self.sizes @ (self.variances * (1 + 1.5 * self.variances)))

    @property
    def effective_dimension(self) -> float:
        """The dimension of the prototype with the same τ²."""
        return self.tau_squared / 2.5


def power_law(dimension: int, decay: float, largest: float = 1.0) -> np.ndarray:
    """The eigenvalues largest × j^(−decay). τ² stays bounded in d when decay > 1."""
    dimension = require_count(dimension, "eigenvalues", limits.MAX_EIGENVALUES)
    return largest * np.arange(1.0, dimension + 1) ** -decay
