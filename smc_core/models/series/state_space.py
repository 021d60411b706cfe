"""What every state-space model offers, and the checks that they share.

A hidden Markov state x₁, x₂, … is seen through observations yₜ that depend on xₜ alone. The
filter is the law of xₜ given y₁…yₜ, and the evidence is the density of all the observations.
A missing observation is NaN: the state moves on, and no weight changes.

The bootstrap proposal draws xₜ from its transition and weights it by p(yₜ | xₜ). The optimal
proposal draws it from p(xₜ | xₜ₋₁, yₜ) and weights it by p(yₜ | xₜ₋₁).
"""

import math
from collections.abc import Collection, Iterator
from itertools import pairwise
from typing import ClassVar, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.compiling import kernel
from smc_core.engine.model import Model
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed
from smc_core.errors import InputError

LOG_TWO_PI = math.log(2 * math.pi)


class ExactFilter(NamedTuple):
    """The filter after each observation. For a finite HMM the state is its emission's mean."""

    log_evidences: np.ndarray  # (T,), cumulative
    means: np.ndarray  # (T,)
    deviations: np.ndarray  # (T,), standard deviations
    probabilities: np.ndarray | None = None  # (T, states), for a finite model
    densities: dict[int, np.ndarray] | None = None  # by watched step: (2, points), x and density

    @property
    def log_evidence(self) -> float:
        return float(self.log_evidences[-1])


class StateSpaceModel(Protocol):
    methods: ClassVar[tuple[str, ...]]

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        """The hidden states and the observations."""

    def given(self, y: np.ndarray, optimal: bool) -> Model:
        """The model of the particle loop for these observations."""

    def exact(self, y: np.ndarray, watch: Collection[int] = ()) -> ExactFilter:
        """A continuous state's whole density is kept at the steps in `watch`, counted from 0."""


def chunks(n_steps: int, size: int, watch: Collection[int]) -> Iterator[tuple[int, int]]:
    """Ranges of steps that can be cancelled between, with one ending at each watched step."""
    edges = sorted({*range(0, n_steps, max(size, 1)), *(step + 1 for step in watch), n_steps})
    for first, last in pairwise(edges):
        checkpoint("Computing the exact filter", first / n_steps)
        yield first, last


def mixture_density(means: ArrayLike, variances: ArrayLike, weights: ArrayLike = 1) -> np.ndarray:
    """(2, points): x and the density of a mixture of normals, with points where its mass is."""
    centres, spreads, shares = np.broadcast_arrays(*np.atleast_1d(means, variances, weights))
    heaviest = np.argsort(shares)[::-1][:300]
    centres, spreads, shares = centres[heaviest], spreads[heaviest].clip(1e-300), shares[heaviest]
    reach = np.sqrt(spreads)[:, None] * np.linspace(-4, 4, 41)
    around = np.sort((centres[:, None] + reach)[shares > shares[0] / 1000], axis=None)
    x = np.unique(np.r_[centres[0] + reach[0], np.linspace(around[0], around[-1], 60)])
    exponents = -((x[:, None] - centres) ** 2) / (2 * spreads)
    return np.array([x, np.exp(exponents) @ (shares / np.sqrt(2 * math.pi * spreads))])


def require_finite(**parameters: float) -> None:
    for name, value in parameters.items():
        if not math.isfinite(value):
            raise InputError(f"{name} must be a finite number, not {value}.")


def require_positive(*, or_zero: bool = False, **parameters: float) -> None:
    require_finite(**parameters)
    for name, value in parameters.items():
        if value < 0 or (value == 0 and not or_zero):
            allowed = "zero or more" if or_zero else "above zero"
            raise InputError(f"{name} must be {allowed}, not {value}.")


@kernel(inline=True)
def log_normal_density(residual: float, variance: float) -> float:
    return -0.5 * (LOG_TWO_PI + math.log(variance)) - residual * residual * (0.5 / variance)


@kernel(inline=True)
def kalman_update(
    mean: float, variance: float, y: float, noise_variance: float
) -> tuple[float, float, float]:
    """The mean and variance of a normal state given y = state + noise, and the log density of y."""
    if math.isnan(y):
        return mean, variance, 0.0
    total = variance + noise_variance
    gain = variance / total
    return mean + gain * (y - mean), gain * noise_variance, log_normal_density(y - mean, total)
