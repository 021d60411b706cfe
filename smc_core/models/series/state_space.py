"""What every state-space model offers, and the checks that they share.

A hidden Markov state x₁, x₂, … is seen through observations yₜ that depend on xₜ alone. The
filter is the law of xₜ given y₁…yₜ, and the evidence is the density of all the observations.
A missing observation is NaN: the state moves on, and no weight changes.

The bootstrap proposal draws xₜ from its transition and weights it by p(yₜ | xₜ). The optimal
proposal draws it from p(xₜ | xₜ₋₁, yₜ) and weights it by p(yₜ | xₜ₋₁).
"""

import math
from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.model import Model
from smc_core.engine.repeats import Seed
from smc_core.errors import InputError

LOG_TWO_PI = math.log(2 * math.pi)


class ExactFilter(NamedTuple):
    """The filter after each observation. For a finite HMM the state is its emission's mean."""

    log_evidences: np.ndarray  # (T,), cumulative
    means: np.ndarray  # (T,)
    deviations: np.ndarray  # (T,), standard deviations
    probabilities: np.ndarray | None = None  # (T, states), for a finite model

    @property
    def log_evidence(self) -> float:
        return float(self.log_evidences[-1])


class StateSpaceModel(Protocol):
    methods: ClassVar[tuple[str, ...]]

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        """The hidden states and the observations."""

    def given(self, y: np.ndarray, optimal: bool) -> Model:
        """The model of the particle loop for these observations."""

    def exact(self, y: np.ndarray) -> ExactFilter: ...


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
    """N(mean, variance) given y = state + noise: its mean, its variance and the log density of y."""
    if math.isnan(y):
        return mean, variance, 0.0
    total = variance + noise_variance
    gain = variance / total
    return mean + gain * (y - mean), gain * noise_variance, log_normal_density(y - mean, total)
