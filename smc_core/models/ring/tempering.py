"""Take in each observation by degrees, with MCMC moves in between.

A particle is a field x and the forecast m = f(xₜ₋₁) of its parent. One step of the loop raises β
in the target N(x; m, q) × p(y | x)^β as far as keeps half the ESS, and the next resamples and moves
x by Metropolis, site by site. An observation takes about √d such stages, so the cost is polynomial
where the bootstrap filter's is exponential.

The moves never change m, and over many stages few parents survive. So the doubt about xₜ₋₁ is lost:
a small error while the process noise is large, and a growing one as that noise shrinks.
"""

import math

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.run import require_count
from smc_core.engine.schedules import Schedule, next_step
from smc_core.engine.vector_math import noise_key, uniform_at, vector_exp
from smc_core.models.ring.dynamics import Ring
from smc_core.models.ring.fields import FieldFilter
from smc_core.models.series.state_space import LOG_TWO_PI

_MOST_STAGES = 500  # for one observation; the last takes whatever is left of β
_MOST_SWEEPS = 100
_REACH = 3.5  # a uniform step of this many conditional s.d. is accepted about 44% of the time


class Tempering(FieldFilter):
    threshold = 1.0

    def __init__(
        self, ring: Ring, y: np.ndarray, schedule: Schedule | None = None, sweeps: int = 1
    ) -> None:
        super().__init__(ring, y)
        self.schedule = schedule or Schedule.adaptive()
        self.sweeps = require_count(sweeps, "sweeps", _MOST_SWEEPS)
        self.cost = 0.5 + 0.5 * self.sweeps
        self._most = _MOST_STAGES if self.schedule.is_adaptive else self.schedule.n_stages
        self.n_steps *= self._most
        self._stage, self._beta = 0, 0.0

    def start(self, n_particles: int) -> np.ndarray:
        """Each row is the field, then the forecast."""
        return np.tile(super().start(n_particles), 2)

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        ring, d = self.ring, self.ring.n_sites
        if self._stage == 0:
            forecasts = particles[:, :d].copy()
            fields = forecasts.copy()
            ring.drift(forecasts)
            log_likelihoods = self.propose(fields, False, np.array([0, d]), rng)[0]
            particles[:, :d], particles[:, d:] = fields, forecasts
        else:
            variances = float(ring.process_sd**2), float(ring.noise_sd**2)
            y = self.y[self.time]
            log_likelihoods = _sweep(particles, y, *variances, self._beta, self.sweeps, rng)
        self._stage += 1
        former, self._beta = self._beta, self._next_beta(log_likelihoods, weights)
        return (self._beta - former) * log_likelihoods

    def _next_beta(self, log_likelihoods: np.ndarray, weights: np.ndarray) -> float:
        if self._stage == self._most:
            return 1.0
        if self.schedule.keep is None:
            return self.schedule.betas[self._stage]
        room = 1 - self._beta
        rise = next_step(log_likelihoods, weights, room, float(self.schedule.keep), False)
        return 1.0 if rise == room else self._beta + rise

    def summarise(
        self, step: int, particles: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        if self._beta == 1:
            super().summarise(step, particles, weights, summary)
            self._stage, self._beta = 0, 0.0

    def finished(self, step: int) -> bool:
        return self.time == len(self.y)


@kernel(fast=True)
def _sweep(
    particles: np.ndarray,
    y: np.ndarray,
    process_variance: float,
    noise_variance: float,
    beta: float,
    sweeps: int,
    rng: np.random.Generator,
) -> np.ndarray:
    """Random-walk Metropolis at every site, `sweeps` times over. Returns the log-likelihoods."""
    n, d = len(particles), len(y)
    hold, pull = 1 / process_variance, beta / noise_variance
    reach, constant = _REACH / math.sqrt(hold + pull), d * (LOG_TWO_PI + math.log(noise_variance))
    log_likelihoods, key = np.empty(n), noise_key(rng)
    for k in range(n):
        field, forecast = particles[k, :d], particles[k, d:]
        for _ in range(sweeps):
            for i in range(d):
                jump = reach * (2 * uniform_at(key + i) - 1)
                midway = field[i] + 0.5 * jump
                log_ratio = jump * (hold * (forecast[i] - midway) + pull * (y[i] - midway))
                field[i] += jump if uniform_at(key + d + i) < vector_exp(log_ratio) else 0.0
            key += 2 * d
        misses = 0.0
        for i in range(d):
            misses += (y[i] - field[i]) ** 2
        log_likelihoods[k] = -0.5 * (constant + misses / noise_variance)
    return log_likelihoods
