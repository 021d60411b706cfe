"""Exact integers from arithmetic modulo several primes, in floats so that it fills vector lanes.

A fused multiply-add gives the rounding error of a product exactly, so residues can have 48 bits.
The Chinese remainder theorem then puts the integer together.
"""

import math
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from smc_core.engine.compiling import kernel
from smc_core.engine.progress import checkpoint

_BITS = 48
_BASES = (2, 3, 5, 7, 11, 13, 17)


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


def count_moduli(whole: np.ndarray, alpha: Fraction) -> int:
    """How many moduli tell apart all the values that qⁿ per_α could take, for α = p/q."""
    sizes = np.abs(whole)
    totals = sizes.sum(axis=1, dtype=object if whole.dtype == object else float).tolist()
    if sizes.max() == 1:
        bits = sum(math.lgamma(d + 1) / d for d in totals) / math.log(2)  # Bregman's bound
    else:
        bits = sum(map(math.log2, totals))
    bits += len(whole) * math.log2(max(abs(alpha.numerator), alpha.denominator))
    return math.ceil((bits + 2) / (_BITS - 0.01))


def reconstruction_work(n_moduli: int) -> float:
    return 2e5 * n_moduli + 30 * n_moduli**2


def moduli(count: int) -> list[int]:
    """The largest primes of the form 4k + 3 below 2⁴⁸."""
    found = [2**_BITS + 3]
    for _ in range(count):
        found.append(_prime_below(found[-1]))
    return found[1:]


@cache
def _prime_below(number: int) -> int:
    """Miller and Rabin's test, which is a proof with these bases at this size (Jaeschke)."""
    checkpoint()
    return next(
        candidate
        for candidate in range(number - 4, 0, -4)
        if all(pow(base, candidate // 2, candidate) in (1, candidate - 1) for base in _BASES)
    )


def reduce(whole: np.ndarray, modulus: Any) -> np.ndarray:
    """The residues nearest to zero, as floats."""
    return ((whole + modulus // 2) % modulus - modulus // 2).astype(float)


def reconstruct(residues: Any) -> int:
    """The integer nearest to zero that has these residues."""
    value, product = 0, 1
    for residue, modulus in zip(residues, moduli(len(residues)), strict=True):
        value += product * ((int(residue) - value) * pow(product % modulus, -1, modulus) % modulus)
        product *= modulus
    return value - product if 2 * value > product else value
