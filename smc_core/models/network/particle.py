"""A particle of the peeling: one row of 64-bit words, and names for its parts."""

from typing import Any, NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.models.network.network import Network
from smc_core.models.network.pointers import Pointer, pointer
from smc_core.models.network.remnant import Remnant, remnant_in
from smc_core.models.network.urn import BLOCK, Urn

KEY, N_LONERS, N_TAPED, LOG_DIVISOR, DEFERRED = range(5)  # the head: three integers, two floats
ANCHOR, IS_ANCHOR, VISIT, LONER = range(4)  # what `watch` holds for each node


class Layout(NamedTuple):
    """Where each part of the row begins. The remnant comes first."""

    head: int
    rates: int
    sums: int
    gaps: int
    order: int
    watch: int
    tape: int
    taped_totals: int
    end: int


class Particle(NamedTuple):
    remnant: Remnant
    urn: Urn
    integers: Pointer  # the head
    floats: Pointer  # the head
    gaps: Pointer  # each node's least gap to a parent when last looked at, or −1
    order: Pointer  # the nodes removed so far
    watch: Pointer  # (n, 4), for finding the weights that a removal changes
    tape: Pointer  # every event so far, for tuning
    taped_totals: Pointer  # the total rate before each removal
    # The rest is the model's.
    keys: Pointer
    target: Pointer
    driving: Pointer
    event_starts: Pointer
    targets: Pointer
    factors: Pointer
    by_weight: bool
    watches: bool
    tape_room: int


def layout_for(network: Network, watches: bool, taped: bool) -> Layout:
    n_nodes, n_blocks = network.n_nodes, -(-network.n_nodes // BLOCK)
    # A removal brings a stage, a closing and a reopening, and each lost link a fall and a new gap.
    most_events = 1 + 2 * n_nodes + 6 * network.n_steps + 3 * len(network.edges)
    sizes = [
        len(network.row),
        5,
        BLOCK * n_blocks,
        n_blocks,
        -(-n_nodes // 4),
        -(-network.n_steps // 4),
    ]
    sizes += [watches * n_nodes, taped * -(-most_events // 2), taped * network.n_steps]
    return Layout(*np.cumsum(sizes).tolist())


def orders_in(layout: Layout, rows: np.ndarray, n_removed: int) -> np.ndarray:
    """(N, n_removed): the nodes that each particle has removed, newest first."""
    return rows[:, layout.order : layout.watch].copy().view(np.int16)[:, :n_removed]


def rates_in(layout: Layout, row: np.ndarray) -> np.ndarray:
    """Above zero for the nodes that this particle could remove next."""
    return row[layout.rates : layout.sums].view(float)


@kernel(inline=True)
def particle_in(model: Any, rows: np.ndarray, start: int, work: np.ndarray) -> Particle:
    """The particle whose row begins at the flat index `start`."""
    at = model.layout
    rates = pointer(rows, start + at.rates, np.float64)
    return Particle(
        remnant_in(model.links, rows, start, work),
        Urn(rates, pointer(rows, start + at.sums, np.float64), at.gaps - at.sums),
        pointer(rows, start + at.head, np.int64),
        pointer(rows, start + at.head, np.float64),
        pointer(rows, start + at.gaps, np.int16),
        pointer(rows, start + at.order, np.int16),
        pointer(rows, start + at.watch, np.int16),
        pointer(rows, start + at.tape, np.int32),
        pointer(rows, start + at.taped_totals, np.float64),
        pointer(model.keys, 0, np.int64),
        pointer(model.target, 0, np.float64),
        pointer(model.driving, 0, np.float64),
        pointer(model.guide.starts, 0, np.int64),
        pointer(model.guide.targets, 0, np.int16),
        pointer(model.guide.factors, 0, np.float64),
        model.by_weight,
        at.tape > at.watch,
        2 * (at.taped_totals - at.tape),
    )
