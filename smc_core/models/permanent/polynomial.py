"""The whole polynomial in α. The coefficient of αᵏ sums the permutations with k cycles.

Non-negative real entries are summed in floating point, with nothing subtracted. All others are
summed in integers. The polynomials of the blocks multiply.

A dense block's coefficients share one scale, so the smallest can underflow. The product is then
taken again with a bound on what was lost, which shows the coefficients that the loss can reach.
"""

import decimal
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from functools import reduce as fold
from typing import Any, NamedTuple

import numpy as np

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.errors import InputError
from smc_core.models.permanent import layers, subsets
from smc_core.models.permanent.matrices import as_ints, as_matrix, clear_denominators, is_whole
from smc_core.models.permanent.residues import count_moduli, moduli, reconstruct, reduce
from smc_core.models.permanent.routes import QUICK_WORK, Budget, TooMuchWork, choose_route
from smc_core.models.permanent.scaling import balance
from smc_core.models.permanent.structure import blocks_of

# Decimals stand in for floats, whose range is too small for the coefficients of a large matrix.
_WIDE_FLOATS = decimal.Context(prec=19, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_OBJECT_WORK = 120  # for one product and one sum of Python numbers
_LOG_SAFE = math.log(1e-290)  # a product of scaled entries above this has not underflowed
_MOST_LOST = Decimal("1e-295")  # of a scaled block's coefficient, when products do underflow


class _Factor(NamedTuple):
    """One block's polynomial."""

    coefficients: Any
    lost: Decimal | int = 0  # a bound on what underflow took from each


def alpha_polynomial(matrix: Any) -> list[Estimate]:
    """The exact coefficients of α⁰, α¹, …, αⁿ in per_α(matrix)."""
    matrix = as_matrix(matrix)
    found = _polynomial_within(matrix, limits.MAX_EXACT_WORK)
    if found is None:
        n = len(matrix)
        raise InputError(
            f"The polynomial of this {n} × {n} matrix is past the limit on exact work."
        )
    return found


def polynomial_if_quick(matrix: Any) -> list[Estimate] | None:
    """The same, if it takes no more than about a second."""
    return _polynomial_within(as_matrix(matrix), 2 * QUICK_WORK)


def _polynomial_within(matrix: np.ndarray, work: float) -> list[Estimate] | None:
    blocks = blocks_of(matrix, keep_cycles=True)
    if blocks is None:
        return [Estimate.of_exact(0)] * (len(matrix) + 1)
    budget, whole, denominator = Budget(work), is_whole(matrix), 1
    in_integers = whole or bool(matrix.min() < 0)
    if in_integers:
        cleared = [clear_denominators(block) for block in blocks]
        blocks, denominator = [block for block, _ in cleared], math.prod(d for _, d in cleared)
    try:
        pending = [_plan(block, in_integers, budget) for block in blocks]
    except TooMuchWork:
        return None
    with decimal.localcontext(_WIDE_FLOATS):
        factors = [finish() for finish in pending]
        product = most = _multiply(factor.coefficients for factor in factors)
        if any(factor.lost for factor in factors):
            most = _multiply([0, *(c + lost for c in found[1:])] for found, lost in factors)
        short = (most - product) * 10**10 > abs(product)
    exact = [Estimate.of_exact(c if whole else Fraction(c) / denominator) for c in product]
    doubt = "its terms are too small for floating point"
    return [replace(c, exact=False, doubt=doubt) if short[k] else c for k, c in enumerate(exact)]


def _multiply(polynomials: Iterable[Any]) -> np.ndarray:
    return fold(np.convolve, (np.array(p, object) for p in polynomials), np.ones(1, object))


def _plan(block: np.ndarray, in_integers: bool, budget: Budget) -> Callable[[], _Factor]:
    n = len(block)
    route = choose_route(block, None, budget)
    block, linked = route.block, route.layers
    n_moduli = count_moduli(block, Fraction(1)) if in_integers else 1
    if linked:
        budget.spend(route.float_work * n / 2 * (_OBJECT_WORK + 2 * n_moduli))
        most_states = max(layer.n_states for layer in linked)
        if most_states * n * (200 + 16 * n_moduli) > limits.MAX_RUN_BYTES:
            raise TooMuchWork
        return lambda: _Factor(layers.sum_by_cycles(linked, _as_objects(block, in_integers)))
    if 2 * subsets.n_bytes(n) > limits.MAX_RUN_BYTES:
        raise TooMuchWork
    budget.spend(n * route.float_work * (2 * n_moduli if in_integers else 1))
    return lambda: _dense_integers(block, n_moduli) if in_integers else _dense_floats(block)


def _as_objects(block: np.ndarray, in_integers: bool) -> np.ndarray:
    numbers, places = np.zeros(block.shape, object), block != 0
    convert = as_ints if in_integers else np.frompyfunc(_WIDE_FLOATS.create_decimal, 1, 1)
    numbers[places] = convert(block[places])
    return numbers


def _dense_integers(whole: np.ndarray, n_moduli: int) -> _Factor:
    residues = [subsets.sum_by_cycles(reduce(whole, m), m) for m in moduli(n_moduli)]
    return _Factor([reconstruct(coefficient) for coefficient in zip(*residues, strict=True)])


def _dense_floats(block: np.ndarray) -> _Factor:
    scaled, log_factor, _ = balance(block)
    factor = Decimal(log_factor).exp()
    coefficients = [Decimal(found) * factor for found in subsets.sum_by_cycles(scaled)]
    least = scaled.min(axis=1, where=block > 0, initial=1)
    safe = least.all() and np.log(least).sum() > _LOG_SAFE
    return _Factor(coefficients, 0 if safe else _MOST_LOST * factor)


def cycle_chances(polynomial: list[Estimate], alpha: float) -> np.ndarray:
    """The chance of 0, 1, …, n cycles, when permutations are drawn in proportion to their terms."""
    logs = np.array([coefficient.log_value for coefficient in polynomial])
    if alpha <= 0 or any(c.sign < 0 for c in polynomial) or logs.max() == -np.inf:
        raise InputError("Terms are chances only if α > 0, none is negative and one is positive.")
    logs += np.arange(len(logs)) * math.log(alpha)
    return np.exp(logs - np.logaddexp.reduce(logs))
