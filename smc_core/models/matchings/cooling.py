"""Cooling the chain on matchings from λ = 1 to λ = 1/n!, as a model of the particle loop.

β is log λ / log(1/n!). A stage moves the particles, settles the next λ and hole weights, and
weights by Φ_new / Φ_old. One last step counts the visits to perfect matchings of the matrix:

    per(A) ≈ n! (n² + 1) × Π (mean increment) × (share of those visits)

With g = (λ_new/λ)ᵏ and η an average over states, the hole weights are learned as

    w_new(u, v) = (δ + η[g; perfect]) / (δ + η[g; holes (u, v)] / w(u, v))

Adaptive SMC (Jasra and Wang) averages over the particles. Simulated annealing (Bezáková,
Štefankovič, Vazirani and Vigoda) has one chain, and takes both the weights and the increment from
all the states that it visits. Pilots also use every visit, with a few imagined ones in place of δ.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core.engine.cloud import copy_into
from smc_core.engine.compiling import kernel
from smc_core.engine.resampling import draw_index
from smc_core.engine.vector_math import noise_key
from smc_core.models.matchings.chain import (
    N_MISSING,
    Chain,
    draw_state,
    pattern_of,
    revisit,
    wander,
)
from smc_core.models.tempering.stages import Stages, correlation_time, measure_step, take_step

FROZEN, FROM_PARTICLES, FROM_VISITS = range(3)
_DELTA = 1e-10
_IMAGINED_VISITS = 4


class Cooling(NamedTuple):
    missing: np.ndarray  # (2n, 2n)
    stages: Stages  # T stages, and the last step's
    hole_weights: np.ndarray  # (T + 1, n² + 1) by pattern; the perfect matchings' weight is 1
    learning: int
    one_chain: bool
    n_moves: int
    perfect_shares: np.ndarray  # (T + 1,), of the visits in each step

    @property
    def n_steps(self) -> int:
        return len(self.perfect_shares)

    def start(self, n_particles: int) -> np.ndarray:
        return np.zeros((n_particles, len(self.missing) + 3), np.uint8)

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        n, stages, beta = len(self.missing) // 2, self.stages, self.stages.betas[step]
        log_range = math.lgamma(n + 1)
        activity = math.exp(-beta * log_range)
        chain = Chain(self.missing, self.hole_weights[step], (1 / activity, 1.0, activity))
        log_start = log_range + math.log(n * n + 1) if step == 0 else 0.0
        for i in range(len(particles) if step == 0 else 0):
            draw_state(particles[i], self.missing, rng)

        # Perfect matchings are rare, so counting them gets a third of all the work.
        n_moves = self.n_moves * (1 + step // 2 if beta == 1 else 1)
        key, start = noise_key(rng), particles[0].copy()
        visits, increments = _wander_all(chain, particles, weights, n_moves, key, stages, step)
        self.perfect_shares[step] = visits[-1].sum()
        if beta == 1:
            stages.betas[step + 1] = 1
            stages.conditional_ess[step] = measure_step(increments, weights)
            return increments

        log_factor = -log_range * _next_rise(stages, step, visits, log_range)
        new = self.hole_weights[step + 1]
        if self.learning == FROM_VISITS:
            _learn_from_visits(visits, log_factor, len(weights) * n_moves, chain, new)
        elif self.learning == FROM_PARTICLES:
            _learn_from_particles(particles, weights, log_factor, chain, new)

        if self.one_chain:
            mean, stages.conditional_ess[step] = _reweigh(visits, log_factor, chain, new)
            increments[0] = log_start + math.log(mean)
            if self.learning == FROZEN and mean > 0:
                # Going on from a visit drawn by its increment is what keeps Ẑ unbiased.
                pattern, k = divmod(draw_index(visits.reshape(-1), rng.random()), n + 1)
                gain = new[pattern] / chain.weights[pattern] * math.exp(log_factor * k)
                skip = int(rng.random() * round(visits[pattern, k] / gain * n_moves))
                revisit(chain, start, n_moves, key, pattern, k, skip)
                copy_into(start, particles[0])
            return increments
        for i in range(len(particles)):
            pattern, k = pattern_of(particles[i], n), particles[i, N_MISSING]
            ratio = new[pattern] / chain.weights[pattern]
            increments[i] = log_start + log_factor * k + math.log(ratio)
        stages.conditional_ess[step] = measure_step(increments, weights)
        return increments

    def finished(self, step: int) -> bool:
        return self.stages.betas[step] == 1


@kernel
def _wander_all(
    chain: Chain,
    particles: np.ndarray,
    weights: np.ndarray,
    n_moves: int,
    key: int,
    stages: Stages,
    step: int,
) -> tuple[np.ndarray, np.ndarray]:
    """Move every particle. Returns the weighted share of the visits by [pattern, k], and the log
    of the share of each particle's own visits that were perfect matchings of the matrix."""
    visits = np.zeros((len(chain.weights), len(chain.missing) // 2 + 1))
    before, after, log_shares = weights.copy(), weights.copy(), weights.copy()
    accepted = 0.0
    for i in range(len(particles)):
        state, share, found = particles[i], weights[i] / n_moves, visits[-1, 0]
        before[i] = state[N_MISSING]
        accepted += share * wander(chain, state, n_moves, key + i * n_moves, visits, share)
        after[i] = state[N_MISSING]
        log_shares[i] = math.log((visits[-1, 0] - found) / weights[i]) if share else -np.inf
    stages.acceptance[step] = accepted
    stages.correlation_times[step] = correlation_time(before, after, weights)
    return visits, log_shares


@kernel
def _next_rise(stages: Stages, step: int, visits: np.ndarray, log_range: float) -> float:
    """An adaptive schedule looks at the missing edges of all the visits."""
    shares, scores = np.zeros(visits.shape[1]), np.empty(visits.shape[1])
    for pattern in range(len(visits)):
        for k in range(len(shares)):
            shares[k] += visits[pattern, k]
    for k in range(len(shares)):
        scores[k] = -log_range * k
    return take_step(stages, step, scores, shares)


@kernel
def _powers(log_factor: float, count: int) -> np.ndarray:
    powers = np.empty(count)
    for k in range(count):
        powers[k] = math.exp(log_factor * k)
    return powers


@kernel
def _learn_from_particles(
    particles: np.ndarray, weights: np.ndarray, log_factor: float, chain: Chain, new: np.ndarray
) -> None:
    n, masses = len(chain.missing) // 2, np.zeros(len(new))
    powers = _powers(log_factor, n + 1)
    for i in range(len(particles)):
        masses[pattern_of(particles[i], n)] += weights[i] * powers[particles[i, N_MISSING]]
    for pattern in range(len(new)):
        new[pattern] = (_DELTA + masses[-1]) / (_DELTA + masses[pattern] / chain.weights[pattern])


@kernel(fast=True)
def _learn_from_visits(
    visits: np.ndarray, log_factor: float, n_visits: int, chain: Chain, new: np.ndarray
) -> None:
    """The ideal update is a drift with λ, times a correction for patterns seen too often or too
    seldom. The correction is the noisy part, so short stages apply only some of it."""
    seen, masses = np.zeros(len(new)), np.zeros(len(new))
    powers, total = _powers(log_factor, visits.shape[1]), 1e-290
    for pattern in range(len(new)):
        for k in range(len(powers)):
            seen[pattern] += visits[pattern, k]
            masses[pattern] += visits[pattern, k] * powers[k]
        total += masses[pattern]
    imagined, damping = _IMAGINED_VISITS / n_visits, max(0.95 + 2 * log_factor, 0.0)
    for pattern in range(len(new)):
        ratio = (imagined * total + masses[-1]) / (imagined * total + masses[pattern])
        correction = (imagined + seen[-1]) / (imagined + seen[pattern])
        new[pattern] = chain.weights[pattern] * ratio / correction**damping


@kernel(fast=True)
def _reweigh(
    visits: np.ndarray, log_factor: float, chain: Chain, new: np.ndarray
) -> tuple[float, float]:
    """Multiply the visits by their increments. Returns the mean increment and conditional ESS."""
    powers, mean, squares = _powers(log_factor, visits.shape[1]), 0.0, 1e-300
    for pattern in range(len(new)):
        ratio = new[pattern] / chain.weights[pattern]
        for k in range(len(powers)):
            visits[pattern, k] *= ratio * powers[k]
            mean += visits[pattern, k]
            squares += visits[pattern, k] * ratio * powers[k]
    return mean, mean * mean / squares
