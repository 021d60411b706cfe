"""Counting self-avoiding walks on the square lattice, by Rosenbluth's growth.

c_n is the number of n-step walks from the origin that visit no site twice. A particle grows one
walk, choosing uniformly among the k_t free neighbours of its end at step t. That walk has chance
1 / (k_1 ⋯ k_n), so the weight k_1 ⋯ k_n has mean c_n. A trapped walk has weight 0. The DPF takes
every free neighbour, each with weight 1, and is exact while c_n ≤ N.

A site is the complex number x + iy, and a particle is the row of its walk's sites.
"""

from typing import NamedTuple

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.model import set_child

DIRECTIONS = (1 + 0j, 1j, -1 + 0j, -1j)


class SelfAvoidingWalk(NamedTuple):
    n_steps: int
    max_children: int = 4

    def start(self, n_particles: int) -> np.ndarray:
        return np.zeros((n_particles, self.n_steps + 1), np.complex64)

    def move(
        self, step: int, walks: np.ndarray, weights: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        counts = np.zeros(len(walks))
        for index, walk in enumerate(walks):
            free = _free_directions(walk, step)
            counts[index] = len(free)
            # A trapped walk stands still, and so stays trapped.
            stride = DIRECTIONS[free[rng.integers(0, len(free))]] if free else 0j
            walk[step + 1] = walk[step] + stride
        return np.log(counts)

    def branch(self, step: int, walk: np.ndarray, children: np.ndarray) -> int:
        free, key = _free_directions(walk, step), _key(walk, step)
        for index, choice in enumerate(free):
            set_child(children, index, choice, 0.0, 5 * key + choice)
        return len(free)

    def descend(self, step: int, walk: np.ndarray, choice: int) -> None:
        walk[step + 1] = walk[step] + DIRECTIONS[choice]


@kernel
def _free_directions(walk: np.ndarray, step: int) -> list[int]:
    return [choice for choice in range(4) if walk[step] + DIRECTIONS[choice] not in walk[:step]]


@kernel
def _key(walk: np.ndarray, step: int) -> int:
    """The strides so far as digits in base 5, modulo 2⁶⁴, so that merging keeps walks apart."""
    key = 0
    for stride in walk[1 : step + 1] - walk[:step]:
        key = 5 * key + int(stride.real + 2 * stride.imag)
    return key


def count_walks(n_steps: int, walk: tuple[tuple[int, int], ...] = ((0, 0),)) -> int:
    """The ways to add `n_steps` to a walk, by enumeration. The time grows like 2.64ⁿ."""
    if n_steps == 0:
        return 1
    x, y = walk[-1]
    sites = ((x + 1, y), (x, y + 1), (x - 1, y), (x, y - 1))
    return sum(count_walks(n_steps - 1, (*walk, site)) for site in sites if site not in walk)
