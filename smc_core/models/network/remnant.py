"""What is left of a graph as its nodes are taken away, and which nodes can go next.

u is a possible parent of v when every neighbour of v, other than u, is also a neighbour of u. So
the parents of v are the nodes in N[w] = N(w) ∪ {w} for every neighbour w of v: an intersection of
bit sets. A node with a possible parent is removable. It stays so for as long as the graph
shrinks, unless its only parent was its twin and the twin goes first.
"""

from typing import NamedTuple

import numpy as np
from numba import int64
from numba.cpython.unsafe.numbers import trailing_zeros

from smc_core.engine.compiling import kernel
from smc_core.models.network.pointers import Pointer, pointer

_ONE = np.uint64(1)


class Links(NamedTuple):
    """A simple graph on the nodes 0…n − 1."""

    starts: np.ndarray  # (n + 1,), where each node's neighbours begin
    neighbours: np.ndarray  # those of each node by increasing degree
    closed: np.ndarray  # (n, words), N[v] as a bit set
    word_starts: np.ndarray  # (n + 1,)
    words: np.ndarray  # for each node, the words of its bit set that are not zero
    max_degree: int


class Remnant(NamedTuple):
    # The whole graph, as in `Links`.
    n_nodes: int
    n_words: int
    max_degree: int
    starts: Pointer
    neighbours: Pointer
    closed: Pointer
    word_starts: Pointer
    words: Pointer
    # What is left. This is one row of 64-bit words, so it is copied by copying the row.
    alive: Pointer  # a bit set
    degrees: Pointer
    census: Pointer  # how many nodes have each degree
    # Room for the answers about one node.
    near: Pointer
    parents: Pointer
    codes: Pointer
    counts: Pointer


def whole_row(links: Links) -> np.ndarray:
    """The row of the remnant from which nothing has been taken."""
    n_nodes, n_words = links.closed.shape
    degrees = np.diff(links.starts)
    alive = np.packbits(np.arange(64 * n_words) < n_nodes, bitorder="little")
    parts = degrees, np.bincount(degrees, minlength=links.max_degree + 1)
    shorts = [np.pad(part, (0, -len(part) % 4)).astype(np.int16) for part in parts]
    return np.r_[alive.view(np.uint64), np.concatenate(shorts).view(np.uint64)]


@kernel(inline=True)
def workspace(max_degree: int) -> np.ndarray:
    return np.empty(4 * (max_degree + 2), np.int64)


@kernel(inline=True)
def remnant_in(links: Links, rows: np.ndarray, start: int, work: np.ndarray) -> Remnant:
    """The remnant whose row begins at the flat index `start`."""
    (n_nodes, n_words), room = links.closed.shape, len(work) // 4
    return Remnant(
        n_nodes,
        n_words,
        links.max_degree,
        pointer(links.starts, 0, np.int64),
        pointer(links.neighbours, 0, np.int64),
        pointer(links.closed, 0, np.uint64),
        pointer(links.word_starts, 0, np.int64),
        pointer(links.words, 0, np.int64),
        pointer(rows, start, np.uint64),
        pointer(rows, start + n_words, np.int16),
        pointer(rows, start + n_words + (n_nodes + 3) // 4, np.int16),
        pointer(work, 0, np.int64),
        pointer(work, room, np.int64),
        pointer(work, 2 * room, np.int64),
        pointer(work, 3 * room, np.int64),
    )


@kernel(inline=True)
def has_bit(bits: Pointer, place: int) -> int:
    return int64((bits[place >> 6] >> np.uint64(place & 63)) & _ONE)


@kernel(inline=True)
def take_away(remnant: Remnant, node: int) -> int:
    """Leave the node's living neighbours in `near`, and return their number."""
    remnant.alive[node >> 6] ^= _ONE << np.uint64(node & 63)
    remnant.census[remnant.degrees[node]] -= 1
    n_near = _list_near(remnant, node)
    for k in range(n_near):
        degree = remnant.degrees[remnant.near[k]]
        remnant.degrees[remnant.near[k]] = degree - 1
        remnant.census[degree] -= 1
        remnant.census[degree - 1] += 1
    return n_near


@kernel(inline=True)
def _list_near(remnant: Remnant, node: int) -> int:
    count = 0
    for k in range(remnant.starts[node], remnant.starts[node + 1]):
        remnant.near[count] = remnant.neighbours[k]
        count += has_bit(remnant.alive, remnant.neighbours[k])
    return count


@kernel(inline=True)
def list_parents(remnant: Remnant, node: int, enough: int) -> int:
    """Write up to `enough` parents of a node that has neighbours, and return their number.

    All of them lie in N[w] of the first neighbour w, which is left in `near[0]`.
    """
    n_near, found = _list_near(remnant, node), 0
    anchor = remnant.near[0]
    for k in range(remnant.word_starts[anchor], remnant.word_starts[anchor + 1]):
        word = remnant.words[k]
        bits = remnant.alive[word] & ~(np.uint64(word == node >> 6) << np.uint64(node & 63))
        j = 0
        while j < n_near and bits:
            bits &= remnant.closed[remnant.near[j] * remnant.n_words + word]
            j += 1
        while bits:
            remnant.parents[found] = 64 * word + int64(trailing_zeros(bits))
            found += 1
            if found == enough:
                return found
            bits &= bits - _ONE
    return found


@kernel(inline=True)
def is_removable(remnant: Remnant, node: int) -> bool:
    """For a remnant of two nodes or more, in which any node of degree 0 or 1 has a parent."""
    return remnant.degrees[node] < 2 or list_parents(remnant, node, int64(1)) > 0


@kernel
def peel_to_core(
    links: Links, rows: np.ndarray, work: np.ndarray, removable: np.ndarray, in_core: np.ndarray
) -> None:
    """Mark the nodes that are removable at first, and unmark those that one full order removes."""
    remnant = remnant_in(links, rows, int64(0), work)
    n_left = n_waiting = remnant.n_nodes
    waiting = np.empty(n_left + len(links.neighbours), np.int64)
    for node in range(n_left):
        removable[node] = n_left > 1 and is_removable(remnant, node)
        waiting[node] = node
    while n_waiting and n_left > 1:
        n_waiting -= 1
        node = waiting[n_waiting]
        if in_core[node] and is_removable(remnant, node):
            in_core[node], n_left = False, n_left - 1
            for k in range(take_away(remnant, node)):
                waiting[n_waiting] = remnant.near[k]
                n_waiting += 1
