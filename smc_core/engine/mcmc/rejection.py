"""Independent draws of one parameter by rejection sampling: a check that uses no chain.

The envelope is a staircase over the prior's normal score. Each stair stands a margin above the
exact density at its two ends. That is a guess, so it is verified at every proposal. If the density
ever rises above it, all the draws so far are thrown away, the envelope is raised, and the work
starts again. Scores past ±8, which hold 10⁻¹⁵ of the prior, are left out unless the mass is there.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.mcmc.grid import FIRST_REACH, grid_posterior
from smc_core.engine.mcmc.target import Target
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.run import require_count
from smc_core.errors import InputError

_MARGIN = 0.1  # in log density
_MOST_RESTARTS = 50
_LEAST_ACCEPTANCE = 0.002


class Rejection(NamedTuple):
    draws: np.ndarray
    acceptance: float
    tightest: float  # the largest density / envelope at any proposal; at most 1
    restarts: int


def rejection_sample(target: Target, n_draws: int = 1000, *, seed: Seed = 0) -> Rejection:
    if not target.exact or len(target.priors) != 1:
        raise InputError("Rejection sampling needs an exact likelihood and one free parameter.")
    n_draws, rng = require_count(n_draws, "draws", limits.MAX_ITERATIONS), generator(seed)
    (prior,), grid = target.priors.values(), grid_posterior(target)
    known = dict(zip(grid.scores[0], grid.log_density, strict=True))
    for score in np.linspace(-FIRST_REACH, FIRST_REACH, 33):
        known[score] = target.log_posterior(np.array([score]))

    for restarts in range(_MOST_RESTARTS):
        edges, logs = np.array(sorted(known.items())).T
        stairs = np.maximum(logs[:-1], logs[1:]) + _MARGIN
        cumulative = np.cumsum(np.exp(stairs - stairs.max()) * np.diff(edges))
        draws: list[float] = []
        tightest = 0.0
        for n_tried in range(1, int((n_draws + 10) / _LEAST_ACCEPTANCE)):
            checkpoint("Sampling by rejection", len(draws) / n_draws)
            stair = cumulative.searchsorted(rng.random() * cumulative[-1], "right")
            score = rng.uniform(edges[stair], edges[stair + 1])
            log_density = target.log_posterior(np.array([score]))
            if log_density > stairs[stair]:
                known[score] = log_density
                break
            ratio = math.exp(log_density - stairs[stair])
            tightest = max(tightest, ratio)
            if rng.random() < ratio:
                draws.append(prior.at(score))
            if len(draws) == n_draws:
                return Rejection(np.array(draws), n_draws / n_tried, tightest, restarts)
        else:
            break
    raise InputError("No envelope fits this likelihood. Is it exact, and smooth in the parameter?")
