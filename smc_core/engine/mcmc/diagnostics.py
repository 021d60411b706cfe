"""Whether chains can be believed. R-hat, ESS and Monte Carlo error are ArviZ's.

R-hat is rank-normalised and split, so it sees a trend that all chains share. ArviZ gives a chain
that never moved a perfect ESS, so that case is caught here first.
"""

import math
from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core.errors import InputError

MAX_R_HAT = 1.01
MIN_ESS = 400
_MIN_DRAWS = 8
_PATIENCE = 100  # draws; a shorter stay is not yet called stuck


class Summary(NamedTuple):
    mean: float
    sd: float
    mcse: float  # the Monte Carlo error of the mean
    ess: float  # in the bulk
    tail_ess: float
    r_hat: float


class Verdict(NamedTuple):
    state: Literal["converged", "not yet", "stuck", "too noisy", "wrong"]
    reason: str

    def __str__(self) -> str:
        return f"{self.state.capitalize()}: {self.reason}"


def summarise(draws: ArrayLike) -> Summary:
    """Of one quantity's draws, of shape (chains, draws). What cannot be computed is NaN."""
    from arviz_stats.base import array_stats as stats

    draws = np.asarray(draws, float)
    if draws.ndim != 2 or not np.isfinite(draws).all():
        raise InputError("Draws must be finite numbers, with one row for each chain.")
    mean, sd = (float(draws.mean()), float(draws.std())) if draws.size else (math.nan, math.nan)
    if draws.shape[1] < _MIN_DRAWS or not np.ptp(draws, axis=1).any():
        return Summary(mean, sd, math.nan, 0.0, 0.0, math.nan)
    scaled = (draws - mean) / sd  # ArviZ takes a range below 1e-15 for a constant
    halves = scaled if len(draws) > 1 else scaled[0, : scaled.size // 2 * 2].reshape(2, -1)
    with np.errstate(divide="ignore", invalid="ignore"):
        return Summary(
            mean,
            sd,
            sd * float(stats.mcse(scaled)),
            float(stats.ess(scaled)),
            float(stats.ess(scaled, method="tail", prob=(0.05, 0.95))),
            float(stats.rhat(halves)),
        )


def judge(
    draws: Mapping[str, ArrayLike], summaries: Mapping[str, Summary] | None = None
) -> Verdict:
    """What the draws alone say. Each has the shape (chains, draws)."""
    if len({np.shape(values) for values in draws.values()}) != 1:
        raise InputError("A verdict needs the draws of one quantity or more, all of one shape.")
    summaries = summaries or {name: summarise(values) for name, values in draws.items()}
    stacked = np.stack([np.asarray(values, float) for values in draws.values()], axis=2)
    n_chains, n_draws, _ = stacked.shape
    if n_draws < _MIN_DRAWS:
        return Verdict("not yet", "there are too few draws to judge.")
    for name, values in zip(draws, np.moveaxis(stacked, 2, 0), strict=True):
        frozen = np.ptp(values, axis=1) == 0
        if frozen.all() or (frozen.any() and n_draws >= _PATIENCE):
            who = "the chains" if frozen.all() else f"chain {frozen.argmax() + 1}"
            return Verdict("stuck", f"{who} never moved in {name}, over {n_draws:,} draws.")
    longest = [int(np.diff(stays(chain)).max()) for chain in stacked]
    if max(longest) >= max(_PATIENCE, n_draws / 10):
        who = f"chain {np.argmax(longest) + 1}"
        return Verdict("stuck", f"{who} stood still for {max(longest):,} of {n_draws:,} draws.")

    worst = max(summaries, key=lambda name: np.nan_to_num(summaries[name].r_hat, nan=np.inf))
    r_hat = summaries[worst].r_hat
    ess = float(np.min([(summary.ess, summary.tail_ess) for summary in summaries.values()]))
    if r_hat > 1.2 and n_chains > 1 and n_draws >= 10 * _PATIENCE:
        alone = [summarise(chain[None]).ess for chain in np.asarray(draws[worst])]
        if min(alone) > 50:
            reason = f"each chain has settled, but they disagree about {worst} (R-hat {r_hat:.2f})."
            return Verdict("stuck", f"{reason} The posterior has separate modes.")
    if not r_hat < MAX_R_HAT:
        return Verdict(
            "not yet", f"R-hat of {worst} is {r_hat:.3f}, and must be below {MAX_R_HAT}."
        )
    if not ess >= MIN_ESS:
        reason = f"the bulk or a tail has only {ess:,.0f} effective draws, and needs {MIN_ESS}."
        return Verdict("not yet", reason)
    reason = f"R-hat is at most {r_hat:.3f}, with {ess:,.0f} or more effective draws"
    return Verdict("converged", f"{reason} in the bulk and the tails.")


def stays(chain: np.ndarray) -> np.ndarray:
    """Where each stay at one value begins, and then the chain's length."""
    moved = (chain[1:] != chain[:-1]).reshape(len(chain) - 1, chain[0].size).any(axis=1)
    return np.r_[0, np.flatnonzero(moved) + 1, len(chain)]


def variances(draws: np.ndarray) -> tuple[float, float]:
    """Gelman and Rubin's W, within chains, and V, pooled. Their PSRF is √(V / W)."""
    within = float(draws.var(axis=1, ddof=1).mean())
    between = float(draws.mean(axis=1).var(ddof=1)) if len(draws) > 1 else 0.0
    return within, within * (1 - 1 / draws.shape[1]) + between


def autocorrelation(draws: np.ndarray) -> np.ndarray:
    """At every lag, averaged over the chains. One that never moved counts as 1."""
    from arviz_stats.base import array_stats as stats

    frozen = np.ptp(draws, axis=1, keepdims=True) == 0
    return np.where(frozen, 1.0, stats.autocorr(draws)).mean(axis=0)
