"""Growing a permutation one row at a time, in a fixed order.

The target after t rows is the product of the entries chosen, times α for each closed cycle, times
a *twist* ψₜ = Π over free columns j of rₜⱼ, which guesses at what the other rows will bring. Row t
takes a free column j with chance ∝ Aₜⱼ / rₜ₊₁,ⱼ (times α if that closes a cycle), and the weight
grows by the sum of those odds times Π rₜ₊₁,ⱼ / rₜⱼ. Plain sequential sampling has r = 1. No column
is free at the end, so the estimate is unbiased whatever r is.

If α ≠ 1, the twist also has a factor for each open path, its *hope* of closing at its next step.
The odds allow for it as if the row and the column were both alone, and the weight corrects that.

Both sums over free columns come from tables, made once a step, with an entry for each of the 256
states of eight columns. That makes a particle's step n/8 look-ups.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.model import set_child
from smc_core.engine.vector_math import noise_key, scramble, uniform_at, vector_log
from smc_core.models.permanent.particles import (
    Layout,
    blank_particle,
    future_key,
    is_free,
    key_change,
    kill,
    other_end,
    take,
)

_STREAMS = 1024
_SHUFFLED_TOGETHER = 4096  # few enough to stay in the cache
_GOLDEN = (math.sqrt(5) - 1) / 2


class RowByRow(NamedTuple):
    """Tables have a row for each step, and columns padded with zeros to a multiple of eight."""

    layout: Layout
    alpha: float
    rows: np.ndarray  # the row that each step matches
    odds: np.ndarray  # Aₜⱼ hopesₜⱼ / rₜ₊₁,ⱼ
    drifts: np.ndarray  # log(rₜ₊₁,ⱼ / rₜⱼ)
    log_scales: np.ndarray  # (steps,), a constant added to each step's log increments
    deadlines: np.ndarray  # (n,), the step at which a column still free must be taken
    hopes: np.ndarray  # (n, n), the twist of an open path by its head and tail; unused at α = 1
    spread: bool  # whether like particles spread their draws evenly

    @property
    def n_steps(self) -> int:
        return len(self.rows)

    @property
    def max_children(self) -> int:
        return int(np.count_nonzero(self.odds, axis=1).max(initial=1))

    def start(self, n_particles: int) -> np.ndarray:
        return np.tile(blank_particle(self.layout), (n_particles, 1))

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        return _move(self, step, particles, noise_key(rng))

    def branch(self, step: int, particle: np.ndarray, children: np.ndarray) -> int:
        layout, row, odds = self.layout, self.rows[step], self.odds[step]
        log_shared, n_due = self.log_scales[step], 0
        for column in range(layout.n):
            if is_free(particle, column):
                log_shared += self.drifts[step, column]
                n_due += self.deadlines[column] == step
        closer = other_end(layout, particle, row) if layout.ends else -1
        key, count = future_key(layout, particle), 0
        for column in range(layout.n):
            allowed = n_due == (self.deadlines[column] == step)
            if odds[column] > 0 and allowed and is_free(particle, column):
                term = odds[column] * (self.alpha if column == closer else 1.0)
                term = math.log(term * _hope_ratio(layout, self.hopes, particle, row, column))
                child_key = key ^ key_change(layout, particle, row, column)
                set_child(children, count, column, log_shared + term, child_key)
                count += 1
        return count

    def descend(self, step: int, particle: np.ndarray, choice: int) -> None:
        take(self.layout, particle, self.rows[step], choice)


@kernel
def _move(model: RowByRow, step: int, particles: np.ndarray, noise: int) -> np.ndarray:
    layout, row, odds = model.layout, model.rows[step], model.odds[step]
    words, odds_sums, drift_sums = _tabulate(odds, model.drifts[step])
    due, hopes = _due_columns(model.deadlines, step), model.hopes
    edges, draws = np.zeros(len(words) + 1), np.zeros(_STREAMS, np.int32)
    totals, log_increments = np.empty(len(particles)), np.empty(len(particles))
    for i in _shuffled(len(particles), noise + _STREAMS + len(particles)):
        particle = particles[i]
        closer = other_end(layout, particle, row) if layout.ends else 0
        closer_word, closer_bit = closer >> 3, (1 << (closer & 7)) if layout.ends else 0
        total, drift = 0.0, model.log_scales[step]
        # The closing column is taken out of the tables' sums, and comes last with its factor α.
        particle[np.uint32(closer_word)] &= ~closer_bit
        for k in range(len(words)):
            free = np.uint8(particle[words[k]])
            total += odds_sums[k, free]
            drift += drift_sums[k, free]
            edges[k + 1] = total
        others = total
        if layout.ends:
            total += model.alpha * odds[np.uint32(closer)]
            drift += model.drifts[step, np.uint32(closer)]

        uniform = _spread_uniform(noise, total, draws) if model.spread else uniform_at(noise + i)
        point, column = uniform * total, closer
        if point < others:
            k = 0
            for edge in range(1, len(words)):
                k += edges[edge] <= point
            free = np.uint8(particle[words[np.uint32(k)]])
            column = 8 * words[np.uint32(k)] + _find_bit(odds_sums[k], free, point, edges[k])
        particle[np.uint32(closer_word)] |= closer_bit

        n_due = 0
        for forced in due:
            now = is_free(particle, forced)
            n_due += now
            column = forced if now else column
        if n_due:
            total = odds[column] * (model.alpha if closer_bit and column == closer else 1.0)
        if n_due > 1 or total < 1e-300 or not is_free(particle, column):
            kill(layout, particle)
            total, drift = 1.0, -np.inf
        else:
            total *= _hope_ratio(layout, hopes, particle, row, column)
            take(layout, particle, row, column)
        totals[i], log_increments[i] = total, drift
    for i in range(len(particles)):
        log_increments[i] += vector_log(totals[i])
    return log_increments


@kernel(inline=True)
def _hope_ratio(
    layout: Layout, hopes: np.ndarray, particle: np.ndarray, row: int, column: int
) -> float:
    """The change in the paths' twist, over the one that the odds took for granted."""
    if not layout.ends:
        return 1.0
    head = np.uint32(other_end(layout, particle, row))
    tail = np.uint32(other_end(layout, particle, column))
    old, assumed = hopes[head, np.uint32(row)], hopes[np.uint32(row), np.uint32(column)]
    return hopes[head, tail] / (old * assumed * hopes[np.uint32(column), tail])


