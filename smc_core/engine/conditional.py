"""Conditional SMC, as a model of the one particle loop: one particle is held to a reference path.

Drawing a path from the result leaves the smoothing distribution invariant for any N. The other
ancestors must be independent draws, so resampling is multinomial and happens at every step. They
come out sorted, so the reference takes a uniformly random place: a fixed place would always
replace the smallest ancestor, and bias the rest.

With ancestor sampling (Lindsten, Jordan and Schön) the reference redraws its parent i with chance
∝ Wᵢ f(x′ₜ | xᵢ). Without it all lines soon merge into the reference, whose start never changes.

The model must propose from its transition f, and offer the two methods below.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.cloud import copy_into
from smc_core.engine.compiling import model_method, specialise
from smc_core.engine.model import move
from smc_core.engine.resampling import draw_index
from smc_core.engine.run import Run
from smc_core.engine.weights import normalise
from smc_core.errors import InputError


@model_method
def log_transition(model: Any, step: int, parent: Any, particle: Any) -> float:
    """log f(particle | parent). At step 0 the parent is a row of `start`."""
    raise NotImplementedError("Conditional SMC needs a model with a `log_transition` method.")


@model_method
def log_potential(model: Any, step: int, particle: Any) -> float:
    """The log weight increment that `move` returns for this particle."""
    raise NotImplementedError("Conditional SMC needs a model with a `log_potential` method.")


class Conditional(NamedTuple):
    model: Any
    reference: np.ndarray  # (T, ...)
    places: np.ndarray  # (T,), which particle is the reference
    ancestor_sampling: bool

    @property
    def n_steps(self) -> int:
        return len(self.reference)

    def start(self, n_particles: int) -> np.ndarray:
        return self.model.start(n_particles)

    def amend_ancestors(
        self,
        step: int,
        particles: np.ndarray,
        log_weights: np.ndarray,
        ancestors: np.ndarray,
        rng: np.random.Generator,
    ) -> None:
        parent = self.places[step - 1]
        if self.ancestor_sampling:
            log_chances, chances = np.empty(len(particles)), np.empty(len(particles))
            for i in range(len(particles)):
                log_move = log_transition(self.model, step, particles[i], self.reference[step])
                log_chances[i] = log_weights[i] + log_move
            normalise(log_chances, chances)
            parent = draw_index(chances, rng.random())
        ancestors[self.places[step]] = parent

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        log_increments, place = move(self.model, step, particles, weights, rng), self.places[step]
        copy_into(self.reference[step : step + 1], particles[place : place + 1])
        log_increments[place] = log_potential(self.model, step, self.reference[step])
        return log_increments


def draw_path(model: Any, n_particles: int, rng: np.random.Generator) -> tuple[float, Any]:
    """log Ẑ of an ordinary filter, and one of its paths drawn by weight, or None if all died."""
    run = Run(model, n_particles, seed=rng, ancestry=True).advance()
    if run.died_at:
        return -math.inf, None
    return run.log_evidence, run.paths(draw_index(run.weights, rng.random()))


def conditional_path(
    model: Any,
    reference: np.ndarray,
    n_particles: int,
    rng: np.random.Generator,
    ancestor_sampling: bool = True,
) -> tuple[np.ndarray, np.ndarray]:
    """The next path after `reference`, and for each step whether its state is a new one."""
    places = rng.integers(n_particles, size=len(reference))
    pinned = Conditional(model, reference, places, bool(ancestor_sampling))
    run = Run(pinned, n_particles, seed=rng, scheme="multinomial", threshold=1, ancestry=True)
    if run.advance().died_at:
        raise InputError(f"The reference path is impossible at step {run.died_at}.")
    chosen = draw_index(run.weights, rng.random())
    return run.paths(chosen), run.lines(chosen) != places


def path_density(model: Any, path: np.ndarray) -> float:
    """The log density of a path and the observations together."""
    return specialise(_sum_along, model)(model, model.start(1), path)


def _sum_along(model: Any, start: np.ndarray, path: np.ndarray) -> float:
    total, parent = 0.0, start[0]
    for step in range(len(path)):
        total += log_transition(model, step, parent, path[step])
        total += log_potential(model, step, path[step])
        parent = path[step]
    return total
