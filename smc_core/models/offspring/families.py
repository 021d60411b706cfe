"""A filter small enough to watch, in which each particle remembers its founder.

The founders stand evenly on (−2, 2) with the given weights. Each later step moves a particle by
N(0, ¼), and weights it by exp(−precision × (y − x)² / 2) for that step's observation y. The exact
filter is a mixture of normals, one for each founder, by Kalman's update.
"""

import math
from typing import NamedTuple

import numpy as np

POSITION, FOUNDER = range(2)
STRIDE = 0.5


class Families(NamedTuple):
    """Run it with one particle for each of the `founders`, which are normalised weights."""

    founders: np.ndarray
    precision: float
    y: np.ndarray  # y[0] is not used

    @property
    def n_steps(self) -> int:
        return len(self.y)

    def start(self, n_particles: int) -> np.ndarray:
        numbers = np.arange(n_particles) * len(self.founders) // n_particles
        return np.column_stack([4 * (numbers + 0.5) / len(self.founders) - 2, numbers])

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        log_increments = np.empty(len(particles))
        for i in range(len(particles)):
            if step == 0:
                log_increments[i] = np.log(self.founders[int(particles[i, FOUNDER])])
            else:
                particles[i, POSITION] += STRIDE * rng.standard_normal()
                gap = self.y[step] - particles[i, POSITION]
                log_increments[i] = -self.precision * gap * gap / 2
        return log_increments

    def exact(self, step: int, weighted: bool = True) -> tuple[np.ndarray, float, np.ndarray]:
        """The means, variance and shares of the mixture after a step, or after only its move."""
        means, variance = self.start(len(self.founders))[:, POSITION], 0.0
        shares = self.founders
        for t in range(1, step + 1):
            variance += STRIDE**2
            if weighted or t < step:
                shrink, gaps = 1 / (1 + self.precision * variance), self.y[t] - means
                shares = shares * np.exp(-self.precision * shrink * gaps**2 / 2)
                shares /= math.fsum(shares)
                means, variance = self.y[t] - shrink * gaps, variance * shrink
        return means, variance, shares
