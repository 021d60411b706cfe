"""The model of the particle loops: a particle peels the graph, from its newest node to its core.

A removal multiplies the particle's weight by ω(G, v) / t, over the chance of proposing v. The
thesis proposes v in proportion to ω at a driving value θ₀. The other proposal is a `Guide`.

The DPF proposes nothing, but thins children by their weight so far. Its uniform form thins them
blind instead, and charges each history its product of ω at the last step.
"""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.engine.estimate import Estimate
from smc_core.engine.model import set_child
from smc_core.engine.run import Run
from smc_core.engine.vector_math import noise_key, uniform_at
from smc_core.models.network.growth import Theta
from smc_core.models.network.guide import Guide, uniform_guide
from smc_core.models.network.network import Network
from smc_core.models.network.omega import TINY, factors_at
from smc_core.models.network.particle import (
    DEFERRED,
    KEY,
    LOG_DIVISOR,
    Layout,
    Particle,
    layout_for,
    particle_in,
)
from smc_core.models.network.remnant import Links, workspace
from smc_core.models.network.removal import begin, remove, weigh
from smc_core.models.network.urn import draw, total_rate


class Peeling(NamedTuple):
    links: Links
    layout: Layout
    first_row: np.ndarray
    keys: np.ndarray
    bounds: np.ndarray  # step s makes the removals bounds[s] ≤ k < bounds[s + 1]
    target: np.ndarray  # the factors at θ
    driving: np.ndarray  # the factors at θ₀
    guide: Guide
    by_weight: bool  # whether the rates are the weights at θ₀, not the guide's
    max_children: int

    @property
    def n_steps(self) -> int:
        return len(self.bounds) - 1

    def start(self, n_particles: int) -> np.ndarray:
        return self.first_row[None].repeat(n_particles, axis=0)

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        return _move(self, step, particles, workspace(self.links.max_degree), noise_key(rng))

    def branch(self, step: int, particle: np.ndarray, children: np.ndarray) -> int:
        return _branch(self, step, particle, workspace(self.links.max_degree), children)

    def descend(self, step: int, particle: np.ndarray, choice: int) -> None:
        _descend(self, step, particle, workspace(self.links.max_degree), int64(choice))


@dataclass(frozen=True)
class _Driven:
    """The same model, but no tuple, so the particle loop calls its kernel from Python."""

    peeling: Peeling

    @property
    def layout(self) -> Layout:
        return self.peeling.layout

    @property
    def n_steps(self) -> int:
        return self.peeling.n_steps

    def start(self, n_particles: int) -> np.ndarray:
        return self.peeling.start(n_particles)

    def move(self, *arguments: Any) -> np.ndarray:
        return self.peeling.move(*arguments)


def importance_run(model: Peeling, n_particles: int, seed: Any = 0, **options: Any) -> Run:
    """A run that by default never resamples, before its first step.

    Its time is spent in `move`, so it does without the compiled loop, which takes seconds to build.
    """
    return Run(_Driven(model), n_particles, seed=seed, **{"threshold": 0, **options})


def peeling(
    network: Network,
    theta: Theta,
    guide: Guide | None = None,
    *,
    driving: Theta | None = None,
    stepwise: bool = False,
    taped: bool = False,
) -> Peeling:
    """The proposal is the `guide`, or the thesis's at a `driving` value, or else uniform.

    A `stepwise` model makes one removal a step. Otherwise a whole history is one step, which keeps
    each particle in the processor's cache. A `taped` one records what `summed_scores` needs.
    """
    links, by_weight, guide = network.links, driving is not None, guide or uniform_guide(network)
    bounds = np.arange(0, network.n_steps + 1, 1 if stepwise else max(network.n_steps, 1))
    # On the boundary a guide too must watch the weights, or it would propose impossible removals.
    layout = layout_for(network, by_weight or theta.forbids_removals, taped)
    row = np.zeros(layout.end, np.uint64)
    row[: layout.head] = network.row
    target = factors_at(theta, links.max_degree)
    source = target if driving is None else factors_at(driving, links.max_degree)
    model = Peeling(
        links, layout, row, network.keys, bounds, target, source, guide, by_weight, network.n_nodes
    )
    begin(model, row[None], network.workspace())
    return model


def is_possible(network: Network, theta: Theta) -> bool:
    """Whether L > 0. One history decides it.

    Of two removals of positive weight, either can follow the other, or else they leave the same
    graph. So every order of such removals ends at the same graph, which is the core or is not.
    """
    if not theta.forbids_removals or not network.n_steps:
        return True
    return not importance_run(peeling(network, theta), 1).advance().died_at


def trivial_value(network: Network, theta: Theta) -> Estimate | None:
    """Exactly 1 if nothing is removable, exactly 0 if no history is possible, and else None."""
    if not network.n_steps:
        return Estimate.of_exact(1)
    return None if is_possible(network, theta) else Estimate.of_exact(0)


@kernel
def _move(model: Peeling, step: int, rows: np.ndarray, work: np.ndarray, key: int) -> np.ndarray:
    """Make this step's removals. A particle that has none to make gets weight zero."""
    log_increments, first, last = np.empty(len(rows)), model.bounds[step], model.bounds[step + 1]
    for i in range(len(rows)):
        particle = particle_in(model, rows, i * rows.shape[1], work)
        log_product = log_divisor = 0.0
        for k in range(first, last):
            total = total_rate(particle.urn)
            if total == 0.0:
                log_product = -np.inf
                break
            node = draw(particle.urn, uniform_at(key + i * last + k) * total)
            log_divisor += math.log(particle.urn.rates[node] / total * _n_choices(particle, k))
            if particle.tape_room:
                particle.taped_totals[k] = total
            log_product += remove(particle, node, k)
        particle.floats[LOG_DIVISOR] += log_divisor
        log_increments[i] = log_product - log_divisor
    return log_increments


@kernel
def _branch(
    model: Peeling, step: int, row: np.ndarray, work: np.ndarray, children: np.ndarray
) -> int:
    particle = particle_in(model, row, int64(0), work)
    rates, count, log_choices = particle.urn.rates, 0, math.log(_n_choices(particle, step))
    for node in range(len(model.keys)):
        if rates[node] > 0.0:
            log_term = 0.0
            if model.by_weight and rates[node] > TINY:
                log_term = math.log(rates[node])
            elif model.by_weight or step == len(model.bounds) - 2:
                log_term = weigh(particle, node)[0] + particle.floats[DEFERRED]
            key = particle.integers[KEY] + particle.keys[node]
            set_child(children, count, node, log_term - log_choices, key)
            count += 1
    return count


@kernel
def _descend(model: Peeling, step: int, row: np.ndarray, work: np.ndarray, node: int) -> None:
    particle = particle_in(model, row, int64(0), work)
    log_term = remove(particle, node, step)
    particle.floats[DEFERRED] += 0.0 if model.by_weight else log_term


@kernel(inline=True)
def _n_choices(particle: Particle, n_removed: int) -> float:
    """t (t − 1): the choices of a label and of a parent, which a node's weight leaves out."""
    size = particle.remnant.n_nodes - n_removed
    return size * (size - 1.0)
