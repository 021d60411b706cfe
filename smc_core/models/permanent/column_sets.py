"""The permanent as a sum over used-column sets, for sparse and banded matrices.

After k rows, all that matters about a partial matching is which columns it has used. So carry one
number for each such set: f(S ∪ {j}) += f(S) A[k, j]. Only open columns need a bit, and a set that
leaves a column unused after its last row is dropped. Nothing is subtracted.

The sets and the links between them are found once. Floats, residues and each entry's chance of
being used are then passes over those links.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.engine.vector_math import scramble
from smc_core.models.permanent.residues import moduli, reconstruct, reduce, times_modulo
from smc_core.models.permanent.structure import spans

_DOING = "Summing over sets of columns"


class Layer(NamedTuple):
    """The links that one row makes from the sets before it to the sets after it."""

    columns: np.ndarray  # the row's non-zero columns
    links: np.ndarray  # (links, 3): the set before, the index into `columns`, the set after
    n_sets: int  # after the row


def link_sets(pattern: np.ndarray, max_links: float) -> list[Layer] | None:
    """The layers of a pruned pattern, or None as soon as they look like passing `max_links`."""
    n = len(pattern)
    first, last = spans(pattern)
    bits = _share_bits(first, last)
    words, masks = bits // 64, np.uint64(1) << (bits % 64).astype(np.uint64)
    sets = np.zeros((1, words.max() + 1), np.uint64)
    layers = []
    for row in range(n):
        checkpoint(_DOING, row / n)
        columns = np.flatnonzero(pattern[row])
        closing = np.zeros_like(sets[0])
        np.bitwise_or.at(closing, words[last == row], masks[last == row])
        # The layers to come are seldom much smaller than this one, so give up early.
        room = max_links / min(1 + (n - row) // 4, 8)
        if len(sets) * len(columns) > 64 * room:
            return None
        capacity = int(min(len(sets) * len(columns), room))
        sets, links = _grow(sets, words[columns], masks[columns], closing, capacity)
        if not len(sets):
            return None
        max_links -= len(links)
        layers.append(Layer(columns, links.copy(), len(sets)))
    return layers


def _share_bits(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A bit for each column. Columns that are never open together may share one."""
    bits, busy_until = np.empty(len(first), int), np.full(len(first), -1)
    for column in np.argsort(first):
        bits[column] = (busy_until < first[column]).argmax()
        busy_until[bits[column]] = last[column]
    return bits


@kernel
def _grow(
    sets: np.ndarray, words: np.ndarray, masks: np.ndarray, closing: np.ndarray, capacity: int
) -> tuple[np.ndarray, np.ndarray]:
    """The sets after a row and the links to them. No sets if there are over `capacity` links."""
    width = sets.shape[1]
    grown = np.empty((capacity + 1, width), np.uint64)
    links = np.empty((capacity, 3), np.int32)
    size = 1
    while size < 2 * capacity:
        size = 2 * size + 1
    places = np.zeros(size + 1, np.int32)  # a hash table of indices into `grown`, plus one
    n_sets = n_links = 0
    for parent in range(len(sets)):
        for choice in range(len(words)):
            if sets[parent, words[choice]] & masks[choice]:
                continue
            key = missed = np.uint64(0)
            for w in range(width):
                word = sets[parent, w] | (masks[choice] if w == words[choice] else np.uint64(0))
                missed |= closing[w] & ~word
                grown[n_sets, w] = word & ~closing[w]
                key = scramble(key ^ grown[n_sets, w])
            if missed:
                continue
            if n_links == capacity:
                return grown[:0], links[:0]
            slot = np.int64(key & np.uint64(size))
            while places[slot] and not _same(grown, places[slot] - 1, n_sets):
                slot = (slot + 1) & size
            if not places[slot]:
                n_sets += 1
                places[slot] = n_sets
            links[n_links, 0], links[n_links, 1] = parent, choice
            links[n_links, 2] = places[slot] - 1
            n_links += 1
    return grown[:n_sets], links[:n_links]


@kernel(inline=True)
def _same(sets: np.ndarray, one: int, other: int) -> bool:
    difference = np.uint64(0)
    for w in range(sets.shape[1]):
        difference |= sets[one, w] ^ sets[other, w]
    return difference == 0


def sum_floats(matrix: np.ndarray, layers: list[Layer]) -> tuple[float, int]:
    """The permanent, as a float and a power of two."""
    values, power = _forward(matrix, layers)
    return float(values[-1][0]), power


def _forward(matrix: np.ndarray, layers: list[Layer]) -> tuple[list[np.ndarray], int]:
    values, power = [np.ones(1)], 0
    for entries, (columns, links, n_sets) in zip(matrix, layers, strict=True):
        checkpoint()
        after = _carry(links, entries[columns], values[-1], n_sets, 0, 2)
        shift = math.frexp(np.abs(after).max())[1]
        values.append(np.ldexp(after, -shift))
        power += shift
    return values, power


def chances(matrix: np.ndarray, layers: list[Layer]) -> np.ndarray:
    """The chance that each entry is used, from a pass forwards and a pass back."""
    forward = _forward(matrix, layers)[0]
    found, backward = np.zeros(matrix.shape), np.ones(1)
    for row in reversed(range(len(matrix))):
        checkpoint()
        columns, links, _ = layers[row]
        entries = matrix[row, columns]
        flows = forward[row][links[:, 0]] * backward[links[:, 2]]
        found[row, columns] = entries * np.bincount(links[:, 1], flows, len(columns))
        backward = _carry(links, entries, backward, len(forward[row]), 2, 0)
        backward /= backward.max()
    return found / found.sum(axis=1, keepdims=True)


@kernel
def _carry(
    links: np.ndarray, entries: np.ndarray, values: np.ndarray, size: int, source: int, target: int
) -> np.ndarray:
    carried = np.zeros(size)
    for k in range(len(links)):
        carried[links[k, target]] += values[links[k, source]] * entries[links[k, 1]]
    return carried


def sum_whole(whole: np.ndarray, layers: list[Layer], n_moduli: int) -> int:
    """The permanent of a matrix of integers."""
    residues: list[float] = []
    at_once = max(1, 2**23 // max(layer.n_sets for layer in layers))
    for first in range(0, n_moduli, at_once):
        some = np.array(moduli(n_moduli)[first : first + at_once])
        values = np.ones((1, len(some)))
        for entries, (columns, links, n_sets) in zip(whole, layers, strict=True):
            checkpoint()
            reduced = reduce(entries[columns, None], some)
            values = _carry_residues(links, reduced, values, n_sets, some.astype(float))
        residues.extend(values[0])
    return reconstruct(residues)


@kernel
def _carry_residues(
    links: np.ndarray, entries: np.ndarray, values: np.ndarray, size: int, divisors: np.ndarray
) -> np.ndarray:
    carried = np.zeros((size, len(divisors)))
    inverses = np.empty(len(divisors))
    for m in range(len(divisors)):
        inverses[m] = 1 / divisors[m]
    for k in range(len(links)):
        before, choice, after = links[k, 0], links[k, 1], links[k, 2]
        for m in range(len(divisors)):
            total = carried[after, m]
            total += times_modulo(values[before, m], entries[choice, m], divisors[m], inverses[m])
            carried[after, m] = total - divisors[m] * np.rint(total * inverses[m])
    return carried
