"""The local level model: a Gaussian random walk seen in Gaussian noise. Exact by Kalman's filter.

x₁ ~ N(start_mean, start_variance)
xₜ = xₜ₋₁ + N(0, level_variance)
yₜ = xₜ + N(0, noise_variance)
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.vector_math import fill_normal
from smc_core.engine.weights import weighted_mean
from smc_core.models.series.state_space import (
    ExactFilter,
    kalman_update,
    log_normal_density,
    mixture_density,
    require_finite,
    require_positive,
)


@dataclass(frozen=True)
class LocalLevel:
    level_variance: float
    noise_variance: float
    start_mean: float
    start_variance: float
    methods: ClassVar[tuple[str, ...]] = ("bootstrap", "optimal", "sis")

    def __post_init__(self) -> None:
        require_finite(start_mean=self.start_mean)
        require_positive(noise_variance=self.noise_variance)
        require_positive(
            level_variance=self.level_variance, start_variance=self.start_variance, or_zero=True
        )

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        moves, noise = generator(seed).standard_normal((n_steps, 2)).T
        variances = np.r_[self.start_variance, np.full(n_steps - 1, self.level_variance)]
        levels = self.start_mean + np.cumsum(np.sqrt(variances) * moves)
        return levels, levels + math.sqrt(self.noise_variance) * noise

    def given(self, y: np.ndarray, optimal: bool) -> "LevelParticles":
        return LevelParticles._make((y, optimal, *map(float, vars(self).values())))

    def exact(self, y: np.ndarray, watch: Collection[int] = ()) -> ExactFilter:
        log_densities, means, variances = _kalman(self.given(y, False))
        densities = {step: mixture_density(means[step], variances[step]) for step in watch}
        return ExactFilter(log_densities.cumsum(), means, np.sqrt(variances), None, densities)


class LevelParticles(NamedTuple):
    """A particle is the current level."""

    y: np.ndarray
    optimal: bool
    level_variance: float
    noise_variance: float
    start_mean: float
    start_variance: float

    @property
    def n_steps(self) -> int:
        return len(self.y)

    @property
    def n_summaries(self) -> int:
        return 1

    def start(self, n_particles: int) -> np.ndarray:
        return np.full(n_particles, self.start_mean)

    def move(
        self, step: int, levels: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        variance = self.level_variance if step else self.start_variance
        y, deviation = self.y[step], math.sqrt(variance)
        draws = np.empty(len(levels))
        fill_normal(rng, draws)
        for i in range(len(levels)):
            if self.optimal:
                mean, spread, log_density = kalman_update(
                    levels[i], variance, y, self.noise_variance
                )
                levels[i] = mean + math.sqrt(spread) * draws[i]
            else:
                levels[i] += deviation * draws[i]
                log_density = kalman_update(levels[i], 0.0, y, self.noise_variance)[2]
            draws[i] = log_density
        return draws

    def log_transition(self, step: int, parent: float, level: float) -> float:
        variance = self.level_variance if step else self.start_variance
        if variance == 0.0:
            return 0.0 if level == parent else -np.inf
        return log_normal_density(level - parent, variance)

    def log_potential(self, step: int, level: float) -> float:
        return kalman_update(level, 0.0, self.y[step], self.noise_variance)[2]

    def summarise(
        self, step: int, levels: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        summary[0] = weighted_mean(levels, weights)


@kernel
def _kalman(model: LevelParticles) -> np.ndarray:
    rows = np.empty((3, len(model.y)))
    mean, variance = model.start_mean, model.start_variance
    for step, y in enumerate(model.y):
        mean, variance, rows[0, step] = kalman_update(mean, variance, y, model.noise_variance)
        rows[1, step], rows[2, step] = mean, variance
        variance += model.level_variance
    return rows
