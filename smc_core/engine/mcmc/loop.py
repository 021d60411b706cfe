"""The one pseudo-marginal loop.

A candidate θ′ is accepted with chance min(1, Ẑ(θ′) p(θ′) q(θ | θ′) / Ẑ(θ) p(θ) q(θ′ | θ)), where
Ẑ(θ) is the estimate that was made when θ was accepted. This is Metropolis-Hastings on θ and the
estimator's random numbers together. If Ẑ is unbiased, θ has the exact posterior at any N.
"""

import math
from enum import Enum, auto
from typing import Any

import numpy as np

from smc_core.engine.mcmc.proposal import Proposal
from smc_core.engine.mcmc.samplers import PseudoMarginal
from smc_core.engine.progress import checkpoint
from smc_core.errors import InputError

_START_CANDIDATES = 8
_START_TRIES = 400


class Phase(Enum):
    SEARCH = auto()
    FIT = auto()
    SAMPLE = auto()


class Chain:
    """One chain's state and record. It starts from the best of a few draws from the prior."""

    def __init__(self, sampler: PseudoMarginal, rng: np.random.Generator, keep_paths: bool) -> None:
        self.rng, self.length = rng, 0
        dimension, starts = len(sampler.target.priors), []
        for _ in range(_START_TRIES):
            checkpoint()
            point = rng.standard_normal(dimension)
            held = sampler.start(sampler.target.values_at(point), rng)
            if held.log_likelihood > -math.inf:
                starts.append((point, held))
            if len(starts) == (_START_CANDIDATES if dimension else 1):
                break
        if not starts:
            raise InputError(
                f"The likelihood was zero at all of {_START_TRIES} draws from the prior. Either "
                "the fixed parameters cannot give these data, or every particle died each time."
            )
        self.point, self.held = max(starts, key=lambda start: start[1].log_likelihood)
        self.proposal = Proposal(dimension)
        path = self.held.path if keep_paths else np.empty(0)
        columns: list[Any] = [("scores", float, (dimension,)), ("values", float, (dimension,))]
        columns += [("log_likelihood", float, ()), ("accepted", float, ())]
        self.record = np.empty(0, [*columns, ("path", path.dtype, path.shape)])
        self.renewals: Any = 0  # of each step's state by conditional SMC

    def reserve(self, length: int) -> None:
        if length > len(self.record):
            grown = np.empty(max(length, len(self.record) * 3 // 2), self.record.dtype)
            grown[: self.length] = self.record[: self.length]
            self.record = grown


def pseudo_marginal_loop(sampler: PseudoMarginal, chain: Chain, last: int, phase: Phase) -> None:
    """Run a chain until it has `last` iterations."""
    chain.reserve(last)
    target, proposal, rng = sampler.target, chain.proposal, chain.rng
    point, held, values = chain.point, chain.held, target.values_at(chain.point)
    keep_paths = chain.record["path"].shape[1] > 0
    while chain.length < last:
        checkpoint()
        held = sampler.refresh(values, held, rng, phase is Phase.SEARCH)
        if phase is Phase.SAMPLE:
            chain.renewals += held.renewed
        n_accepted = 0
        for _ in range(sampler.n_moves):
            candidate, log_ratio = proposal.draw(point, rng)
            proposed = target.values_at(candidate)
            offer = sampler.weigh(proposed, held, rng)
            log_ratio += offer.log_likelihood - held.log_likelihood
            log_ratio += 0.5 * (point.dot(point) - candidate.dot(candidate))
            chance = math.exp(min(log_ratio, 0.0))
            if phase is Phase.SEARCH and values:
                proposal.stretch(chance)
            elif phase is Phase.FIT:
                proposal.score(candidate - point, chance)
            if rng.random() < chance:
                point, values, held = candidate, proposed, offer
                n_accepted += 1
        chain.record[chain.length] = (
            point,
            tuple(values.values()),
            held.log_likelihood,
            n_accepted / sampler.n_moves,
            held.path if keep_paths else (),
        )
        chain.point, chain.held, chain.length = point, held, chain.length + 1
