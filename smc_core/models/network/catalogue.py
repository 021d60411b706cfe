"""Removals recorded by their terms, so that their weights can be had at any θ without the graph.

Most removals share their terms with many others. Each kind is kept once, and found by a hash.
"""

from typing import NamedTuple

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import scramble
from smc_core.models.network.growth import Theta
from smc_core.models.network.network import Network
from smc_core.models.network.omega import factors_at, list_terms, log_weight
from smc_core.models.network.pointers import pointer
from smc_core.models.network.remnant import Links, Remnant, remnant_in, take_away


class Catalogue(NamedTuple):
    degrees: np.ndarray  # (kinds,)
    sizes: np.ndarray  # (kinds,), the number of terms of each
    codes: np.ndarray
    counts: np.ndarray

    @staticmethod
    def joined(parts: list["Catalogue"]) -> "Catalogue":
        nothing = np.empty(0, np.int64)
        return Catalogue(
            *(np.concatenate([nothing, *(part[k] for part in parts)]) for k in range(4))
        )

    def log_weights(self, network: Network, theta: Theta) -> np.ndarray:
        return _log_weights(self, factors_at(theta, network.links.max_degree))


@kernel(inline=True)
def terms_key(remnant: Remnant, node: int, n_terms: int) -> np.uint64:
    key = scramble(-1 - remnant.degrees[node])
    for k in range(n_terms):
        key += np.uint64(remnant.counts[k]) * scramble(remnant.codes[k])
    return key


@kernel
def number_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each key, equal for equal keys, and the place where each number first came."""
    mask = 1
    while mask < len(keys) + len(keys) // 2:
        mask = 2 * mask + 1
    table, count = np.zeros(mask + 1, np.uint32), 0
    numbers, firsts = np.empty(len(keys), np.uint32), np.empty(len(keys), np.uint32)
    distinct = np.empty(len(keys), np.uint64)
    for k in range(len(keys)):
        slot = int64(scramble(keys[k]) & np.uint64(mask))
        while table[slot] and distinct[table[slot] - 1] != keys[k]:
            slot = (slot + 1) & mask
        if not table[slot]:
            distinct[count], firsts[count] = keys[k], k
            count += 1
            table[slot] = count
        numbers[k] = table[slot] - 1
    return numbers, firsts[:count]


def catalogue(
    network: Network, rows: np.ndarray, sources: np.ndarray, nodes: np.ndarray
) -> Catalogue:
    """The terms of taking `nodes[i]` from the remnant `rows[sources[i]]`."""
    degrees, sizes = np.empty((2, len(nodes)), np.int64)
    codes, counts = np.empty((2, len(nodes) * (network.links.max_degree + 1)), np.int64)
    room = Catalogue(degrees, sizes, codes, counts)
    used = _write_terms(network.links, rows, network.workspace(), sources, nodes, room)
    return Catalogue(degrees, sizes, codes[:used].copy(), counts[:used].copy())


@kernel
def _write_terms(
    links: Links,
    rows: np.ndarray,
    work: np.ndarray,
    sources: np.ndarray,
    nodes: np.ndarray,
    out: Catalogue,
) -> int:
    tally, used = np.zeros(len(work), np.int64), 0
    for i in range(len(nodes)):
        remnant, first = remnant_in(links, rows, sources[i] * rows.shape[1], work), used
        n_terms = list_terms(remnant, int64(nodes[i]))
        for k in range(n_terms):
            tally[remnant.codes[k]] += remnant.counts[k]
        for k in range(n_terms):
            code = remnant.codes[k]
            if tally[code]:
                out.codes[used], out.counts[used], tally[code] = code, tally[code], 0
                used += 1
        out.degrees[i], out.sizes[i] = remnant.degrees[nodes[i]], used - first
    return used


@kernel
def take_from_each(links: Links, rows: np.ndarray, work: np.ndarray, nodes: np.ndarray) -> None:
    for i in range(len(rows)):
        take_away(remnant_in(links, rows, i * rows.shape[1], work), int64(nodes[i]))


@kernel
def _log_weights(kinds: Catalogue, factors: np.ndarray) -> np.ndarray:
    values, table, first = np.empty(len(kinds.sizes)), pointer(factors, 0, np.float64), 0
    for i in range(len(values)):
        codes = pointer(kinds.codes, first, np.int64)
        counts = pointer(kinds.counts, first, np.int64)
        values[i] = log_weight(table, kinds.degrees[i], codes, counts, kinds.sizes[i])
        first += kinds.sizes[i]
    return values
