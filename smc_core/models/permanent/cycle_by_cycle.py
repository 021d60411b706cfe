"""Kou and McCullagh's sampler, which builds a permutation one cycle at a time.

From row i it takes a free column j with chance ∝ α^[j closes the cycle] Aᵢⱼ / Cⱼ, where Cⱼ is
column j's sum over the other unmatched rows; Cⱼ = 0 forces j. It goes on from row j or, if the
cycle has closed, from the first unmatched row. The target is the product of the terms so far, so
the weight grows by Cⱼ × the sum of those odds. The DPF weights each child by its own term.

After the parts that every particle has come the current row and, as floats, the sums C and the
levels below which subtraction has worn each one away and it is added up afresh.
"""

import math
from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.model import set_child
from smc_core.engine.vector_math import noise_key, uniform_at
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
from smc_core.models.permanent.structure import spans

_WORN = 1e-10


class CycleByCycle(NamedTuple):
    layout: Layout
    alpha: float
    matrix: np.ndarray
    reaches: np.ndarray  # (n, 4): the range of each row's non-zeros, then that of each column's
    sums_at: int  # where a particle's floats begin; the current row is just before

    @property
    def n_steps(self) -> int:
        return len(self.matrix)

    @property
    def max_children(self) -> int:
        return int(np.count_nonzero(self.matrix, axis=1).max(initial=1))

    def start(self, n_particles: int) -> np.ndarray:
        shared, sums = blank_particle(self.layout), self.matrix.sum(axis=0)
        floats = np.append(sums, _WORN * sums).view(np.int16)
        particle = np.append(np.pad(shared, (0, self.sums_at - len(shared))), floats)
        return np.tile(particle, (n_particles, 1))

    def move(
        self, step: int, particles: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        return _move(self, particles, noise_key(rng))

    def branch(self, step: int, particle: np.ndarray, children: np.ndarray) -> int:
        layout, row = self.layout, particle[self.sums_at - 1]
        closer, key, count = other_end(layout, particle, row), future_key(layout, particle), 0
        for column in range(self.reaches[row, 0], self.reaches[row, 1]):
            if self.matrix[row, column] > 0 and is_free(particle, column):
                term = self.matrix[row, column] * (self.alpha if column == closer else 1.0)
                child_key = key ^ key_change(layout, particle, row, column)
                set_child(children, count, column, math.log(term), child_key)
                count += 1
        return count

    def descend(self, step: int, particle: np.ndarray, choice: int) -> None:
        _follow(self.layout, particle, self.sums_at - 1, choice)


def by_cycles(matrix: np.ndarray, alpha: float, layout: Layout) -> CycleByCycle:
    reaches = np.column_stack([*spans(matrix.T != 0), *spans(matrix != 0)]) + np.array([0, 1, 0, 1])
    return CycleByCycle(layout, alpha, matrix, reaches, len(blank_particle(layout)) // 4 * 4 + 4)


@kernel(inline=True)
def _follow(layout: Layout, particle: np.ndarray, row_at: int, column: int) -> None:
    row = particle[row_at]
    head = other_end(layout, particle, row)
    take(layout, particle, row, column)
    if column == head:
        while column < layout.n - 1 and not is_free(particle, column):
            column += 1
    particle[row_at] = column


@kernel
def _move(model: CycleByCycle, particles: np.ndarray, noise: int) -> np.ndarray:
    """A used column's sum is set to ∞, which gives it odds of zero."""
    layout, n = model.layout, model.layout.n
    odds, log_increments = np.empty(n), np.full(len(particles), -np.inf)
    for i in range(len(particles)):
        particle = particles[i]
        row = particle[model.sums_at - 1]
        closer = other_end(layout, particle, row)
        if not is_free(particle, closer):
            continue
        first, last = model.reaches[row, 0], model.reaches[row, 1]
        floats = particle[model.sums_at :].view(np.float64)
        entries, sums, worn = model.matrix[row, first:last], floats[first:last], floats[n + first :]
        total, n_worn = _take_out_row(entries, sums, worn, odds)
        n_forced, choice = 0, 0
        if n_worn:
            total = 0.0
            for k in range(len(sums)):
                if sums[k] <= worn[k]:
                    sums[k] = _sum_afresh(model, particle, first + k, closer)
                    worn[k] = _WORN * sums[k]
                    odds[k] = entries[k] / sums[k]
                if not odds[k] < 1e290:
                    n_forced, choice = n_forced + 1, k
                total += odds[k]
        if n_forced:
            weight = entries[choice] * (model.alpha if first + choice == closer else 1.0)
        else:
            if first <= closer < last:
                odds[closer - first] *= model.alpha
                total = _total(odds[: len(sums)])
            choice = _pick(odds[: len(sums)], uniform_at(noise + i) * total)
            weight = total * sums[choice]
        if n_forced > 1 or not 0 < weight < np.inf:
            kill(layout, particle)
            continue
        log_increments[i], sums[choice] = math.log(weight), np.inf
        _follow(layout, particle, model.sums_at - 1, first + choice)
    return log_increments


@kernel(fast=True, inline=True)
def _take_out_row(
    entries: np.ndarray, sums: np.ndarray, worn: np.ndarray, odds: np.ndarray
) -> tuple[float, int]:
    total, n_worn = 0.0, 0
    for k in range(len(sums)):
        rest = sums[k] - entries[k]
        sums[k], odds[k] = rest, entries[k] / rest
        total += odds[k]
        n_worn += rest <= worn[k]
    return total, n_worn


@kernel(fast=True, inline=True)
def _total(odds: np.ndarray) -> float:
    total = 0.0
    for k in range(len(odds)):
        total += odds[k]
    return total


@kernel(inline=True)
def _pick(odds: np.ndarray, point: float) -> int:
    """Skips along sixteen at a time, with sums that use the vector lanes."""
    k = 0
    while k + 16 < len(odds):
        stretch = _total(odds[k : k + 16])
        if stretch > point:
            break
        point, k = point - stretch, k + 16
    while k < len(odds) - 1 and odds[k] <= point:
        point, k = point - odds[k], k + 1
    return k


@kernel(inline=True)
def _sum_afresh(model: CycleByCycle, particle: np.ndarray, column: int, closer: int) -> float:
    """The other unmatched rows are those with free columns, less the one that began the cycle."""
    total = 0.0
    for other in range(model.reaches[column, 2], model.reaches[column, 3]):
        if other != closer and is_free(particle, other):
            total += model.matrix[other, column]
    return total
