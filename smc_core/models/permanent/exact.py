"""Exact values, with floating point trusted only where it is safe.

A sum with no negative term is safe, and so is Glynn's on a balanced non-negative matrix. Anything
else may cancel. It is done in integers, since every float is a binary fraction; or, if that would
be slow, twice in floats with different rounding, and in integers only if the two disagree.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.models.permanent.layers import chances
from smc_core.models.permanent.matrices import as_alpha, as_matrix, clear_denominators, is_whole
from smc_core.models.permanent.residues import count_moduli, reconstruction_work
from smc_core.models.permanent.routes import (
    LINK_WORK,
    QUICK_WORK,
    Budget,
    Route,
    TooMuchWork,
    choose_route,
    count_links,
    find_layers,
)
from smc_core.models.permanent.scaling import balance, exponential
from smc_core.models.permanent.structure import blocks_of, matching_blocks

_AGREEMENT = Fraction(1, 10**9)
_MIN_TERMS_TO_COMPARE = 12  # rows; with fewer, two roundings could agree by chance
_MILD_ALPHA = 1e8  # past this, or its inverse, αⁿ may leave the range of a float

Pending = Callable[[], Fraction]


def exact_if_quick(matrix: Any, alpha: float = 1) -> Estimate | None:
    """The exact α-permanent, if it takes no more than a few tenths of a second."""
    return exact_within(as_matrix(matrix), as_alpha(alpha), QUICK_WORK)


def exact_within(matrix: np.ndarray, alpha: float, work: float) -> Estimate | None:
    blocks = blocks_of(matrix, keep_cycles=alpha != 1)
    if blocks is None or (blocks and alpha == 0):
        return Estimate.of_exact(0)
    budget, whole = Budget(work), is_whole(matrix) and alpha.is_integer()
    try:
        # Every block is paid for before any is summed, so that a refusal comes at once.
        pending = [_plan(block, alpha, whole, budget) for block in blocks]
        value = math.prod(finish() for finish in pending)
    except TooMuchWork:
        return None
    return Estimate.of_exact(int(value) if whole else Fraction(value))


def _plan(block: np.ndarray, alpha: float, whole: bool, budget: Budget) -> Pending:
    if len(block) == 1:
        return lambda: Fraction(alpha) * Fraction(block.item())
    route = choose_route(block, alpha, budget)
    signed = alpha < 0 or block.min() < 0
    few_terms = route.layers is not None or len(block) < _MIN_TERMS_TO_COMPARE
    if whole or (signed and few_terms) or not 1 / _MILD_ALPHA < abs(alpha) < _MILD_ALPHA:
        return _in_integers(route, alpha, budget)
    budget.spend(route.float_work * (1 + signed))
    return lambda: _in_floats(route, alpha, signed) or _in_integers(route, alpha, budget)()


def _in_integers(route: Route, alpha: float, budget: Budget) -> Pending:
    budget.spend(route.work_per_modulus)
    whole, denominator = clear_denominators(route.block)
    ratio = Fraction(alpha)
    n_moduli = count_moduli(whole, ratio)
    budget.spend((n_moduli - 1) * route.work_per_modulus + reconstruction_work(n_moduli))
    denominator *= ratio.denominator ** len(whole)
    return lambda: Fraction(route.in_integers(whole, ratio, n_moduli), denominator)


def _in_floats(route: Route, alpha: float, signed: bool) -> Fraction | None:
    """None if rounding may have spoilt the value."""
    block = route.block.astype(float)
    scaled, log_factor, balanced = balance(block)
    value = route.in_floats(scaled, alpha) * exponential(log_factor)
    if balanced and not signed:
        return value
    # Irregular factors on the rows and the columns change every rounding, the scaling's included.
    rows, columns = np.exp(-(np.sin(np.arange(1, 2 * len(block) + 1)) ** 2) / 9).reshape(2, -1)
    scaled, log_factor, _ = balance(block * rows[:, None] * columns)
    again = route.in_floats(scaled, alpha) * exponential(log_factor - np.log(rows * columns).sum())
    return value if abs(again - value) < _AGREEMENT * abs(value) else None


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
        linked = find_layers(block != 0, False, work)
        if linked is None:
            return None
        order, layers = linked
        work -= LINK_WORK * count_links(layers)
        found[np.ix_(rows[order], columns)] = chances(layers, balance(block[order]).matrix)
    return found
