"""How noisy log Ẑ is, and how many particles bring that noise down to about 1.

With noise σ a chain accepts at most 2 Φ(−σ/√2) of its moves, while σ² falls like 1/N. The work
for one effective draw is least near σ = 1, and grows like exp(σ²) beyond it.

An estimator that nearly always misses what matters can have runs that agree. Where there is a
trusted value, its gap to the mean of log Ẑ, which is σ²/2 for normal noise, is counted as well.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.mcmc.target import Target, Values
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, child_seed, generator, repeat
from smc_core.engine.run import require_count
from smc_core.errors import InputError

IDEAL_NOISE = 1.0
MOST_NOISE = 2.5  # past this a chain's diagnostics cannot be trusted
MOST_WORK = 40_000  # microseconds for one estimate
_REPEATS = 48


class Noise(NamedTuple):
    n_particles: int
    spread: float  # the s.d. of log Ẑ, over the runs that survived
    shortfall: float  # of the mean of log Ẑ below a trusted value, past its own error; else 0
    deaths: float  # the share of runs in which every particle died

    @property
    def level(self) -> float:
        """The noise of a normal log Ẑ that would be as bad."""
        if self.deaths == 1:
            return math.inf
        variance = max(self.spread**2, 2 * self.shortfall)
        return math.sqrt(variance - 2 * math.log1p(-self.deaths))


def measure_noise(
    target: Target, values: Values, n_particles: int, seed: Seed = 0, repeats: int = _REPEATS
) -> Noise:
    """From independent estimates at one place, which has a value for each free parameter."""
    if set(values) != set(target.priors):
        raise InputError(f"The noise is measured at a value of each of {list(target.priors)}.")
    if require_count(repeats, "repeats", limits.MAX_ITERATIONS) < 2:
        raise InputError("Measuring the noise takes two repeats or more.")
    checkpoint(f"Measuring the noise of log Ẑ with {n_particles:,} particles")
    logs = np.array(
        repeat(lambda own: target.estimate(values, n_particles, generator(own)), repeats, seed)
    )
    alive = logs[logs > -math.inf]
    if len(alive) < 2:
        return Noise(n_particles, math.inf, 0.0, 1.0)
    spread, shortfall = float(alive.std(ddof=1)), 0.0
    if target.witness:
        gap = target.witness(values) - alive.mean()
        shortfall = max(float(gap) - 2 * spread / math.sqrt(len(alive)), 0.0)
    return Noise(n_particles, spread, shortfall, 1 - len(alive) / repeats)


def tune_particles(
    target: Target, values: Values, seed: Seed = 0, work: float = MOST_WORK
) -> list[Noise]:
    """The noise at growing N, until it is low enough or one estimate costs `work` microseconds.

    The last is the recommendation. `values` should be near the posterior's centre.
    """
    most = min(max(target.affordable(work), 8), limits.MAX_PARTICLES)
    # Particles that cost little more than the overhead are as good as free.
    count, ladder = _rounded(np.clip(target.affordable(2 * target.overhead), 8, 100)), []
    while True:
        noise = measure_noise(target, values, count, child_seed(seed, count))
        ladder.append(noise)
        if noise.level <= 1.1 * IDEAL_NOISE or count >= _rounded(most):
            return ladder
        count = _rounded(min(count * min((noise.level / IDEAL_NOISE) ** 2, 4), most))


def inefficiency(noise: float) -> float:
    """Draws for each effective one, if log Ẑ is normal and candidates come from the posterior.

    A state whose estimate is w standard deviations lucky is left with chance a(w), so it stays for
    a geometric time, and the autocorrelation time is the mean of 2 / a − 1.
    """
    from scipy.special import ndtr

    luck, masses = np.polynomial.hermite_e.hermegauss(60)
    leaving = ndtr(-luck - noise) + np.exp(-noise * luck - noise**2 / 2) * ndtr(luck)
    return float(np.average(2 / leaving - 1, weights=masses))


def _rounded(count: float) -> int:
    return round(float(f"{count:.2g}"))
