"""The noise of resampling: the variance of each particle's offspring, whose mean is m = M W.

Offspring is M times the weight of a particle's children, which is their number except in thinning.

    multinomial   M W (1 − W)
    residual      R r (1 − r), for R leftover draws with chances r
    stratified    Σ p (1 − p), over the shares p of each stratum that the particle covers
    systematic    f (1 − f), where f is the fractional part of m
    thinning      M² W (τ − W) below the cutoff τ, and 0 above it

No unbiased method with at most M children has a smaller total than thinning (Fearnhead and
Clifford).
"""

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.compiling import kernel
from smc_core.engine.dpf_loop import thin
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.resampling import resample, split_residual
from smc_core.engine.run import require_count
from smc_core.limits import MAX_MOVES
from smc_core.models.offspring.brood import THINNING, checked


def exact_variances(weights: ArrayLike, method: str, n_children: int) -> np.ndarray:
    shares, _, count = checked(weights, method, n_children)
    means = count * shares
    if method == "multinomial":
        return means * (1 - shares)
    if method == "residual":
        copies, chances = split_residual(shares, count)
        return (count - copies.sum()) * chances * (1 - chances)
    if method == "systematic":
        return _coin(means % 1)
    if method == "stratified":
        ends = means.cumsum()
        first = np.minimum(means, np.ceil(ends - means) - (ends - means))
        return _coin(first) + _coin((means - first) % 1)
    return means * (count * thin(shares, count, 0.5)[1] - means).clip(0)


def _coin(chance: np.ndarray) -> np.ndarray:
    return chance * (1 - chance)


def measured_variances(
    weights: ArrayLike,
    method: str,
    n_children: int,
    rounds: int,
    seed: Seed | np.random.Generator = 0,
) -> np.ndarray:
    """The mean squared gap between each particle's offspring and M W, over independent rounds."""
    shares, scheme, count = checked(weights, method, n_children)
    rounds = require_count(rounds, "rounds", MAX_MOVES // (count + len(shares)))
    return _squared_gaps(scheme, shares, count, rounds, generator(seed)) / rounds


@kernel
def _squared_gaps(
    scheme: int, weights: np.ndarray, count: int, rounds: int, rng: np.random.Generator
) -> np.ndarray:
    totals, offspring = np.zeros(len(weights)), np.empty(len(weights))
    parents = np.empty(count, np.int32)
    for _ in range(rounds):
        offspring.fill(0.0)
        if scheme == THINNING:
            kept, cutoff = thin(weights, count, rng.random())
            for i in kept:
                offspring[i] = count * max(weights[i], cutoff)
        else:
            resample(scheme, weights, parents, rng)
            for i in parents:
                offspring[i] += 1
        for i in range(len(weights)):
            totals[i] += (offspring[i] - count * weights[i]) ** 2
    return totals
