"""Sequential importance sampling of a random walk whose steps should come from the target.

Each step is drawn from the proposal instead, and multiplies the walk's weight by p/q. The evidence
is exactly 1 at every step. Without resampling, ESS / N tends to (∫ p²/q)⁻ᵗ after t steps: however
good the proposal, unless it is perfect, the weights degenerate exponentially fast.
"""

from typing import NamedTuple

import numpy as np

from smc_core.engine.cloud import add_into
from smc_core.engine.weights import weighted_mean
from smc_core.models.importance.densities import Density, draw, log_ratio


class Walk(NamedTuple):
    """A particle is the walk's position."""

    target: Density
    proposal: Density
    n_steps: int

    @property
    def n_summaries(self) -> int:
        return 1

    def start(self, n_particles: int) -> np.ndarray:
        return np.zeros(n_particles)

    def move(
        self, step: int, positions: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        strides = draw(self.proposal, len(positions), rng)
        add_into(strides, positions)
        return log_ratio(self.target, self.proposal, strides)

    def summarise(
        self, step: int, positions: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        summary[0] = weighted_mean(positions, weights)
