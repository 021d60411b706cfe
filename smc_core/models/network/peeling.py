"""The model of the particle loops: a particle peels the graph, from its newest node to its core.

A removal multiplies the particle's weight by ω(G, v) / t, over the chance of proposing v. The
thesis proposes v in proportion to ω at a driving value θ₀. The other proposal is a `Guide`.

The DPF proposes nothing, but thins children by their weight so far. Its uniform form thins them
blind instead, and charges each history its product of ω at the last step.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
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


def peeling(
    network: Network,
    theta: Theta,
    guide: Guide,
    bounds: np.ndarray,
    *,
    driving: Theta | None = None,
    taped: bool = False,
) -> Peeling:
    """With a `driving` value this is the thesis's proposal, and the guide should be uniform."""
    links, by_weight = network.links, driving is not None
    # On the boundary a guide too must watch the weights, or it would propose impossible removals.
    layout = layout_for(network, by_weight or theta.forbids_removals, taped)
    row = np.zeros(layout.end, np.uint64)
    row[: layout.head] = network.row
    target = factors_at(theta, links.max_degree)
    source = target if driving is None else factors_at(driving, links.max_degree)
    model = Peeling(
        links, layout, row, network.keys, bounds, target, source, guide, by_weight, network.n_nodes
    )
    _begin(model, row, network.workspace())
    return model


def is_possible(network: Network, theta: Theta) -> bool:
    """Whether L > 0. One history decides it.

    Of two removals of positive weight, either can follow the other, or else they leave the same
    graph. So every order of such removals ends at the same graph, which is the core or is not.
    """
    if not theta.forbids_removals or not network.n_steps:
        return True
    model = peeling(network, theta, uniform_guide(network), np.array([0, network.n_steps]))
    return not Run(model, 1).advance().died_at


@kernel
def _begin(model: Peeling, row: np.ndarray, work: np.ndarray) -> None:
    begin(particle_in(model, row, int64(0), work))


@kernel
def _move(model: Peeling, step: int, rows: np.ndarray, work: np.ndarray, key: int) -> np.ndarray:
    log_increments, first, last = np.empty(len(rows)), model.bounds[step], model.bounds[step + 1]
    for i in range(len(rows)):
        particle = particle_in(model, rows, i * rows.shape[1], work)
        log_increments[i] = _peel(particle, first, last, key + i * last)
    return log_increments


@kernel(inline=True)
def _peel(particle: Particle, first: int, last: int, key: int) -> float:
    log_product = log_divisor = 0.0
    for k in range(first, last):
        total = total_rate(particle.urn)
        if total == 0.0:
            return -np.inf
        node = draw(particle.urn, uniform_at(key + k) * total)
        log_divisor += math.log(particle.urn.rates[node] / total * _n_choices(particle, k))
        if particle.tape_room:
            particle.taped_totals[k] = total
        log_product += remove(particle, node, k)
    particle.floats[LOG_DIVISOR] += log_divisor
    return log_product - log_divisor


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
    size = particle.remnant.n_nodes - n_removed
    return size * (size - 1.0)
