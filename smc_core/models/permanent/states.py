"""The states of a partial matching after each row, and the links between them.

At α = 1 all that matters is the set of columns used. Only columns that some earlier and some later
row can both use need a bit, and a set that leaves a column unused after its last row is dropped.

At other α the open paths i → σ(i) → ⋯ matter too, since they decide which entries close cycles.
Each node in play then has a byte, which says that it is alone, that it is inside a path or cycle,
or where the other end of its path is. A tridiagonal matrix has two states a row, and the sum over
them is the three-term recurrence.
"""

from collections.abc import Callable

import numpy as np

from smc_core import limits
from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint
from smc_core.engine.vector_math import scramble
from smc_core.models.permanent.layers import Layer
from smc_core.models.permanent.structure import spans

_ALONE, _INSIDE, _FIRST_SLOT = 0, 1, 2
Grown = tuple[np.ndarray, np.ndarray]  # states and links; there are none if they would not fit


def link_column_sets(pattern: np.ndarray, max_links: float) -> list[Layer] | None:
    """The layers of a pruned pattern, or None as soon as they look like passing `max_links`."""
    first, last = spans(pattern)
    bits = _share_slots(first, last)
    words, masks = bits // 64, np.uint64(1) << (bits % 64).astype(np.uint64)

    def grow(states: np.ndarray, row: int, columns: np.ndarray, capacity: int) -> Grown:
        due = np.zeros_like(states[0])
        np.bitwise_or.at(due, words[last == row], masks[last == row])
        return _grow_sets(states, words[columns], masks[columns], due, capacity)

    return _link(pattern, words.max() + 1, grow, max_links)


def link_open_paths(pattern: np.ndarray, max_links: float) -> list[Layer] | None:
    """The same, for any α."""
    last = spans(pattern)[1]
    enters, leaves = spans(pattern | np.eye(len(pattern), dtype=bool))
    slots = _share_slots(enters, leaves) + _FIRST_SLOT
    if slots.max() > 255:
        return None

    def grow(states: np.ndarray, row: int, columns: np.ndarray, capacity: int) -> Grown:
        nodes = np.append(columns, row)
        facts = np.array([slots[nodes], nodes < row, last[nodes] == row, leaves[nodes] == row])
        return _grow_paths(states, facts, capacity)

    return _link(pattern, slots.max() // 8 + 1, grow, max_links)


def _link(
    pattern: np.ndarray, width: int, grow: Callable[..., Grown], max_links: float
) -> list[Layer] | None:
    states, layers = np.zeros((1, width), np.uint64), []
    for row, entries in enumerate(pattern):
        checkpoint("Summing row by row", row / len(pattern))
        columns = np.flatnonzero(entries)
        # The layers to come are seldom much smaller than this one, so give up early.
        room = max_links / min(1 + (len(pattern) - row) // 4, 16)
        room = min(room, limits.MAX_RUN_BYTES / (16 * width + 64))
        if len(states) * len(columns) > 16 * room:
            return None
        states, links = grow(states, row, columns, int(min(len(states) * len(columns), room)))
        if not len(states):
            return None
        max_links -= len(links)
        layers.append(Layer(columns, links.copy(), len(states)))
    return layers


def _share_slots(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """A place in the state for each column. Those never in play together may share one."""
    slots, busy_until = np.empty(len(first), int), np.full(len(first), -1)
    for column in np.argsort(first):
        slots[column] = (busy_until < first[column]).argmax()
        busy_until[slots[column]] = last[column]
    return slots


@kernel
def _grow_sets(
    states: np.ndarray, words: np.ndarray, masks: np.ndarray, due: np.ndarray, capacity: int
) -> Grown:
    grown, links, places = _make_room(capacity, states.shape[1])
    n_states = n_links = 0
    for parent in range(len(states)):
        for choice in range(len(words)):
            if states[parent, words[choice]] & masks[choice]:
                continue
            missed = np.uint64(0)
            for w in range(len(due)):
                word = states[parent, w] | (masks[choice] if w == words[choice] else np.uint64(0))
                missed |= due[w] & ~word
                grown[n_states, w] = word & ~due[w]
            if missed:
                continue
            if n_links == capacity:
                return grown[:0], links[:0]
            child = _place(grown, n_states, places)
            links[n_links, 0], links[n_links, 1], links[n_links, 2] = parent, choice, child
            n_states, n_links = max(n_states, child + 1), n_links + 1
    return grown[:n_states], links[:n_links]


@kernel
def _grow_paths(states: np.ndarray, facts: np.ndarray, capacity: int) -> Grown:
    """`facts` has a column for each of the row's choices, and a last one for the row itself."""
    slots, matched, due, leaving = facts[0], facts[1], facts[2], facts[3]
    grown, links, places = _make_room(capacity, states.shape[1])
    before, after = states.view(np.uint8), grown.view(np.uint8)
    n_choices, own = len(slots) - 1, slots[-1]
    n_states = n_links = 0
    for parent in range(len(states)):
        n_due = 0
        for choice in range(n_choices):
            n_due += due[choice] and _is_free(before[parent, slots[choice]], matched[choice])
        for choice in range(n_choices):
            slot = slots[choice]
            if n_due != due[choice] or not _is_free(before[parent, slot], matched[choice]):
                continue
            if n_links == capacity:
                return grown[:0], links[:0]
            for w in range(states.shape[1]):
                grown[n_states, w] = states[parent, w]
            head = own if before[parent, own] == _ALONE else before[parent, own]
            tail = slot if before[parent, slot] == _ALONE else before[parent, slot]
            after[n_states, own] = after[n_states, slot] = _INSIDE
            if slot != head:
                after[n_states, head], after[n_states, tail] = tail, head
            for node in range(len(slots)):
                if leaving[node]:
                    after[n_states, slots[node]] = _ALONE
            child = _place(grown, n_states, places)
            links[n_links, 0], links[n_links, 2] = parent, child
            links[n_links, 1] = choice + n_choices * (slot == head)
            n_states, n_links = max(n_states, child + 1), n_links + 1
    return grown[:n_states], links[:n_links]


@kernel(inline=True)
def _is_free(byte: int, matched: int) -> bool:
    """A path's first node has a free column, and its last has an unmatched row."""
    return byte != _INSIDE if matched else byte == _ALONE


@kernel
def _make_room(capacity: int, width: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """States, links, and a hash table that holds each state's index plus one."""
    size = 2
    while size < 2 * capacity:
        size *= 2
    grown = np.empty((capacity + 1, width), np.uint64)
    return grown, np.empty((capacity, 3), np.int32), np.zeros(size, np.int32)


@kernel(inline=True)
def _place(states: np.ndarray, newest: int, places: np.ndarray) -> int:
    """The index of an earlier state equal to states[newest], or else `newest`, now on record."""
    key = np.uint64(0)
    for w in range(states.shape[1]):
        key = scramble(key ^ states[newest, w])
    spot = np.int64(key >> np.uint64(1)) & (len(places) - 1)
    while places[spot]:
        difference = np.uint64(0)
        for w in range(states.shape[1]):
            difference |= states[places[spot] - 1, w] ^ states[newest, w]
        if not difference:
            return places[spot] - 1
        spot = (spot + 1) & (len(places) - 1)
    places[spot] = newest + 1
    return newest
