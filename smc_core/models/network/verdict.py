"""The error of an importance sampler, and whether to believe it.

The spread of the weights seen says nothing of the rare large ones not yet seen, and a sample that
has missed them is both too low and too sure. So the heavy end is extrapolated. If the heaviest r
weights hold a share c r^γ of the total, then about c lies beyond the heaviest of all. That unseen
share is added to the error, and when it is large the estimate is not reliable.

Tuning can also lose a whole family of histories, which leaves no trace among the weights. That
happens while a guide is still far from the posterior, so the error has a further term that grows
with their divergence, log mean(w) − mean(log w).
"""

import math

import numpy as np

from smc_core.engine.estimate import Estimate

_FEWEST_EFFECTIVE = 20
_MOST_UNSEEN = 0.6
# Fitted to a protein network on which half the guides lose a tenth of the likelihood.
_LOST_ERROR, _FAR_DIVERGENCE = 0.04, 1.5
_ROUNDING = 1e-12  # of a log, as a share of its size; all the error there is if weights are equal


def estimate_from(log_weights: np.ndarray, method: str) -> Estimate:
    """The mean of independent weights."""
    count, peak = len(log_weights), float(log_weights.max())
    if peak == -math.inf:
        return Estimate(peak, math.inf, method=method, doubt="every history drawn has weight zero")
    shares = np.exp(log_weights - peak)
    log_mean = peak + math.log(shares.mean())
    shares /= shares.sum()
    ess, unseen = 1 / float(np.square(shares).sum()), _unseen_share(shares)
    spread = math.sqrt(np.square(shares - 1 / count).sum())
    lost = _lost_families(log_weights) if method == "guided" else 0.0
    error = math.hypot(spread, min(unseen / 2, 3 * spread), lost, _rounding(log_mean))
    doubt = ""
    if ess < _FEWEST_EFFECTIVE:
        doubt = f"its {count:,} histories are worth only {ess:.1f} of equal weight"
    elif unseen > _MOST_UNSEEN:
        doubt = (
            "its weights are so uneven that much of the likelihood lies in histories not yet seen"
        )
    return Estimate(log_mean, error if count > 1 else math.inf, method=method, doubt=doubt)


def _lost_families(log_weights: np.ndarray) -> float:
    logs = log_weights[log_weights > -np.inf] - log_weights.max()
    divergence = math.log(np.exp(logs).mean()) - logs.mean()
    return _LOST_ERROR * min(divergence / _FAR_DIVERGENCE, 1) ** 2


def _rounding(log_value: float) -> float:
    return _ROUNDING * max(abs(log_value), 1)


def _unseen_share(shares: np.ndarray) -> float:
    """The c of c r^γ, fitted to what the heaviest weights hold over two decades of rank."""
    ranks = min(1000, len(shares) / 2) * np.array([0.01, 0.1, 1])
    held = np.r_[0, np.cumsum(np.sort(shares)[::-1][:1000])]
    upper, lower = np.diff(np.interp(ranks, np.arange(len(held)), held))
    if not 0 < upper < lower:
        return math.inf
    power = math.log10(lower / upper)
    return float(upper / (ranks[1] ** power - ranks[0] ** power))


def settled(estimate: Estimate, check: Estimate) -> Estimate:
    """Judge one of the thesis's estimates by a short guided run, as its own spread cannot."""
    if check.exact and check.log_value == -math.inf:
        return check
    error = math.hypot(estimate.std_error, check.std_error, _rounding(check.log_value))
    shortfall = check.log_value - estimate.log_value
    source = "the exact recursion" if check.exact else "a short guided run"
    doubt = estimate.doubt
    if shortfall > min(2.5 * error, 1 + 3 * check.std_error) and math.isfinite(shortfall):
        doubt = f"{source} puts the log {shortfall:.3g} higher"
    elif not doubt and (not check.reliable or abs(shortfall) > 2.5 * error):
        doubt = f"{source} does not confirm it"
    return Estimate(
        estimate.log_value,
        estimate.std_error if doubt else error,
        method=estimate.method,
        doubt=doubt,
    )
