"""Stochastic volatility: returns whose log variance is a stationary AR(1).

xₜ = μ + ρ (xₜ₋₁ − μ) + N(0, σ²),   yₜ ~ N(0, exp xₜ)

There is no closed form. The reference is a filter on a grid, whose error falls faster than any
power of the spacing because the integrands are smooth. The grid is as fine as σ needs, and as
wide as the prior and the data need.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.vector_math import fill_normal, vector_exp
from smc_core.engine.weights import normalise, weighted_mean
from smc_core.errors import InputError
from smc_core.models.series.state_space import (
    LOG_TWO_PI,
    ExactFilter,
    chunks,
    log_normal_density,
    require_finite,
    require_positive,
)

_MAX_GRID = 4000
_REACH = 37  # standard deviations, beyond which a normal density underflows
_EDGE_MASS = 1e-12


@dataclass(frozen=True)
class StochasticVolatility:
    mu: float
    rho: float
    sigma: float
    methods: ClassVar[tuple[str, ...]] = ("bootstrap", "sis")

    def __post_init__(self) -> None:
        require_finite(mu=self.mu)
        require_positive(sigma=self.sigma)
        if not -1 < self.rho < 1:
            raise InputError(f"rho must lie strictly between −1 and 1, not {self.rho}.")

    @property
    def stationary_deviation(self) -> float:
        return self.sigma / math.sqrt(1 - self.rho**2)

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        moves, noise = generator(seed).standard_normal((n_steps, 2)).T
        states = np.full(n_steps, self.stationary_deviation * moves[0])
        for step in range(1, n_steps):
            states[step] = self.rho * states[step - 1] + self.sigma * moves[step]
        return self.mu + states, np.exp((self.mu + states) / 2) * noise

    def given(self, y: np.ndarray, optimal: bool) -> "VolatilityParticles":
        return VolatilityParticles(y, float(self.mu), float(self.rho), float(self.sigma))

    def exact(self, y: np.ndarray, watch: Collection[int] = ()) -> ExactFilter:
        spacing = min(self.sigma / 1.5, 0.25)
        reach = 9 * self.stationary_deviation
        while 2 * reach / spacing < _MAX_GRID:
            grid = self.mu + np.arange(-reach, reach + spacing, spacing)
            if covered := self._filter_on(grid, y, watch):
                return covered
            reach *= 2
        raise InputError(
            "The grid filter cannot cover these observations: they lie too far from what the "
            "parameters expect, or rho is too near ±1. Are they returns, on the scale of exp(mu/2)?"
        )

    def _filter_on(
        self, grid: np.ndarray, y: np.ndarray, watch: Collection[int]
    ) -> ExactFilter | None:
        """None if the filter reaches the edge of the grid."""

        def normal_masses(mean: np.ndarray | float, deviation: float) -> np.ndarray:
            scores = (grid - mean) / deviation
            density = np.exp(-(scores**2 + LOG_TWO_PI) / 2) * (np.abs(scores) < _REACH)
            return density * (grid[1] - grid[0]) / deviation

        transition = normal_masses(self.mu + self.rho * (grid[:, None] - self.mu), self.sigma)
        predicted = normal_masses(self.mu, self.stationary_deviation)
        rows, densities = np.empty((len(y), 4)), {}
        for first, last in chunks(len(y), 10**8 // transition.size, watch):
            masses = _grid_steps(grid, transition, predicted, y[first:last], rows[first:last])
            if not rows[first:last, 3].max() < _EDGE_MASS:
                return None
            if last - 1 in watch:
                densities[last - 1] = np.array([grid, masses / (grid[1] - grid[0])])[
                    :, masses > 1e-7
                ]
        return ExactFilter(rows[:, 0].cumsum(), rows[:, 1], rows[:, 2], None, densities)


class VolatilityParticles(NamedTuple):
    """A particle is the current log variance."""

    y: np.ndarray
    mu: float
    rho: float
    sigma: float

    @property
    def n_steps(self) -> int:
        return len(self.y)

    @property
    def n_summaries(self) -> int:
        return 1

    def start(self, n_particles: int) -> np.ndarray:
        return np.full(n_particles, self.mu)

    def move(
        self, step: int, states: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        deviation = self.sigma if step else self.sigma / math.sqrt(1 - self.rho**2)
        y = self.y[step]
        draws = np.empty(len(states))
        fill_normal(rng, draws)
        for i in range(len(states)):
            states[i] = self.mu + self.rho * (states[i] - self.mu) + deviation * draws[i]
            draws[i] = _log_density(y, states[i])
        return draws

    def log_transition(self, step: int, parent: float, state: float) -> float:
        variance = self.sigma**2 if step else self.sigma**2 / (1 - self.rho**2)
        return log_normal_density(state - self.mu - self.rho * (parent - self.mu), variance)

    def log_potential(self, step: int, state: float) -> float:
        return _log_density(self.y[step], state)

    def summarise(
        self, step: int, states: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        summary[0] = weighted_mean(states, weights)


@kernel(inline=True)
def _log_density(y: float, state: float) -> float:
    surprise = y * y * vector_exp(-state) if y != 0.0 else 0.0
    return 0.0 if math.isnan(y) else -0.5 * (LOG_TWO_PI + state + surprise)


@kernel
def _grid_steps(
    grid: np.ndarray, transition: np.ndarray, predicted: np.ndarray, y: np.ndarray, rows: np.ndarray
) -> np.ndarray:
    """Fill rows with the log density, mean, s.d. and mass at the edge; return the last filter."""
    log_masses, masses = np.empty(len(grid)), np.empty(len(grid))
    for step in range(len(y)):
        for i in range(len(grid)):
            log_masses[i] = np.log(predicted[i]) + _log_density(y[step], grid[i])
        rows[step, 0] = normalise(log_masses, masses)[0]
        mean, variance, edge = weighted_mean(grid, masses), 0.0, masses[0] + masses[-1]
        for i in range(len(grid)):
            variance += masses[i] * (grid[i] - mean) ** 2
            edge += masses[i] if predicted[i] < 1e-280 else 0.0
        rows[step, 1], rows[step, 2] = mean, math.sqrt(variance)
        rows[step, 3] = edge if rows[step, 0] > -np.inf else 1.0
        predicted.fill(0.0)
        for i in range(len(grid)):
            if masses[i] > 0.0:
                for j in range(len(grid)):
                    predicted[j] += masses[i] * transition[i, j]
    return masses
