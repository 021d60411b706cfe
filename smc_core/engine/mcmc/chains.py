"""Several chains side by side, which share one warm-up and can be paused and extended.

Warm-up has four windows. In the first two each chain searches for the posterior from its own draw
of the prior, for longer if any of them is still climbing. In the last two the chains run properly,
and the proposal is fitted to them all. The estimator and N are tuned between windows. After that
nothing changes, so the draws are exact.
"""

import math
import warnings
from collections.abc import Iterator
from dataclasses import replace
from inspect import signature
from numbers import Real
from time import perf_counter
from typing import Any, Self

import numpy as np

from smc_core import limits
from smc_core.engine.mcmc.loop import Chain, Phase, pseudo_marginal_loop
from smc_core.engine.mcmc.posterior import Posterior
from smc_core.engine.mcmc.proposal import fit_proposals
from smc_core.engine.mcmc.samplers import SAMPLERS
from smc_core.engine.mcmc.target import Target, Values
from smc_core.engine.mcmc.tuner import MOST_WORK, Noise, measure_noise, tune_particles
from smc_core.engine.repeats import Seed, child_seed, generator, parallel_map
from smc_core.engine.run import require_count
from smc_core.errors import InputError

PROPOSALS = ("mixed", "walk")
_WINDOWS = (0.2, 0.4, 0.65, 1.0)  # where each ends, as a share of warm-up
_MIN_WARM_UP = 40
_SPARE_SEARCHES = 4
_GIBBS_PARTICLES = 30
_WORTH_THREADS = 180  # below this much work, threads only queue for the interpreter
_BUDGET = 1e8  # of work, for the draws of a run that is left to stop by itself


class ConvergenceWarning(UserWarning):
    """The draws that were returned cannot be trusted as a posterior."""


