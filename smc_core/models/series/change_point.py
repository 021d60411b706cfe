"""A level that holds still between change points, seen in Gaussian noise.

At each step, with chance `hazard`, the level is redrawn from N(level_mean, level_variance). Given
the change points the model is linear-Gaussian, so a particle is a sequence of changes and carries
a Kalman filter for its level. Its future depends only on its latest change, which gives the exact
filter in O(T²): keep one hypothesis for each possible time of that change.
"""

import math
from collections.abc import Collection
from dataclasses import astuple, dataclass
from typing import ClassVar, NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.model import set_child
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.vector_math import noise_key, uniform_at
from smc_core.engine.weights import normalise, weighted_mean
from smc_core.errors import InputError
from smc_core.models.series.state_space import (
    ExactFilter,
    chunks,
    kalman_update,
    mixture_density,
    require_finite,
    require_positive,
)

MEAN, VARIANCE, LATEST_CHANGE = range(3)


@dataclass(frozen=True)
class ChangePoint:
    hazard: float
    level_mean: float
    level_variance: float
    noise_variance: float
    methods: ClassVar[tuple[str, ...]] = ("bootstrap", "optimal", "sis", "dpf")

    def __post_init__(self) -> None:
        require_finite(level_mean=self.level_mean)
        require_positive(level_variance=self.level_variance, noise_variance=self.noise_variance)
        if not 0 <= self.hazard <= 1:
            raise InputError(f"hazard must lie between 0 and 1, not {self.hazard}.")

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        rng = generator(seed)
        segments = np.cumsum(rng.random(n_steps) < self.hazard)
        levels = rng.normal(self.level_mean, math.sqrt(self.level_variance), n_steps + 1)[segments]
        return levels, rng.normal(levels, math.sqrt(self.noise_variance))

    def given(self, y: np.ndarray, optimal: bool) -> "SegmentParticles":
        return SegmentParticles._make((y, optimal, *map(float, astuple(self))))

    def exact(self, y: np.ndarray, watch: Collection[int] = ()) -> ExactFilter:
        model, rows = self.given(y, False), np.empty((3, len(y)))
        hypotheses, densities = np.empty((3, len(y))), {}
        for first, last in chunks(len(y), 10**7 // len(y), watch):
            _exact_steps(model, hypotheses, rows, first, last)
            if last - 1 in watch:
                means, variances, log_weights = hypotheses[:, :last]
                densities[last - 1] = mixture_density(means, variances, np.exp(log_weights))
        return ExactFilter(rows[0].cumsum(), rows[1], rows[2], None, densities)


class SegmentParticles(NamedTuple):
    """A particle is its level's mean and variance, and the step of its latest change."""

    y: np.ndarray
    optimal: bool
    hazard: float
    level_mean: float
    level_variance: float
    noise_variance: float

    @property
    def n_steps(self) -> int:
        return len(self.y)

    @property
    def max_children(self) -> int:
        return 2

    @property
    def n_summaries(self) -> int:
        return 1

    def start(self, n_particles: int) -> np.ndarray:
        return np.tile([self.level_mean, self.level_variance, 0.0], (n_particles, 1))

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        log_increments, key = np.empty(len(particles)), noise_key(rng)
        for i in range(len(particles)):
            if self.optimal:
                log_stay, log_change = _log_terms(self, step, particles[i])
                log_increments[i] = np.logaddexp(log_stay, log_change)
                chance = math.exp(log_change - log_increments[i])
                _update(self, step, particles[i], uniform_at(key + i) < chance)
            else:
                change = uniform_at(key + i) < self.hazard
                log_increments[i] = _update(self, step, particles[i], change)
        return log_increments

    def branch(self, step: int, particle: np.ndarray, children: np.ndarray) -> int:
        log_stay, log_change = _log_terms(self, step, particle)
        set_child(children, 0, 0, log_stay, int(particle[LATEST_CHANGE]))
        set_child(children, 1, 1, log_change, step)
        return 2

    def descend(self, step: int, particle: np.ndarray, choice: int) -> None:
        _update(self, step, particle, choice == 1)

    def summarise(
        self, step: int, particles: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        summary[0] = weighted_mean(particles[:, MEAN], weights)


@kernel(inline=True)
def _log_terms(model: SegmentParticles, step: int, particle: np.ndarray) -> tuple[float, float]:
    """The log joint density of this observation with no change, and with one."""
    y, noise = model.y[step], model.noise_variance
    hazard = model.hazard if step else 1.0
    stay = kalman_update(particle[MEAN], particle[VARIANCE], y, noise)[2]
    change = kalman_update(model.level_mean, model.level_variance, y, noise)[2]
    return np.log1p(-hazard) + stay, np.log(hazard) + change


@kernel(inline=True)
def _update(model: SegmentParticles, step: int, particle: np.ndarray, change: bool) -> float:
    if change:
        particle[MEAN], particle[VARIANCE] = model.level_mean, model.level_variance
        particle[LATEST_CHANGE] = step
    particle[MEAN], particle[VARIANCE], log_density = kalman_update(
        particle[MEAN], particle[VARIANCE], model.y[step], model.noise_variance
    )
    return log_density


@kernel
def _exact_steps(
    model: SegmentParticles, hypotheses: np.ndarray, rows: np.ndarray, first: int, last: int
) -> None:
    """Hypothesis s is that the latest change was at step s."""
    means, variances, log_weights = hypotheses[0], hypotheses[1], hypotheses[2]
    weights, log_stay = np.empty(last), np.log1p(-model.hazard)
    for step in range(first, last):
        means[step], variances[step] = model.level_mean, model.level_variance
        log_weights[step] = np.log(model.hazard) if step else 0.0
        for s in range(step + 1):
            means[s], variances[s], log_density = kalman_update(
                means[s], variances[s], model.y[step], model.noise_variance
            )
            log_weights[s] += log_density + (log_stay if s < step else 0.0)
        rows[0, step] = normalise(log_weights[: step + 1], weights[: step + 1])[0]
        mean, variance = weighted_mean(means[: step + 1], weights), 0.0
        for s in range(step + 1):
            variance += weights[s] * (variances[s] + (means[s] - mean) ** 2)
        rows[1, step], rows[2, step] = mean, math.sqrt(variance)
