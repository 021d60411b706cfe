"""Taking one node from a particle, and bringing its rates up to date.

Nothing is rescanned. A removal can make only its neighbours removable. It changes ω for them, and
for the nodes that have it or one of them as a parent. A removable node's *anchor* is one of its
neighbours, and all its parents are the anchor or next to it. So the nodes whose ω changes are
anchored within two links of the removal.
"""

from typing import Any

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.models.network.guide import CLOSES, ENTERS, EXITS, FALLS, LEAVES, N_GAPS, OPENS, STAGE
from smc_core.models.network.omega import TINY, list_terms, log_small, log_weight, weight
from smc_core.models.network.particle import (
    ANCHOR,
    IS_ANCHOR,
    KEY,
    LONER,
    N_LONERS,
    N_TAPED,
    VISIT,
    Particle,
    particle_in,
)
from smc_core.models.network.remnant import has_bit, list_parents, take_away
from smc_core.models.network.urn import set_rate


@kernel
def begin(model: Any, rows: np.ndarray, work: np.ndarray) -> None:
    """Set the rates of the particle in the first row, from which nothing has been taken."""
    particle = particle_in(model, rows, int64(0), work)
    n_nodes = particle.remnant.n_nodes
    for node in range(n_nodes):
        set_rate(particle.urn, node, -1.0)
        particle.gaps[node] = -1
    _happen(particle, STAGE * n_nodes)
    for node in range(n_nodes):
        _review(particle, node)


@kernel(inline=True)
def weigh(particle: Particle, node: int) -> tuple[float, int]:
    """The log of the node's weight at the target θ, and the number of its terms."""
    remnant = particle.remnant
    degree, n_terms = int64(remnant.degrees[node]), list_terms(remnant, node)
    return log_weight(particle.target, degree, remnant.codes, remnant.counts, n_terms), n_terms


@kernel
def remove(particle: Particle, node: int, n_removed: int) -> float:
    """Take the node away, and return the log of its weight."""
    remnant, rates, n_nodes = particle.remnant, particle.urn.rates, particle.remnant.n_nodes
    log_term, n_terms = weigh(particle, node)
    only_parent = remnant.parents[0] if n_terms == 1 and remnant.degrees[node] else -1
    take_away(remnant, node)
    particle.order[n_removed] = node
    particle.integers[KEY] += particle.keys[node]
    set_rate(particle.urn, node, -rates[node])
    _happen(particle, LEAVES * n_nodes + node)
    for k in range(remnant.starts[node], remnant.starts[node + 1]):
        other = remnant.neighbours[k]
        if has_bit(remnant.alive, other):
            _happen(particle, FALLS * n_nodes + remnant.starts[other] + remnant.degrees[other])
            _review(particle, other)
    if particle.watches:
        _reweigh_around(particle, node, n_removed + 1)
    elif only_parent >= 0 and remnant.degrees[only_parent] > 1 and rates[only_parent] > 0.0:
        _review(particle, only_parent)
    _happen(particle, STAGE * n_nodes + n_removed + 1)
    return log_term


@kernel(inline=True)
def _happen(particle: Particle, event: int) -> None:
    """Apply the guide's nudges for this event, and note it on the tape if there is one."""
    if particle.integers[N_TAPED] < particle.tape_room:
        particle.tape[particle.integers[N_TAPED]] = event
        particle.integers[N_TAPED] += 1
    for k in range(particle.event_starts[event], particle.event_starts[event + 1]):
        target = int64(particle.targets[k])
        set_rate(particle.urn, target, particle.urn.rates[target] * particle.factors[k])


