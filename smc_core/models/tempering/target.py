"""What a sampler asks of its target, the family π_β ∝ prior × likelihood^β.

Like a model, a target is a `NamedTuple` whose methods are compiled into the loop, or any other
object, which runs as plain Python. It needs `start`, `draw_prior`, `score`, and either
`metropolis` or an `explore` of its own.
"""

from typing import Any, Protocol

import numpy as np

from smc_core.engine.compiling import model_method
from smc_core.engine.vector_math import fill_normal, fill_uniform

_BLOCK_NUMBERS = 2048  # a block of particles and its noise stay in the nearest cache


class Target(Protocol):
    @property
    def n_moves(self) -> int:
        """Enough moves for one stage, by default."""

    @property
    def best_acceptance(self) -> float:
        """The acceptance rate that tuning aims for, or zero if the moves have no scale."""

    @property
    def move_cost(self) -> float:
        """The work of one move of one particle, in units of about a nanosecond."""

    def start(self, n_particles: int, /) -> np.ndarray:
        """Room for the particles, one row each."""


@model_method
def draw_prior(target: Any, particles: np.ndarray, rng: np.random.Generator) -> float:
    """Fill the particles with draws from the prior, and return the log of its total mass."""
    raise NotImplementedError("A target needs a `draw_prior` method.")


@model_method
def score(target: Any, particles: np.ndarray) -> np.ndarray:
    """Each particle's log-likelihood."""
    raise NotImplementedError("A target needs a `score` method.")


@model_method
def metropolis(
    target: Any,
    particles: np.ndarray,
    scores: np.ndarray,
    beta: float,
    scale: float,
    noise: np.ndarray,
    uniforms: np.ndarray,
) -> int:
    """Move each particle once, given its standard normal noise. Returns the number accepted."""
    raise NotImplementedError("A target needs a `metropolis` or an `explore` method.")


@model_method
def explore(
    target: Any,
    particles: np.ndarray,
    scores: np.ndarray,
    beta: float,
    scale: float,
    n_moves: int,
    rng: np.random.Generator,
) -> float:
    """Make moves that leave π_β invariant and keep `scores` true. Returns the acceptance rate."""
    count, width = particles.shape
    size = min(count, max(1, _BLOCK_NUMBERS // width))
    noise, uniforms = np.empty((size, width)), np.empty(size)
    accepted = 0
    for first in range(0, count, size):
        block, block_scores = particles[first : first + size], scores[first : first + size]
        for _ in range(n_moves):
            fill_normal(rng, noise.reshape(-1))
            fill_uniform(rng, uniforms)
            accepted += metropolis(target, block, block_scores, beta, scale, noise, uniforms)
    return accepted / (count * n_moves)
