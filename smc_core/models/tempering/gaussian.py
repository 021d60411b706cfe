"""A Gaussian in many dimensions, where every answer is known.

The prior is N(0, I), and each coordinate is seen once, as the value y, in noise of s.d. σ. Then
π_β has precision p = 1 + β/σ² in each coordinate, and

    log Z(β) = −(d/2) [ β log(2πσ²) + log p + β y² / (σ² p) ]

A random walk proposes x + s ξ and needs about d moves to forget its start. A Langevin move adds
(s²/2) ∇log π_β(x), and needs about d^(1/3). Neither uses the closed form.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.run import require_count
from smc_core.engine.vector_math import fill_normal
from smc_core.errors import InputError


def gaussian(
    dimension: int = 100, noise: float = 0.5, observed: float = 1.0, *, langevin: bool = True
) -> "Gaussian":
    if not (1e-6 <= noise <= 1e6 and abs(observed) <= 1e6):
        raise InputError("The noise must lie between 1e-6 and 1e6, and the observation within 1e6.")
    dimension = require_count(dimension, "dimensions", limits.MAX_TEMPERED_DIMENSION)
    return Gaussian(dimension, float(noise), float(observed), bool(langevin))


class Gaussian(NamedTuple):
    dimension: int
    noise: float
    observed: float
    langevin: bool

    @property
    def n_moves(self) -> int:
        return math.ceil(2 * self.dimension ** (1 / 3)) if self.langevin else 2 + self.dimension

    @property
    def best_acceptance(self) -> float:
        return 0.574 if self.langevin else 0.234

    @property
    def move_cost(self) -> float:
        return 20 + 2 * self.dimension

    def start(self, n_particles: int) -> np.ndarray:
        return np.empty((n_particles, self.dimension))

    def draw_prior(self, particles: np.ndarray, rng: np.random.Generator) -> float:
        fill_normal(rng, particles.reshape(-1))
        return 0.0

    @kernel(fast=True)
    def score(self, particles: np.ndarray) -> np.ndarray:
        scores = np.empty(len(particles))
        constant = -0.5 * self.dimension * math.log(2 * math.pi * self.noise**2)
        for i in range(len(particles)):
            squares = 0.0
            for j in range(self.dimension):
                squares += (particles[i, j] - self.observed) ** 2
            scores[i] = constant - squares / (2 * self.noise**2)
        return scores

    @kernel(fast=True)
    def metropolis(
        self,
        particles: np.ndarray,
        scores: np.ndarray,
        beta: float,
        scale: float,
        noise: np.ndarray,
        uniforms: np.ndarray,
    ) -> int:
        y, precision = self.observed, 1 / self.noise**2
        accepted = 0
        for i in range(len(particles)):
            score_rise = other_rise = 0.0
            for j in range(self.dimension):
                old, jump = particles[i, j], noise[i, j]
                if self.langevin:
                    jump -= scale / 2 * (old + beta * precision * (old - y))
                new = old + scale * jump
                if self.langevin:
                    noise_back = scale / 2 * (new + beta * precision * (new - y)) - jump
                    other_rise += noise[i, j] ** 2 - noise_back**2
                score_rise += (old - y) ** 2 - (new - y) ** 2
                other_rise += old**2 - new**2
                noise[i, j] = new
            score_rise *= precision / 2
            if math.log(uniforms[i]) < beta * score_rise + other_rise / 2:
                for j in range(self.dimension):
                    particles[i, j] = noise[i, j]
                scores[i] += score_rise
                accepted += 1
        return accepted

    def log_partition(self, betas: ArrayLike = 1.0) -> np.ndarray:
        betas, variance = np.asarray(betas, float), self.noise**2
        terms = betas * math.log(2 * math.pi * variance) + np.log1p(betas / variance)
        return -self.dimension / 2 * (terms + betas * self.observed**2 / (variance + betas))

    def marginal(self, beta: float) -> tuple[float, float]:
        """The mean and the s.d. of each coordinate under π_β."""
        precision = 1 + beta / self.noise**2
        return self.observed * (1 - 1 / precision), precision**-0.5

    def memberships(self, particles: np.ndarray) -> np.ndarray:
        """There is one mode, so its halves stand in: the coordinates above and below the mean."""
        above = (particles > self.marginal(1)[0]).mean(axis=-1)
        return np.stack([above, 1 - above], axis=-1)

    def masses(self) -> np.ndarray:
        return np.full(2, 0.5)

    def best_score(self) -> float:
        return -0.5 * self.dimension * math.log(2 * math.pi * self.noise**2)
