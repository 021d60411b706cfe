"""Exact integers from arithmetic modulo several numbers, in floats so that it fills vector lanes.

A fused multiply-add gives the rounding error of a product exactly, so residues can have 48 bits.
The Chinese remainder theorem then puts the integer together.
"""

import math
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from smc_core.engine.compiling import kernel

_BITS = 48


@intrinsic
def _fused(context: Any, x: Any, y: Any, z: Any) -> Any:
    """x y + z, rounded once."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.fma(*arguments)

    return types.float64(types.float64, types.float64, types.float64), generate


@kernel(inline=True)
def times_modulo(x: float, y: float, modulus: float, inverse: float) -> float:
    """A residue of x y, smaller than the modulus in size, for whole numbers with |x y| < 2⁹⁸."""
    product = x * y
    return _fused(-np.rint(product * inverse), modulus, product) + _fused(x, y, -product)


def count_moduli(whole: np.ndarray, extra_bits: float = 0) -> int:
    """How many moduli tell apart all the values that this matrix's permanent could take."""
    bits = sum(math.log2(max(total, 1)) for total in _row_sizes(whole))
    if whole.dtype != object and np.abs(whole).max() == 1:
        bits = sum(math.lgamma(d + 1) / d for d in _row_sizes(whole)) / math.log(2)  # Bregman
    return math.ceil((bits + extra_bits + 2) / (_BITS - 0.01))


def _row_sizes(whole: np.ndarray) -> list[Any]:
    return np.abs(whole).sum(axis=1, dtype=object if whole.dtype == object else float).tolist()


@cache
def moduli(count: int) -> tuple[int, ...]:
    """Odd numbers just under 2⁴⁸ with no common factor, which serve as well as primes."""
    found: list[int] = []
    product, candidate = 1, 2**_BITS - 1
    while len(found) < count:
        if math.gcd(product % candidate, candidate) == 1:
            found.append(candidate)
            product *= candidate
        candidate -= 2
    return tuple(found)


def reduce(whole: np.ndarray, modulus: Any) -> np.ndarray:
    """The residues nearest to zero, as floats."""
    return ((whole + modulus // 2) % modulus - modulus // 2).astype(float)


def reconstruct(residues: Any) -> int:
    """The integer nearest to zero that has these residues."""
    value, product = 0, 1
    for residue, modulus in zip(residues, moduli(len(residues)), strict=True):
        value += product * ((int(residue) - value) * pow(product, -1, modulus) % modulus)
        product *= modulus
    return value - product if 2 * value > product else value
