"""The exact ways to sum one block, what each costs, and the choice among them.

Work is counted in units that take about a nanosecond of one core.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from smc_core import limits
from smc_core.models.permanent import determinant, glynn, layers, states, subsets
from smc_core.models.permanent.layers import Layer
from smc_core.models.permanent.structure import log_set_counts, narrow_order

QUICK_WORK = 6e8
LINK_WORK = 25
_SLACK = 14
_ROW_WORK = 5e4  # Python's share, for each row of a sum over states


class TooMuchWork(Exception):
    """No exact route fits the budget."""


class Budget:
    def __init__(self, work: float) -> None:
        self.left = work

    def spend(self, work: float) -> None:
        if work > self.left:
            raise TooMuchWork
        self.left -= work


class Route(NamedTuple):
    block: np.ndarray  # in the order that the route takes it
    in_floats: Callable[[np.ndarray, float], Fraction]
    in_integers: Callable[[np.ndarray, Fraction, int], int]  # qⁿ per_α for α = p/q, given moduli
    float_work: float
    work_per_modulus: float
    layers: list[Layer] | None = None


def choose_route(block: np.ndarray, alpha: float | None, budget: Budget) -> Route:
    """The cheapest route for a block that does not split. No α means one that serves them all."""
    dense = _dense_route(block, alpha)
    if dense.float_work > 4 * len(block) * _ROW_WORK and not (alpha == -1 and block.all()):
        sparse = sparse_route(block, alpha != 1, min(dense.float_work, budget.left))
        if sparse:
            budget.spend(sparse.float_work * LINK_WORK)
            return sparse
    if dense.float_work > budget.left:
        raise TooMuchWork
    return dense


def _dense_route(block: np.ndarray, alpha: float | None) -> Route:
    n = len(block)
    if alpha == -1:
        per_modulus = n**3 / 8 + 50 * n**2 + 5000 * n
        return Route(block, determinant.in_floats, determinant.in_integers, n**3 / 30, per_modulus)
    size = min(n, 200)
    if alpha == 1:
        work = 0.012 * n * 2.0**size
        return Route(block, glynn.in_floats, glynn.in_integers, work, 3 * work + 1e5)
    work = 3 * n * 2.0**size if subsets.n_bytes(size) <= limits.MAX_RUN_BYTES else math.inf
    return Route(block, subsets.sum_floats, subsets.sum_whole, work, 2 * work + 1e5)


def sparse_route(block: np.ndarray, with_paths: bool, work: float) -> Route | None:
    """The sum over states, if they can be found with this much work."""
    found = find_layers(block != 0, with_paths, work)
    if found is None:
        return None
    order, linked = found
    n_links = count_links(linked)
    return Route(
        block[np.ix_(order, order)] if with_paths else block[order],
        partial(layers.sum_floats, linked),
        partial(layers.sum_whole, linked),
        n_links,
        n_links + 500 * int(np.count_nonzero(block)),
        linked,
    )


def find_layers(
    pattern: np.ndarray, with_paths: bool, work: float
) -> tuple[np.ndarray, list[Layer]] | None:
    """An order of the rows (and, with paths, of the columns) and the layers in that order."""
    # A path keeps a node in play until both its row and its column are done.
    order = narrow_order(pattern | np.eye(len(pattern), dtype=bool) if with_paths else pattern)
    ordered = pattern[np.ix_(order, order)] if with_paths else pattern[order]
    max_links = min(work / LINK_WORK, limits.MAX_RUN_BYTES / 24)
    # A guess, to spare a hopeless attempt. It counts sets that a sparse matrix never reaches.
    log_states = log_set_counts(ordered) * (1.5 if with_paths else 1)
    log_links = np.logaddexp.reduce(log_states + np.log(ordered.sum(axis=1) / 2))
    if log_links > math.log(max_links + 1) + _SLACK * (1 - pattern.mean()) ** 2:
        return None
    link = states.link_open_paths if with_paths else states.link_column_sets
    linked = link(ordered, max_links)
    return (order, linked) if linked else None


def count_links(linked: list[Layer]) -> int:
    return sum(len(layer.links) for layer in linked)
