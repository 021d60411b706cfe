"""A particle: part of a permutation, as one row of small integers.

It holds a bit for each free column, eight to a word. If α ≠ 1 it also holds the open paths
i → σ(i) → ⋯: each runs from a free column to a row still to be matched, and each of those two ends
names the other. A row closes a cycle by taking the column at the other end of its own path. Last,
if they are wanted, come the columns that the rows have chosen.
"""

from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import scramble


class Layout(NamedTuple):
    """Where each part of a particle begins. A part that is left out begins at 0."""

    n: int
    ends: int
    choices: int


def lay_out(n: int, with_ends: bool, with_choices: bool) -> Layout:
    n_words = n // 8 + 1
    return Layout(n, n_words * with_ends, (n_words + n * with_ends) * with_choices)


def blank_particle(layout: Layout) -> np.ndarray:
    n = layout.n
    parts: list[np.ndarray] = [np.packbits(np.arange(n // 8 * 8 + 8) < n, bitorder="little")]
    parts += [np.arange(n)] * bool(layout.ends) + [np.full(n, -1)] * bool(layout.choices)
    return np.concatenate(parts).astype(np.int16)


@kernel(inline=True)
def is_free(particle: np.ndarray, column: int) -> bool:
    return (particle[np.uint32(column >> 3)] >> (column & 7)) & 1 == 1


@kernel(inline=True)
def other_end(layout: Layout, particle: np.ndarray, node: int) -> int:
    return particle[np.uint32(layout.ends + node)]


@kernel(inline=True)
def take(layout: Layout, particle: np.ndarray, row: int, column: int) -> None:
    particle[np.uint32(column >> 3)] &= ~(1 << (column & 7))
    if layout.ends:
        head, tail = other_end(layout, particle, row), other_end(layout, particle, column)
        particle[np.uint32(layout.ends + head)] = tail
        particle[np.uint32(layout.ends + tail)] = head
    if layout.choices:
        particle[np.uint32(layout.choices + row)] = column


@kernel(inline=True)
def kill(layout: Layout, particle: np.ndarray) -> None:
    """With no free column it stays dead, and keeps the choices that led it here."""
    for word in range(layout.n // 8 + 1):
        particle[word] = 0


@kernel(inline=True)
def _path_key(head: int, tail: int) -> np.uint64:
    return scramble((np.int64(head) << 16) + tail + 1)


@kernel
def future_key(layout: Layout, particle: np.ndarray) -> np.uint64:
    """A hash of all that the future depends on: the free columns, and where their paths end."""
    key = np.uint64(0)
    for column in range(layout.n):
        if is_free(particle, column):
            key ^= _path_key(column, other_end(layout, particle, column) if layout.ends else 0)
    return key


@kernel(inline=True)
def key_change(layout: Layout, particle: np.ndarray, row: int, column: int) -> np.uint64:
    """What `take` would do to `future_key`."""
    if not layout.ends:
        return _path_key(column, 0)
    head, tail = other_end(layout, particle, row), other_end(layout, particle, column)
    return _path_key(head, row) ^ _path_key(column, tail) ^ _path_key(head, tail)


@kernel
def tally(choices: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The weight on each entry, from each particle's column for each row."""
    n = choices.shape[1]
    totals = np.zeros((n, n))
    for i in range(len(choices)):
        for row in range(n):
            if choices[i, row] >= 0:
                totals[row, choices[i, row]] += weights[i]
    return totals


@kernel
def count_cycles(choices: np.ndarray) -> np.ndarray:
    counts, seen_by = np.zeros(len(choices), np.int64), np.full(choices.shape[1], -1)
    for i in range(len(choices)):
        for first in range(len(seen_by)):
            if seen_by[first] == i:
                continue
            node = first
            while node >= 0 and seen_by[node] != i:
                seen_by[node], node = i, choices[i, node]
            counts[i] += node == first
    return counts
