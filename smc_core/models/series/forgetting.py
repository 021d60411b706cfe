"""Why a filter's error stays level: it forgets. Exact measures of that, for a finite HMM.

Given all the observations, the hidden state is a Markov chain with steps

    Qₖ(u, v) = P(u, v) gₖ₊₁(v) βₖ₊₁(v) / βₖ(u),

where g is the observation density and β the backward function. Γ(t) is the largest total-variation
distance between two rows of Qₖ ⋯ Qₖ₊ₜ₋₁, over k. ρ(t) is the largest |Q(A ∩ B) − Q(A) Q(B)| over
events t steps apart, and ρ(t) ≤ Γ(t). If every entry of P lies in [a, b], Γ(t) ≤ (1 − a/b)ᵗ.
When Γ(t) → 0 each step's sampling error fades, so a particle filter's errors do not add up.
"""

from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, repeat
from smc_core.engine.run import Run, require_count
from smc_core.errors import InputError
from smc_core.models.series.filtering import as_series
from smc_core.models.series.hidden_markov import FiniteHMM, forward


class Mixing(NamedTuple):
    """Entry t − 1 is for t steps apart."""

    gamma: np.ndarray
    rho: np.ndarray
    bound: np.ndarray


class LongRun(NamedTuple):
    """Particle filters against the exact one. One whose particles have all died has error 1."""

    errors: np.ndarray  # (repeats, T): total-variation distance from the exact filter
    log_ratios: np.ndarray  # (repeats, T): log Ẑ − log Z so far


def filters_from_each_state(model: FiniteHMM, y: ArrayLike) -> np.ndarray:
    """(states, T, states): the exact filter, if the state before the first observation was known.

    It is NaN from the step at which the observations rule that start out.
    """
    chain, filters = model.given(as_series(y), False), []
    for row in chain.log_moves[:-1]:
        started = chain._replace(log_moves=np.vstack([chain.log_moves[:-1], row]))
        log_densities, probabilities = forward(started)
        filters.append(np.where(log_densities[:, None] > -np.inf, probabilities, np.nan))
    return np.array(filters)


def mixing(model: FiniteHMM, y: ArrayLike, n_lags: int = 30) -> Mixing:
    """Γ(t), ρ(t) and their bound for t = 1 … n_lags, or as far as the series allows.

    A state from which the later observations are impossible has no row, and does not count.
    """
    series, count = as_series(y), len(model.start)
    n_lags = min(require_count(n_lags, "lags", limits.MAX_OBSERVATIONS), len(series) - 1)
    limits.require_at_most(count, limits.MAX_FORGETTING_STATES, "states")
    limits.require_memory(8 * len(series) * count * (2**count + 3 * count**2), "This series")
    steps, marginals = _conditioned_chain(model, series)
    defined = steps.sum(axis=2) > 0
    first, second = np.array([(0, 0), *combinations(range(count), 2)]).T
    # An event and its complement depend on the future alike, so leave state 0 out of every event.
    events = np.array(list(product([0.0], *[(0.0, 1.0)] * (count - 1))))
    gamma, rho = np.empty(n_lags), np.empty(n_lags)
    # Rows are kept as differences from their mean, which stay accurate far below 1e-16.
    rows = np.eye(count) - marginals[:-1, None, :]
    for lag in range(n_lags):
        checkpoint("Multiplying the conditioned chain's steps", lag / n_lags)
        starts = len(steps) - lag
        rows = rows[:starts] @ steps[lag:]
        rows -= rows.sum(axis=2, keepdims=True) * marginals[lag + 1 :, None, :]
        distances = abs(rows[:, first] - rows[:, second]).sum(axis=2) / 2
        gamma[lag] = (distances * (defined[:starts, first] & defined[:starts, second])).max()
        covariances = marginals[:starts, :, None] * rows
        covariances -= marginals[:starts, :, None] * covariances.sum(axis=1, keepdims=True)
        rho[lag] = abs(events @ covariances).sum(axis=2).max() / 2
    rate = 1 - model.transition.min() / model.transition.max()
    return Mixing(gamma, rho, rate ** np.arange(1, n_lags + 1))


def long_run(
    model: FiniteHMM,
    y: ArrayLike,
    *,
    n_particles: int = 100,
    repeats: int | range = 100,
    seed: Seed = 0,
    **options: Any,
) -> LongRun:
    """Repeat the bootstrap filter. Options are those of `Run`: `threshold=0` never resamples."""
    chain = model.given(as_series(y), False)
    log_densities, exact = _possible(*forward(chain))
    size = len(repeats) if isinstance(repeats, range) else repeats
    size = require_count(size, "repeats", limits.MAX_COLLAPSE_REPEATS)
    limits.require_memory(32 * size * len(exact), f"{size:,} repeats of {len(exact):,} steps")
    log_evidences = log_densities.cumsum()

    def task(seed: np.random.SeedSequence) -> np.ndarray:
        run = Run(chain, n_particles, seed=seed, **options).advance()
        alive = run.step - bool(run.died_at)
        rows = np.array([[1.0], [-np.inf]]).repeat(len(exact), axis=1)
        rows[0, :alive] = abs(run.summaries[:alive, 1:] - exact[:alive]).sum(axis=1) / 2
        rows[1, :alive] = run.log_evidences[:alive] - log_evidences[:alive]
        return rows

    numbers = repeats if isinstance(repeats, range) else size
    return LongRun(*np.stack(repeat(task, numbers, seed), axis=1))


def single_particle_error(model: FiniteHMM, y: ArrayLike) -> np.ndarray:
    """(T,): the exact mean error of one particle, which follows the chain blind to the data."""
    series = as_series(y)
    exact = _possible(*forward(model.given(series, False)))[1]
    blind = forward(model.given(np.full(len(series), np.nan), False))[1]
    return 1 - (exact * blind).sum(axis=1)


def _conditioned_chain(model: FiniteHMM, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Q as (T − 1, states, states), with zeros for an undefined row, and its (T, states) laws."""
    chain = model.given(y, False)
    _possible(*forward(chain))
    # Step 0 leaves the extra last row of the moves, which is the start.
    steps, log_backward = np.empty((len(y), *chain.log_moves.shape)), np.zeros(len(model.start))
    for k in reversed(range(len(y))):
        terms = chain.log_moves + (chain.log_emissions[k] + log_backward)
        totals = np.logaddexp.reduce(terms, axis=1)
        steps[k] = np.exp(terms - np.where(totals > -np.inf, totals, 0)[:, None])
        log_backward = totals[:-1] - totals.max()
    marginals = [steps[0, -1]]
    for step in steps[1:, :-1]:
        marginals.append(marginals[-1] @ step)
    return steps[1:, :-1], np.array(marginals)


def _possible(log_densities: np.ndarray, filters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    if (impossible := ~(log_densities > -np.inf)).any():
        raise InputError(f"Observation {impossible.argmax() + 1} is impossible under this model.")
    return log_densities, filters