@kernel(inline=True)
def _spread_uniform(noise: int, total: float, draws: np.ndarray) -> float:
    """Particles with the same total odds take turns round a circle, by the golden angle.

    Each draw is uniform, so the estimate stays unbiased, but together they cover (0, 1) evenly.
    """
    stream = np.int64(scramble(np.float64(total).view(np.uint64)) % np.uint64(_STREAMS))
    draws[stream] += 1
    turns = uniform_at(noise + int(stream)) + draws[stream] * _GOLDEN
    return turns - np.floor(turns)


@kernel
def _shuffled(count: int, noise: int) -> np.ndarray:
    """The order of turns. Weights in a regular pattern would beat with systematic resampling."""
    order = np.empty(count, np.int32)
    for i in range(count):
        other = i - int(uniform_at(noise + i) * (i % _SHUFFLED_TOGETHER + 1))
        order[i] = order[other]
        order[other] = i
    return order


@kernel(inline=True)
def _find_bit(sums: np.ndarray, free: np.uint8, point: float, edge: float) -> int:
    """The bit at which edge + the sum over the lower free bits passes `point`."""
    bit = 0
    for width in (4, 2, 1):
        bit += width * (edge + sums[np.uint8(free & ((1 << (bit + width)) - 1))] <= point)
    return bit


@kernel
def _tabulate(odds: np.ndarray, drifts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The words that this step touches, and the two sums over every subset of each."""
    words, count = np.empty(len(odds) // 8, np.uint32), 0
    for word in range(len(words)):
        touched = False
        for column in range(8 * word, 8 * word + 8):
            touched |= (odds[column] != 0) | (drifts[column] != 0)
        words[count] = word
        count += touched
    return words[:count], _subset_sums(odds, words[:count]), _subset_sums(drifts, words[:count])


@kernel
def _subset_sums(values: np.ndarray, words: np.ndarray) -> np.ndarray:
    sums = np.empty((len(words), 256))
    for k in range(len(words)):
        sums[k, 0] = 0.0
        for bit in range(8):
            value, without, including = values[8 * words[k] + bit], sums[k], sums[k, 1 << bit :]
            for subset in range(1 << bit):
                including[subset] = without[subset] + value
    return sums


@kernel
def _due_columns(deadlines: np.ndarray, step: int) -> np.ndarray:
    due, count = np.empty(len(deadlines), np.int64), 0
    for column in range(len(deadlines)):
        due[count] = column
        count += deadlines[column] == step
    return due[:count]
