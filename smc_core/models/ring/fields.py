"""What the ring's filters share: a particle is a whole field, and each step leaves a record.

These are plain objects, so the particle loop runs them as Python. A step is N × d numbers of
compiled work, next to which that costs little, and a filter is free to keep state of its own.

The bootstrap proposal draws xₜ from its transition. The optimal one draws from p(xₜ | xₜ₋₁, yₜ),
which pulls each site towards its observation by the gain K = q / (q + r), for process and noise
variances q and r. Its weights depend on xₜ₋₁ alone, so τ² shrinks by a factor but still grows as d.
"""

import math

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import fill_normal
from smc_core.models.ring.dynamics import Ring
from smc_core.models.series.state_space import LOG_TWO_PI


class FieldFilter:
    """A model of the particle loop that is good for one run."""

    threshold = 0.5  # for the loop's own resampling
    cost = 1.0  # of one particle in one step of the loop; the bootstrap filter's is the unit

    def __init__(self, ring: Ring, y: np.ndarray) -> None:
        self.ring, self.y, self.n_steps = ring, y, len(y)
        self.time = 0  # observations taken in so far
        self.means, self.variances, self.ess = np.empty(y.shape), np.empty(len(y)), np.empty(len(y))

    def start(self, n_particles: int) -> np.ndarray:
        return np.tile(self.ring.origin(), (n_particles, 1))

    def summarise(
        self, step: int, fields: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        self.record(fields, weights[None], np.array([0, self.ring.n_sites]))

    def record(self, fields: np.ndarray, weights: np.ndarray, edges: np.ndarray) -> None:
        """Close this time step, given a row of weights for each block between `edges`."""
        self.variances[self.time] = _moments(fields, weights, edges, self.means[self.time])
        self.ess[self.time] = np.mean(1 / np.einsum("ij,ij->i", weights, weights))
        self.time += 1

    def propose(
        self, fields: np.ndarray, optimal: bool, edges: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """Move the fields on by one time step. Returns (blocks, N) log-weights."""
        self.ring.drift(fields)
        variances = float(self.ring.process_sd**2), float(self.ring.noise_sd**2)
        return _propose(fields, self.y[self.time], *variances, optimal, edges, rng)


class Bootstrap(FieldFilter):
    optimal = False

    def move(
        self, step: int, fields: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        return self.propose(fields, self.optimal, np.array([0, self.ring.n_sites]), rng)[0]


class Optimal(Bootstrap):
    optimal = True


@kernel(fast=True)
def _propose(
    fields: np.ndarray,
    y: np.ndarray,
    process_variance: float,
    noise_variance: float,
    optimal: bool,
    edges: np.ndarray,
    rng: np.random.Generator,
) -> np.ndarray:
    n, d = fields.shape
    variance = noise_variance + process_variance if optimal else noise_variance
    gain = process_variance / variance if optimal else 0.0
    spread, constant = math.sqrt(process_variance * (1 - gain)), LOG_TWO_PI + math.log(variance)
    log_weights, draws, terms = np.empty((len(edges) - 1, n)), np.empty(n * d), np.empty(d)
    fill_normal(rng, draws)
    for k in range(n):
        field, noise = fields[k], draws[k * d :]
        for i in range(d):
            surprise = y[i] - field[i]
            field[i] += gain * surprise + spread * noise[i]
            miss = surprise if optimal else y[i] - field[i]
            terms[i] = -0.5 * (constant + miss * miss / variance)
        for block in range(len(edges) - 1):
            total = 0.0
            for i in range(np.uint64(edges[block]), np.uint64(edges[block + 1])):
                total += terms[i]
            log_weights[block, k] = total
    return log_weights


@kernel(fast=True)
def _moments(fields: np.ndarray, weights: np.ndarray, edges: np.ndarray, mean: np.ndarray) -> float:
    """Write the weighted mean of each site, and return the sites' average variance."""
    mean.fill(0.0)
    squares = np.zeros(len(mean))
    for k in range(len(fields)):
        field = fields[k]
        for block in range(len(weights)):
            weight = weights[block, k]
            if weight > 1e-30:  # the rest add nothing but slow subnormal numbers
                for i in range(np.uint64(edges[block]), np.uint64(edges[block + 1])):
                    mean[i] += weight * field[i]
                    squares[i] += weight * field[i] * field[i]
    total = 0.0
    for i in range(len(mean)):
        total += max(squares[i] - mean[i] * mean[i], 0.0)
    return total / len(mean)