class Chains:
    """The seed fixes every number, however the iterations are chunked.

    `sampler` is "pmmh", "gibbs", or "re-estimate", which is wrong. Without `n_particles` the tuner
    chooses. `proposal="walk"` makes no independent leaps, and `step` multiplies the length of the
    tuned walk. `paths` keeps the hidden path of every draw.
    """

    def __init__(
        self,
        target: Target,
        *,
        n_particles: int | None = None,
        n_chains: int = 4,
        warm_up: int | None = None,
        seed: Seed = 0,
        sampler: str = "pmmh",
        proposal: str = "mixed",
        step: float = 1.0,
        ancestor_sampling: bool = True,
        paths: bool = False,
    ) -> None:
        paths = paths or not target.priors
        _check(target, sampler, proposal, step, paths)
        n_chains = require_count(n_chains, "chains", limits.MAX_CHAINS)
        self._gibbs = sampler == "gibbs"
        self._spare_searches = _SPARE_SEARCHES if warm_up is None and not self._gibbs else 0
        if warm_up is None:
            warm_up = (100 + 100 * len(target.priors)) * (2 if self._gibbs else 1)
        warm_up = require_count(warm_up, "warm-up iterations", limits.MAX_ITERATIONS)
        if warm_up < _MIN_WARM_UP:
            raise InputError(f"Warm-up needs at least {_MIN_WARM_UP} iterations, not {warm_up}.")
        self.method, self._seed, self._step, self._paths = sampler, seed, step, paths
        self._leaps = proposal == "mixed"
        self._noisy = not (target.exact or self._gibbs)
        self._tuned = self._noisy and n_particles is None
        if n_particles is None:
            n_particles = (
                _GIBBS_PARTICLES if self._gibbs else int(np.clip(target.affordable(500), 8, 100))
            )
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
        self._sampler = SAMPLERS[sampler](
            target, 1 if target.exact else n_particles, paths, ancestor_sampling
        )
        self._chains = parallel_map(
            lambda k: Chain(self._sampler, generator(child_seed(seed, 0, k)), paths),
            range(n_chains),
        )
        self._ends = [round(share * warm_up) for share in _WINDOWS]
        self._window, self._seconds = 0, 0.0
        self.centre: Values = {}  # of the posterior, as warm-up last saw it
        self.ladder: list[Noise] = []  # what the tuner last measured
        self.noise: Noise | None = None

    @property
    def target(self) -> Target:
        return self._sampler.target

    @property
    def n_particles(self) -> int:
        return self._sampler.n_particles

    @property
    def warm_up(self) -> int:
        """Its length in iterations, which may still grow while the chains are `warming`."""
        return self._ends[-1]

    @property
    def warming(self) -> bool:
        return self._window < len(self._ends)

    @property
    def length(self) -> int:
        """The iterations that every chain has made, counting warm-up."""
        return min(chain.length for chain in self._chains)

    @property
    def work(self) -> float:
        """Roughly the microseconds that one iteration of all the chains costs."""
        more_moves = (self._sampler.n_moves - 1) * self.target.overhead
        return len(self._chains) * (self.target.cost(self.n_particles) + more_moves)

    @property
    def budget(self) -> int:
        """The most draws that a chain makes unless it is asked for more."""
        return int(np.clip(_BUDGET / self.work, 500, 50_000))

    def checks(self) -> Iterator[int]:
        """The numbers of draws at which a run that is left to stop by itself is judged."""
        n_draws = min(self.budget // 4, 1000)
        while n_draws < self.budget:
            yield n_draws
            n_draws += n_draws // 2
        yield self.budget

    @property
    def paths(self) -> np.ndarray:
        """(chains, steps, ...): the hidden path that each chain holds now."""
        return np.array([chain.held.path for chain in self._chains])

    def history(self, column: str) -> np.ndarray:
        """(chains, length, ...): "values", "log_likelihood" or "accepted", counting warm-up."""
        length = self.length
        return np.array([chain.record[column][:length] for chain in self._chains])

    def advance(self, n_iterations: int) -> Self:
        """Take every chain this many iterations further."""
        last = self.length + require_count(n_iterations, "iterations", limits.MAX_ITERATIONS)
        limits.require_at_most(last, limits.MAX_ITERATIONS, "iterations")
        each = len(self._chains) * self._chains[0].record.itemsize
        limits.require_memory(2.5 * last * each, f"{last:,} iterations")
        self._warm_until(last)
        if not self.warming:
            started = perf_counter()
            self._run(last, Phase.SAMPLE)
            self._seconds += perf_counter() - started
        return self

    def warm(self) -> Self:
        """Finish warm-up."""
        self._warm_until(math.inf)
        return self

    def _warm_until(self, last: float) -> None:
        while self.warming:
            end = self._ends[self._window]
            searching = self._window < 2 or self._gibbs
            self._run(int(min(end, last)), Phase.SEARCH if searching else Phase.FIT)
            if last < end:
                return
            recent, logs = (self.history(of)[:, end // 2 :] for of in ("scores", "log_likelihood"))
            if (
                self._window == 1
                and self._spare_searches
                and _still_climbing(logs, recent.shape[2])
            ):
                self._spare_searches -= 1
                self._ends[1:] = [later + end for later in self._ends[1:]]
            else:
                self._adapt(recent)
                self._window += 1

    def _run(self, last: int, phase: Phase) -> None:
        def run(group: list[Chain]) -> None:
            for chain in group:
                pseudo_marginal_loop(self._sampler, chain, last, phase)

        threaded = self.target.cost(self.n_particles) >= _WORTH_THREADS
        parallel_map(run, [[chain] for chain in self._chains] if threaded else [self._chains])

    def _adapt(self, recent: np.ndarray) -> None:
        window, sampler, target = self._window, self._sampler, self.target
        proposals, seed = [chain.proposal for chain in self._chains], child_seed(self._seed, 1)
        self.centre = target.values_at(_medoid(np.concatenate(recent)))
        if window and target.priors and not self._gibbs:
            fit_proposals(proposals, recent, self._leaps)
        if window == 1 and target.refocus:
            sampler.target = replace(target, log_likelihood=target.refocus(self.centre))
        if window < 3 and self._tuned:
            # The first centre may be far out, where no N would do.
            work = MOST_WORK if window else MOST_WORK / 16
            self.ladder = tune_particles(self.target, self.centre, child_seed(seed, window), work)
            sampler.n_particles = self.ladder[-1].n_particles
        if window in (1, 2) and self._noisy:
            for chain in self._chains:
                values = target.values_at(chain.point)
                chain.held = sampler.refresh(values, chain.held, chain.rng, search=True)
        if window == 3:
            for proposal in proposals:
                proposal.root = self._step * proposal.root
            if self._noisy:
                self.noise = measure_noise(target, self.centre, self.n_particles, seed)

    def posterior(self) -> Posterior:
        kept, names = np.s_[:, self.warm_up :], list(self.target.priors)
        values, accepted = self.history("values"), self.history("accepted")[kept]
        renewal = None
        if self._gibbs and accepted.size:
            renewal = np.sum([chain.renewals for chain in self._chains], axis=0) / accepted.size
        return Posterior(
            self,
            {name: values[kept][..., k] for k, name in enumerate(names)},
            {name: values[:, : self.warm_up, k] for k, name in enumerate(names)},
            self.history("log_likelihood")[kept],
            accepted,
            self.history("path")[kept] if self._paths else None,
            renewal,
            self.n_particles,
            self.noise,
            self._seconds,
        )


def sample_posterior(target: Target, *, n_draws: int | None = None, **options: Any) -> Posterior:
    """Warm up, and make `n_draws` in each chain. The options are those of `Chains`.

    Without `n_draws` the chains run until they converge, or until their budget is spent. Draws that
    cannot be trusted come with a `ConvergenceWarning`.
    """
    known = list(signature(Chains).parameters)[1:]
    if unknown := sorted(set(options) - set(known)):
        raise InputError(f"Chains have no option {unknown[0]!r}; use n_draws, {', '.join(known)}.")
    if n_draws is not None:
        n_draws = require_count(n_draws, "draws", limits.MAX_ITERATIONS)
    chains = Chains(target, **options).warm()
    for check in [n_draws] if n_draws else chains.checks():
        posterior = chains.advance(chains.warm_up + check - chains.length).posterior()
        if is_settled(posterior):
            break
    if not posterior.reliable:
        warnings.warn(str(posterior.verdict), ConvergenceWarning, stacklevel=3)
    return posterior


def is_settled(posterior: Posterior) -> bool:
    """Whether to stop: converged, out of budget, or too noisy for more draws to help."""
    final = posterior.noisy or posterior.verdict.state in ("converged", "wrong")
    return final or posterior.n_draws >= posterior.chains.budget


def _still_climbing(log_likelihoods: np.ndarray, dimension: int) -> bool:
    """Whether some chain, early or late, is lower than chance and the estimator's noise explain."""
    levels = [half.mean(axis=1) for half in np.array_split(log_likelihoods, 2, axis=1)]
    return bool(np.ptp(levels) > 2 + dimension + 2 * np.median(np.abs(np.diff(log_likelihoods))))


def _medoid(points: np.ndarray) -> np.ndarray:
    """A central point that a chain has visited, which a mean between two modes would not be."""
    offsets = (points - np.median(points, axis=0)) / (points.std(axis=0) + 1e-12)
    return points[(offsets**2).sum(axis=1).argmin()]


def _check(target: Target, sampler: str, proposal: str, step: float, paths: bool) -> None:
    if sampler not in SAMPLERS:
        raise InputError(f"Unknown sampler {sampler!r}; use {', '.join(SAMPLERS)}.")
    if proposal not in PROPOSALS:
        raise InputError(f"Unknown proposal {proposal!r}; use {' or '.join(PROPOSALS)}.")
    if not (isinstance(step, Real) and 0 < float(step) <= 1e6):
        raise InputError(f"The step must be above zero and at most a million, not {step!r}.")
    if target.model is None and not target.priors:
        raise InputError("Every parameter is fixed, so there is nothing to infer.")
    if target.model is None and (paths or sampler == "gibbs"):
        raise InputError(
            "Hidden paths need the bootstrap filter of a state-space model whose transitions have "
            "a density: the local level, stochastic volatility or a finite HMM."
        )
