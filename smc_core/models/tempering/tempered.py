"""An SMC sampler as a model of the particle loop.

The first stage draws from the prior, and each later one makes MCMC moves that leave the current
π_β invariant. Every stage then weights by likelihood^Δβ. The loop resamples in between.

Waste-free SMC (Dau and Chopin) resamples only M of the N particles, runs a chain of N / M states
from each, and keeps every state that those chains visit.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.cloud import copy_into
from smc_core.engine.compiling import kernel
from smc_core.models.tempering.stages import Stages, correlation_time, measure_step, take_step
from smc_core.models.tempering.target import draw_prior, explore, score

_TUNING_ROUNDS = 4  # in each stage


class Tempered(NamedTuple):
    target: Any
    stages: Stages
    n_moves: int
    waste_free: bool
    best_acceptance: float  # zero when the scale is not being tuned
    scale_curve: np.ndarray  # rows of (β, the scale from that β on)
    scales: np.ndarray  # (T,), as used

    @property
    def n_steps(self) -> int:
        return len(self.scales)

    def start(self, n_particles: int) -> np.ndarray:
        return self.target.start(n_particles)

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        stages, beta = self.stages, self.stages.betas[step]
        log_mass = draw_prior(self.target, particles, rng) if step == 0 else 0.0
        scores = score(self.target, particles)
        before = scores.copy()
        tuning = self.best_acceptance > 0
        scale = self.scales[step - 1] if tuning and step else _scale_at(self.scale_curve, beta)

        n_rounds = min(self.n_moves, _TUNING_ROUNDS if tuning else 1)
        n_rounds = 0 if step == 0 else self.n_moves if self.waste_free else n_rounds
        size = len(particles) // (self.n_moves + 1) if self.waste_free else len(particles)
        first, accepted = 0, 0.0
        for done in range(n_rounds):
            if self.waste_free:
                first += size
                copy_into(particles[first - size : first], particles[first : first + size])
                for i in range(first, first + size):
                    before[i] = scores[i] = scores[i - size]
            n_moves = (self.n_moves + done) // n_rounds
            block = slice(first, first + size)
            rate = explore(self.target, particles[block], scores[block], beta, scale, n_moves, rng)
            accepted += rate * n_moves
            if tuning:
                scale *= ((rate + 0.02) / (self.best_acceptance + 0.02)) ** 0.6
        self.scales[step] = scale
        if n_rounds:
            stages.acceptance[step] = accepted / self.n_moves
        stages.correlation_times[step] = correlation_time(before, scores, weights) if step else 1.0

        rise = take_step(stages, step, scores, weights)
        for i in range(len(scores)):
            scores[i] = log_mass + (rise * scores[i] if rise else 0.0)  # 0 × −∞ is 0 here
        stages.conditional_ess[step] = measure_step(scores, weights)
        return scores

    def amend_ancestors(
        self,
        step: int,
        particles: np.ndarray,
        log_weights: np.ndarray,
        ancestors: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        """Thin N ancestors to M from a random offset, which keeps each one's expected share."""
        if self.waste_free:
            length = self.n_moves + 1
            n_chains, offset = len(ancestors) // length, int(rng.random() * length)
            for k in range(len(ancestors)):
                ancestors[k] = ancestors[k * length + offset if k < n_chains else k - n_chains]

    def finished(self, step: int) -> bool:
        return self.stages.keep > 0 and self.stages.betas[step + 1] == 1


@kernel
def _scale_at(curve: np.ndarray, beta: float) -> float:
    row = 0
    while row + 1 < len(curve) and curve[row + 1, 0] <= beta:
        row += 1
    return curve[row, 1] / math.sqrt(max(beta, 1.0))  # past β = 1 a mode narrows like a Gaussian