@kernel
def _review(particle: Particle, node: int) -> None:
    """Look afresh at whether the node can be drawn, and at its least gap to a parent."""
    remnant, gap = particle.remnant, -1
    if remnant.degrees[node] > 1 and not particle.by_weight:
        for k in range(list_parents(remnant, node, int64(-1))):
            excess = remnant.degrees[remnant.parents[k]] - remnant.degrees[node]
            gap = min(excess, gap if k else N_GAPS - 1)
    if particle.watches:
        _reweigh(particle, node)
    else:
        _allow(particle, node, 1.0 * (gap >= 0 or remnant.degrees[node] < 2))
    if gap != particle.gaps[node]:
        if particle.gaps[node] >= 0:
            _happen(particle, (EXITS + particle.gaps[node]) * remnant.n_nodes + node)
        if gap >= 0:
            _happen(particle, (ENTERS + gap) * remnant.n_nodes + node)
        particle.gaps[node] = gap


@kernel(inline=True)
def _allow(particle: Particle, node: int, value: float) -> None:
    """Let the node be drawn if and only if `value`, its weight, is above zero."""
    rate = particle.urn.rates[node]
    if particle.by_weight:
        set_rate(particle.urn, node, value)
    elif (value > 0.0) != (rate > 0.0):
        set_rate(particle.urn, node, -rate)
        _happen(particle, (OPENS if value > 0.0 else CLOSES) * particle.remnant.n_nodes + node)


@kernel
def _reweigh(particle: Particle, node: int) -> float:
    """Compute the node's weight at the driving value, and note its anchor."""
    remnant, watch = particle.remnant, particle.watch
    degree, n_terms = int64(remnant.degrees[node]), list_terms(remnant, node)
    value = weight(particle.driving, degree, remnant.codes, remnant.counts, n_terms)
    if value <= TINY and n_terms:
        log_value = log_small(particle.driving, degree, remnant.codes, remnant.counts, n_terms)
        value = TINY if log_value > -np.inf else 0.0
    _allow(particle, node, value)
    watch[4 * node + ANCHOR] = -1
    if degree == 0:
        _note_loner(particle, node)
    elif n_terms:
        watch[4 * node + ANCHOR], watch[4 * remnant.near[0] + IS_ANCHOR] = remnant.near[0], 1
    return value


@kernel(inline=True)
def _note_loner(particle: Particle, node: int) -> None:
    particle.watch[4 * particle.integers[N_LONERS] + LONER] = node
    particle.integers[N_LONERS] += 1


@kernel
def _reweigh_around(particle: Particle, removed: int, visit: int) -> None:
    """Reweigh the nodes anchored within two links. `visit` marks the anchors already done."""
    remnant, watch = particle.remnant, particle.watch
    watch[4 * removed + ANCHOR] = -1
    for k in range(remnant.starts[removed], remnant.starts[removed + 1]):
        parent = remnant.neighbours[k]
        if has_bit(remnant.alive, parent):
            last = remnant.starts[parent + 1]
            for j in range(remnant.starts[parent], last + 1):
                anchor = remnant.neighbours[j] if j < last else parent
                if watch[4 * anchor + IS_ANCHOR] and watch[4 * anchor + VISIT] != visit:
                    watch[4 * anchor + VISIT] = visit
                    _reweigh_anchored(particle, anchor)
    # Every node is a parent of an isolated one, so those all change, and all alike.
    n_loners, value = particle.integers[N_LONERS], -1.0
    particle.integers[N_LONERS] = 0
    for k in range(n_loners):
        loner = int64(watch[4 * k + LONER])
        if has_bit(remnant.alive, loner) and value < 0.0:
            value = _reweigh(particle, loner)
        elif has_bit(remnant.alive, loner):
            _allow(particle, loner, value)
            _note_loner(particle, loner)


@kernel(inline=True)
def _reweigh_anchored(particle: Particle, anchor: int) -> None:
    remnant, leaf_value = particle.remnant, -1.0
    particle.watch[4 * anchor + IS_ANCHOR] = 0
    for k in range(remnant.starts[anchor], remnant.starts[anchor + 1]):
        node = remnant.neighbours[k]
        if particle.watch[4 * node + ANCHOR] == anchor:
            is_leaf = remnant.degrees[node] == 1
            if is_leaf and leaf_value >= 0.0:  # the leaves of one node are twins
                _allow(particle, node, leaf_value)
            else:
                value = _reweigh(particle, node)
                leaf_value = value if is_leaf else leaf_value
