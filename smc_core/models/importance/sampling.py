"""Importance sampling: draw from a proposal q, and weight by w = p/q to stand for the target p.

The plain estimate of E_p f is Σ w f / N, which is unbiased. The self-normalised one is
Σ w f / Σ w, which has a bias of order 1/N but needs p only up to a constant.
"""

import math
from dataclasses import dataclass

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.models.importance.densities import draw, log_ratio
from smc_core.models.importance.exact import Problem

MIN_PARETO_DRAWS = 25


@dataclass(frozen=True)
class Sample:
    """Entry n − 1 of `plain`, `normalised` and `ess` comes from the first n draws."""

    x: np.ndarray
    log_weights: np.ndarray
    plain: np.ndarray
    normalised: np.ndarray
    ess: np.ndarray


def importance_sample(problem: Problem, n_draws: int = 1000, seed: Seed = 0) -> Sample:
    """With the target as its own proposal, this is plain Monte Carlo."""
    n_draws = require_count(n_draws, "draws", limits.MAX_PARTICLES)
    x = draw(problem.proposal, n_draws, generator(seed))
    log_weights = log_ratio(problem.target, problem.proposal, x)
    peak = log_weights.max()
    scaled = np.exp(log_weights - peak)
    totals, sums = scaled.cumsum(), (scaled * problem.integrand(x)).cumsum()
    squares = (scaled * scaled).cumsum()
    with np.errstate(invalid="ignore"):
        normalised = sums / totals
    ess = np.divide(totals**2, squares, out=np.ones(n_draws), where=squares > 0)
    plain = sums * math.exp(peak) / np.arange(1, n_draws + 1)
    return Sample(x, log_weights, plain, normalised, ess)


def pareto_k(log_weights: np.ndarray) -> float:
    """The tail index of a generalised Pareto fit to the largest weights (Vehtari et al.).

    It is NaN when there is no tail to fit: too few weights, all equal, or nearly all zero.
    """
    from arviz_stats.base import array_stats

    # Not its `log_weights=True`, which in arviz-stats 0.8 gives 0.01 for a tail of index 0.8.
    weights = np.exp(log_weights - log_weights.max())
    if len(weights) < MIN_PARETO_DRAWS or np.ptp(weights) < 1e-9:
        return math.nan
    with np.errstate(all="ignore"):
        return float(array_stats.pareto_khat(weights[None], r_eff=1, tail="right"))
