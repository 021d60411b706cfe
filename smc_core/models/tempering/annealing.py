"""Single chains: simulated annealing and plain MCMC, and their race against SMC at equal cost.

A chain is a particle that is never resampled, so several independent chains make one run. Under
a rising schedule a chain's weight is an unbiased estimate of Z, as in annealed importance
sampling. Carried on past β = 1, the chain settles on a mode and annealing becomes an optimiser.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.repeats import Seed, child_seed, repeat
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.tempering.sampler import Sampler, require_work
from smc_core.models.tempering.stages import StagedRun, stages_at
from smc_core.models.tempering.target import score

_RECORDS = 500  # states kept along a chain, and temperatures that it passes through


@dataclass(frozen=True)
class Annealed:
    """What `anneal` saw, at each of its recorded steps."""

    betas: np.ndarray  # (steps,)
    states: np.ndarray  # (steps, chains, ...)
    scores: np.ndarray  # (steps, chains), the log-likelihoods

    @property
    def best_scores(self) -> np.ndarray:
        """(steps, chains): each chain's best so far."""
        return np.maximum.accumulate(self.scores)

    def best_state(self, n_steps: int | None = None) -> np.ndarray:
        """The best state of any chain, in the first `n_steps` or in all."""
        scores = self.scores[:n_steps]
        return self.states[np.unravel_index(scores.argmax(), scores.shape)]


class Laps(NamedTuple):
    """One entrant's independent attempts in a race."""

    log_evidences: np.ndarray  # (repeats,), NaN for MCMC, which has no estimate of Z
    masses: np.ndarray  # (repeats, modes)
    n_moves: float  # in one attempt
    n_particles: int = 1


def anneal(
    sampler: Sampler,
    n_moves: int = 10_000,
    *,
    final_beta: float = 10.0,
    n_chains: int = 1,
    seed: Seed = 0,
) -> Annealed:
    """Simulated annealing as an optimiser, with `n_moves` for each chain.

    The first half follows the sampler's schedule, and the second goes on to `final_beta` in equal
    ratios. Whatever the sampler would adapt is frozen from a pilot.
    """
    if not 1 <= final_beta <= 1e6:
        raise InputError(f"The final β must lie between 1 and 1e6, not {final_beta}.")
    half, sampler = _half_of_records(n_moves), _settled_for_chains(sampler, 256, seed)
    betas = np.r_[_stretched(sampler, half), np.geomspace(1, final_beta, half + 1)[1:]]
    states = _run_chains(sampler, betas, n_moves, n_chains, child_seed(seed, 1)).paths()
    scores = score(sampler.target, states.reshape(-1, states.shape[-1]))
    return Annealed(betas[:-1], states, scores.reshape(states.shape[:2]))


def race_sampler(sampler: Sampler, n_moves: int, repeats: int, seed: Seed = 0) -> Laps:
    """SMC runs with as many particles as `n_moves` in all will pay for."""
    target, n_moves = _with_modes(sampler), require_count(n_moves, "moves", limits.MAX_MOVES)
    repeats = require_count(repeats, "repeats", limits.MAX_PARTICLES)
    sampler = sampler.settled(1000, child_seed(seed, 0))
    each = sampler.schedule.n_stages * max(sampler.moves, 1)
    n_particles = max(1, round(n_moves / each))

    def lap(seed: Seed) -> np.ndarray:
        run = sampler.run(n_particles, seed)
        return np.r_[run.log_evidence, run.weights @ target.memberships(run.particles)]

    rows = np.array(repeat(lap, repeats, child_seed(seed, 1)))
    return Laps(rows[:, 0], rows[:, 1:], n_particles * each, n_particles)


def race_chain(
    sampler: Sampler, n_moves: int, repeats: int, seed: Seed = 0, *, annealed: bool
) -> Laps:
    """Single chains that spend half of `n_moves` on warming up, and half on sampling at β = 1.

    An `annealed` chain warms up along the sampler's schedule, and any other at β = 1.
    """
    target, half = _with_modes(sampler), _half_of_records(n_moves)
    sampler = _settled_for_chains(sampler, 1000, seed)
    warm_up = _stretched(sampler, half) if annealed else np.ones(half + 1)
    run = _run_chains(sampler, np.r_[warm_up, np.ones(half)], n_moves, repeats, child_seed(seed, 1))
    log_evidences = run.log_weights + np.log(repeats) + run.log_evidence
    masses = target.memberships(run.paths()[half:]).mean(axis=0)
    spent = run.model.n_moves * (run.step - 1)
    return Laps(log_evidences if annealed else np.full(repeats, np.nan), masses, spent)


def _with_modes(sampler: Sampler) -> Any:
    if not hasattr(sampler.target, "memberships"):
        raise InputError("A race needs a target with a `memberships` method, to judge its modes.")
    return sampler.target


def _half_of_records(n_moves: int) -> int:
    return max(1, min(require_count(n_moves, "moves", limits.MAX_MOVES), _RECORDS) // 2)


def _stretched(sampler: Sampler, n_stages: int) -> np.ndarray:
    betas = sampler.schedule.betas
    return np.interp(np.linspace(0, 1, n_stages + 1), np.linspace(0, 1, len(betas)), betas)


def _settled_for_chains(sampler: Sampler, n_particles: int, seed: Seed) -> Sampler:
    """Chains always move, so the pilot must too, or they would tune their own scale."""
    moving = replace(sampler, n_moves=sampler.n_moves or None)
    return moving.settled(n_particles, child_seed(seed, 0))


def _run_chains(
    sampler: Sampler, betas: np.ndarray, n_moves: int, n_chains: int, seed: Seed
) -> StagedRun:
    n_stages = len(betas) - 1
    sampler = replace(sampler, n_moves=max(1, round(n_moves / n_stages)), waste_free=False)
    require_work(sampler.work(require_count(n_chains, "chains", limits.MAX_PARTICLES), n_stages))
    model = sampler.model(stages_at(betas))
    run = StagedRun(model, n_chains, seed=seed, threshold=0, ancestry=True).advance()
    if run.died_at:
        raise InputError("Every chain started where the likelihood is zero. Use more chains.")
    return run
