"""Bernstein and von Mises for a finite HMM: the posterior tends to a normal curve.

The unknown is the chance of staying in a state, the same for both of two states. After T
observations the posterior is close to N(θ̂, 1/J), with θ̂ the maximum-likelihood estimate and J
the curvature of the log-likelihood there, whatever the prior. The total-variation distance between
the two falls like 1/√T. The forward algorithm gives every prefix's likelihood in one pass.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from smc_core.engine.mcmc.priors import Beta
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError
from smc_core.models.series.filtering import exact_filter
from smc_core.models.series.hidden_markov import CategoricalHMM

_LOG_ODDS = np.linspace(-7, 7, 85)
_POINTS = 20_001


class NormalLimit(NamedTuple):
    n_steps: int
    stays: np.ndarray
    posterior: np.ndarray  # its density at each of the stays
    estimate: float  # by maximum likelihood
    deviation: float  # of the normal curve; NaN while the estimate is at 0 or 1
    distance: float  # in total variation

    @property
    def normal(self) -> np.ndarray:
        scores = (self.stays - self.estimate) / self.deviation
        return np.exp(-(scores**2) / 2) / (self.deviation * math.sqrt(2 * math.pi))


def two_state_hmm(stay: float, hit: float) -> CategoricalHMM:
    """Each state emits its own symbol with chance `hit`."""
    return CategoricalHMM(
        [0.5, 0.5], [[stay, 1 - stay], [1 - stay, stay]], [[hit, 1 - hit], [1 - hit, hit]]
    )


def normal_limits(
    y: np.ndarray, hit: float, lengths: Sequence[int], prior: Beta
) -> list[NormalLimit]:
    """The posterior and its normal curve, after each of these many observations of `y`."""
    from scipy.interpolate import CubicSpline
    from scipy.special import expit, logit

    if not all(1 <= length <= len(y) for length in lengths):
        raise InputError(f"Each length must lie between 1 and the series' own, {len(y):,}.")
    if prior.bounds != (0, 1):
        raise InputError("The prior of the chance of staying must reach from 0 to 1.")
    logs = np.empty((len(_LOG_ODDS), len(lengths)))
    for k, stay in enumerate(expit(_LOG_ODDS)):
        checkpoint("Computing the exact likelihoods", k / len(logs))
        logs[k] = exact_filter(two_state_hmm(stay, hit), y).log_evidences[np.subtract(lengths, 1)]
    stays = np.linspace(expit(_LOG_ODDS[0]), expit(_LOG_ODDS[-1]), _POINTS)
    spacing, log_odds, limits = stays[1] - stays[0], logit(stays), []
    log_prior = (prior.a - 1) * np.log(stays) + (prior.b - 1) * np.log1p(-stays)
    for n_steps, column in zip(lengths, logs.T, strict=True):
        curve = CubicSpline(_LOG_ODDS, column)(log_odds)
        density = np.exp(curve + log_prior - (curve + log_prior).max())
        density /= density.sum() * spacing
        best, deviation = int(curve.argmax()), math.nan
        bend = -np.diff(curve[max(best - 1, 0) : best + 2], 2)
        if bend.size and bend[0] > 1e-12:
            deviation = spacing / math.sqrt(bend[0])
        limit = NormalLimit(n_steps, stays, density, float(stays[best]), deviation, math.nan)
        overlap = float(np.minimum(density, limit.normal).sum() * spacing)
        limits.append(limit._replace(distance=1 - overlap))
    return limits
