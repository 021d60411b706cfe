"""Finite hidden Markov models, with categorical or Poisson observations.

The forward algorithm is exact: αₜ(v) ∝ g(yₜ | v) Σᵤ αₜ₋₁(u) P(u, v). The merging DPF is the same
recursion as soon as it has one particle for each state.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.compiling import kernel
from smc_core.engine.model import set_child
from smc_core.engine.repeats import Seed, generator
from smc_core.engine.vector_math import noise_key, uniform_at
from smc_core.engine.weights import normalise
from smc_core.errors import InputError
from smc_core.models.series.state_space import ExactFilter


@dataclass(frozen=True, eq=False)
class FiniteHMM:
    """The hidden chain. A subclass says how its states are observed."""

    start: np.ndarray  # (states,)
    transition: np.ndarray  # (states, states), from row to column
    methods: ClassVar[tuple[str, ...]] = ("bootstrap", "optimal", "sis", "dpf")

    def __init__(self, start: ArrayLike, transition: ArrayLike) -> None:
        object.__setattr__(self, "start", _probabilities([start], "start", 1)[0])
        count = len(self.start)
        object.__setattr__(self, "transition", _probabilities(transition, "transition", count))
        if self.transition.shape != (count, count):
            raise InputError(f"transition must be {count} × {count}, as start has {count} states.")

    @property
    def levels(self) -> np.ndarray:
        """The mean observation in each state."""
        raise NotImplementedError

    def log_emissions(self, y: np.ndarray) -> np.ndarray:
        """(observations, states): log g(y | state), for whole numbers y ≥ 0."""
        raise NotImplementedError

    def emit(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        raise NotImplementedError

    def simulate(self, n_steps: int, seed: Seed = 0) -> tuple[np.ndarray, np.ndarray]:
        rng = generator(seed)
        edges = np.vstack([self.transition, self.start]).cumsum(axis=1)
        states, state = np.empty(n_steps, int), -1
        for step, uniform in enumerate(rng.random(n_steps)):
            states[step] = state = edges[state].searchsorted(uniform * edges[state, -1], "right")
        return states, self.emit(states, rng).astype(float)

    def given(self, y: np.ndarray, optimal: bool) -> "ChainParticles":
        seen = ~np.isnan(y)
        _refuse_first(seen & ((y < 0) | (y != np.floor(y))), y, "whole numbers, zero or more")
        log_emissions = np.zeros((len(y), len(self.start)))
        with np.errstate(divide="ignore"):
            log_emissions[seen] = self.log_emissions(y[seen])
            log_moves = np.log(np.vstack([self.transition, self.start]))
        return ChainParticles(log_emissions, log_moves, self.levels, optimal)

    def exact(self, y: np.ndarray, watch: Collection[int] = ()) -> ExactFilter:
        log_densities, probabilities = forward(self.given(y, False))
        means = probabilities @ self.levels
        variances = (probabilities * (self.levels - means[:, None]) ** 2).sum(axis=1)
        return ExactFilter(log_densities.cumsum(), means, np.sqrt(variances), probabilities)


@dataclass(frozen=True, eq=False)
class CategoricalHMM(FiniteHMM):
    """State u emits the symbol k = 0, 1, … with chance emission[u, k]."""

    emission: np.ndarray

    def __init__(self, start: ArrayLike, transition: ArrayLike, emission: ArrayLike) -> None:
        super().__init__(start, transition)
        object.__setattr__(self, "emission", _probabilities(emission, "emission", len(self.start)))

    @property
    def levels(self) -> np.ndarray:
        return self.emission @ np.arange(self.emission.shape[1])

    def given(self, y: np.ndarray, optimal: bool) -> "ChainParticles":
        last = self.emission.shape[1] - 1
        _refuse_first(y > last, y, f"the symbols 0 to {last}")
        return super().given(y, optimal)

    def log_emissions(self, y: np.ndarray) -> np.ndarray:
        return np.log(self.emission.T)[y.astype(int)]

    def emit(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.multinomial(1, self.emission[states]).argmax(axis=1)


@dataclass(frozen=True, eq=False)
class PoissonHMM(FiniteHMM):
    """State u emits a Poisson count with mean rates[u]."""

    rates: np.ndarray

    def __init__(self, start: ArrayLike, transition: ArrayLike, rates: ArrayLike) -> None:
        super().__init__(start, transition)
        object.__setattr__(self, "rates", _table([rates], "rates", 1)[0])
        if len(self.rates) != len(self.start):
            raise InputError(f"rates must have one entry for each of {len(self.start)} states.")

    @property
    def levels(self) -> np.ndarray:
        return self.rates

    def log_emissions(self, y: np.ndarray) -> np.ndarray:
        from scipy.special import gammaln, xlogy

        return xlogy(y[:, None], self.rates) - self.rates - gammaln(y[:, None] + 1)

    def emit(self, states: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return rng.poisson(self.rates[states])


class ChainParticles(NamedTuple):
    """A particle is the current state. Before the first step it is an extra, last state."""

    log_emissions: np.ndarray  # (T, states)
    log_moves: np.ndarray  # (states + 1, states); the last row is the start
    levels: np.ndarray
    optimal: bool

    @property
    def n_steps(self) -> int:
        return len(self.log_emissions)

    @property
    def max_children(self) -> int:
        return len(self.levels)

    @property
    def n_summaries(self) -> int:
        """The mean level, then each state's probability."""
        return 1 + len(self.levels)

    def start(self, n_particles: int) -> np.ndarray:
        return np.full((n_particles, 1), len(self.levels), np.int32)

    def move(
        self, step: int, states: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        log_emissions = self.log_emissions[step]
        edges, log_totals = _proposal(self.log_moves, log_emissions, self.optimal)
        log_increments, key = np.empty(len(states)), noise_key(rng)
        for i in range(len(states)):
            old, new, uniform = states[i, 0], 0, uniform_at(key + i)
            for state in range(len(log_emissions) - 1):
                new += uniform >= edges[old, state]
            states[i, 0] = new
            log_increments[i] = log_totals[old] if self.optimal else log_emissions[new]
        return log_increments

    def log_transition(self, step: int, parent: np.ndarray, particle: np.ndarray) -> float:
        return self.log_moves[parent[0], particle[0]]

    def log_potential(self, step: int, particle: np.ndarray) -> float:
        return self.log_emissions[step, particle[0]]

    def branch(self, step: int, particle: np.ndarray, children: np.ndarray) -> int:
        for state in range(len(self.levels)):
            log_term = self.log_moves[particle[0], state] + self.log_emissions[step, state]
            set_child(children, state, state, log_term, state)
        return len(self.levels)

    def descend(self, step: int, particle: np.ndarray, choice: int) -> None:
        particle[0] = choice

    def summarise(
        self, step: int, states: np.ndarray, weights: np.ndarray, summary: np.ndarray
    ) -> None:
        summary.fill(0.0)
        for i in range(len(states)):
            if weights[i] > 0.0:
                summary[1 + states[i, 0]] += weights[i]
        for state in range(len(self.levels)):
            summary[0] += summary[1 + state] * self.levels[state]


@kernel
def _proposal(
    log_moves: np.ndarray, log_emissions: np.ndarray, optimal: bool
) -> tuple[np.ndarray, np.ndarray]:
    """From each old state: the cumulative chances of the new one, and the log of their raw sum."""
    edges, log_totals = np.empty(log_moves.shape), np.empty(len(log_moves))
    log_terms = np.empty(len(log_emissions))
    for old in range(len(log_moves)):
        for new in range(len(log_terms)):
            log_terms[new] = log_moves[old, new] + (log_emissions[new] if optimal else 0.0)
        log_totals[old] = normalise(log_terms, edges[old])[0]
        for new in range(1, len(log_terms)):
            edges[old, new] += edges[old, new - 1]
        for new in range(len(log_terms)):
            edges[old, new] /= edges[old, -1]
    return edges, log_totals


@kernel
def forward(model: ChainParticles) -> tuple[np.ndarray, np.ndarray]:
    """In log space throughout: a state too unlikely for a float may yet be the only one left."""
    n_steps, count = model.log_emissions.shape
    log_densities, probabilities = np.empty(n_steps), np.empty((n_steps, count))
    predicted, filtered = model.log_moves[count].copy(), np.empty(count)
    for step in range(n_steps):
        for state in range(count):
            filtered[state] = predicted[state] + model.log_emissions[step, state]
        log_densities[step] = normalise(filtered, probabilities[step])[0]
        predicted.fill(-np.inf)
        for old in range(count):
            for new in range(count):
                arrival = filtered[old] + model.log_moves[old, new]
                predicted[new] = np.logaddexp(predicted[new], arrival)
    return log_densities, probabilities


def _table(rows: ArrayLike | list[ArrayLike], name: str, n_rows: int) -> np.ndarray:
    try:
        table = np.array(rows, float, order="C")
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers, in rows of equal length.") from None
    if table.ndim != 2 or len(table) != n_rows or not table.size:
        shape = "a list of numbers" if n_rows == 1 else f"a table with {n_rows} rows, one a state"
        raise InputError(f"{name} must be {shape}.")
    if not (np.isfinite(table) & (table >= 0)).all():
        raise InputError(f"Every entry of {name} must be a finite number, zero or more.")
    return table


def _probabilities(rows: ArrayLike | list[ArrayLike], name: str, n_rows: int) -> np.ndarray:
    table = _table(rows, name, n_rows)
    for number, total in enumerate(table.sum(axis=1), 1):
        if not math.isclose(total, 1, abs_tol=2e-3):  # thirds are typed as 0.333
            where = f"Row {number} of {name}" if n_rows > 1 else name
            raise InputError(f"{where} must sum to 1, not {total:.6g}.")
    return table / table.sum(axis=1, keepdims=True)


def _refuse_first(wrong: np.ndarray, y: np.ndarray, expected: str) -> None:
    if wrong.any():
        place = int(wrong.argmax())
        raise InputError(
            f"This model observes {expected}; observation {place + 1} is {y[place]:g}."
        )
