"""Choosing an exact route for each block, and trusting floating point only where it is safe.

Integer matrices are done in integers. For the rest, a sum that may have cancelled is done twice,
with different rounding. If the two disagree, the entries are taken as the binary fractions that
they are, and it is done in integers too.

Work is counted in units that take about a nanosecond of one core.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.models.permanent import column_sets
from smc_core.models.permanent.glynn import glynn, glynn_whole
from smc_core.models.permanent.matrices import as_alpha, as_matrix, clear_denominators, is_whole
from smc_core.models.permanent.residues import count_moduli
from smc_core.models.permanent.scaling import balance
from smc_core.models.permanent.structure import log_set_counts, matching_blocks, narrow_order

QUICK_WORK = 6e8
_AGREEMENT = 1e-9
_LINK_WORK = 25
_ROW_WORK = 5e4  # Python's share, for each row of a sum over sets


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
    """One way to sum a block, in floats or in integers."""

    block: np.ndarray
    in_floats: Callable[[np.ndarray], Fraction]
    in_integers: Callable[[np.ndarray, int], int]
    float_work: float
    work_per_modulus: float


def exact_if_quick(matrix: Any, alpha: float = 1) -> Estimate | None:
    """The exact α-permanent, if it takes no more than a few tenths of a second."""
    return exact_within(as_matrix(matrix), as_alpha(alpha), QUICK_WORK)


def exact_within(matrix: np.ndarray, alpha: float, work: float) -> Estimate | None:
    blocks = matching_blocks(matrix)
    if blocks is None:
        return Estimate.of_exact(0)
    if alpha != 1:
        return None
    budget, whole = Budget(work), is_whole(matrix)
    try:
        routes = [_route(matrix[np.ix_(*block)], budget) for block in blocks]
        value = math.prod(_evaluate(routes, whole, budget))
    except TooMuchWork:
        return None
    return Estimate.of_exact(int(value) if whole else value)


def _evaluate(routes: list[Route], whole: bool, budget: Budget) -> list[Fraction]:
    """Every block is paid for before any is summed, so that a refusal comes at once."""
    if whole:
        return [finish() for finish in [_in_integers(route, budget) for route in routes]]
    budget.spend(sum(route.float_work * (1 + (route.block < 0).any()) for route in routes))
    return [_in_floats(route) or _in_integers(route, budget)() for route in routes]


def _in_integers(route: Route, budget: Budget) -> Callable[[], Fraction]:
    whole, denominator = clear_denominators(route.block)
    n_moduli = count_moduli(whole)
    budget.spend(n_moduli * route.work_per_modulus)
    return lambda: Fraction(route.in_integers(whole, n_moduli), denominator)


def _in_floats(route: Route) -> Fraction | None:
    """None if rounding may have spoilt the value."""
    if len(route.block) == 1:
        return Fraction(route.block[0, 0])
    scaled, log_factor, balanced = balance(route.block)
    value = route.in_floats(scaled)
    if not balanced or (scaled < 0).any():
        jitter = np.exp(0.1 * np.sin(np.arange(1, len(scaled) + 1)))
        again = route.in_floats(scaled * jitter[:, None]) / Fraction(jitter.prod())
        if abs(again - value) >= Fraction(_AGREEMENT) * abs(value):
            return None
    power, rest = divmod(log_factor, math.log(2))
    return value * Fraction(math.exp(rest)) * Fraction(2) ** int(power)


def _route(block: np.ndarray, budget: Budget) -> Route:
    n = len(block)
    if n == 1:
        return Route(block, lambda m: Fraction(m[0, 0]), lambda m, _: int(m[0, 0]), 0, 0)
    glynn_work = 0.012 * n * 2.0 ** min(n, 200)
    if glynn_work > 4 * n * _ROW_WORK:
        linked = _link(block, min(glynn_work, budget.left))
        if linked:
            order, layers = linked
            n_links = sum(len(layer.links) for layer in layers)
            budget.spend(n_links * _LINK_WORK)
            return Route(
                block[order],
                partial(_over_sets, layers),
                lambda whole, n_moduli: column_sets.sum_whole(whole, layers, n_moduli),
                n_links,
                n_links,
            )
    if glynn_work > budget.left:
        raise TooMuchWork
    return Route(block, lambda m: Fraction(glynn(m)), glynn_whole, glynn_work, 2 * glynn_work)


def _over_sets(layers: list[column_sets.Layer], matrix: np.ndarray) -> Fraction:
    value, power = column_sets.sum_floats(matrix, layers)
    return Fraction(value) * Fraction(2) ** power


def _link(block: np.ndarray, work: float) -> tuple[np.ndarray, list[column_sets.Layer]] | None:
    """An order of the rows and its layers, if they can be found with this much work."""
    pattern = block != 0
    order = narrow_order(pattern)
    max_links = min(work / _LINK_WORK, limits.MAX_RUN_BYTES / 24)
    # The bound counts sets that no matching reaches, and the sparser the matrix, the more of them.
    slack = 1 if pattern.mean() > 0.5 else 1000
    if np.logaddexp.reduce(log_set_counts(pattern[order])) > math.log(slack * max_links + 1):
        return None
    layers = column_sets.link_sets(pattern[order], max_links)
    return (order, layers) if layers else None


def entry_chances(matrix: Any) -> np.ndarray | None:
    """Each entry's chance of being in a matching drawn in proportion to its product.

    None if that is not quick to find, if an entry is negative or if there is no matching.
    """
    matrix = as_matrix(matrix).astype(float)
    blocks = matching_blocks(matrix)
    if blocks is None or (matrix < 0).any():
        return None
    found, work = np.zeros(matrix.shape), QUICK_WORK
    for rows, columns in blocks:
        block = matrix[np.ix_(rows, columns)]
        if len(block) == 1:
            found[rows, columns] = 1
            continue
        linked = _link(block, work)
        if linked is None:
            return None
        order, layers = linked
        work -= _LINK_WORK * sum(len(layer.links) for layer in layers)
        scaled = balance(block[order]).matrix
        found[np.ix_(rows[order], columns)] = column_sets.chances(scaled, layers)
    return found
