"""exp, log and random numbers written so that a loop over them fills the CPU's vector lanes.

The C library's scalar versions take most of a particle filter's time. These have no branches and
no tables, and agree with it to a few units in the last place. Call them from kernels.

Bulk noise takes one key from the caller's generator and hashes key + i with SplitMix64 (Steele,
Lea and Flood), so draw i does not wait for draw i − 1. Normals come by Box and Muller's transform.
"""

import math
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

from smc_core.engine.compiling import kernel

_LOG2_HIGH, _LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_ROUNDER = 1.5 * 2.0**52  # adding this leaves the nearest integer in the low bits
_ONE_BITS, _ROOT_HALF_BITS = 0x3FF0000000000000, 0x3FE6A09E667F3BCD
_EXP_SERIES = tuple(1 / math.factorial(k) for k in range(12, -1, -1))
_ATANH_SERIES = tuple(2 / k for k in range(19, 0, -2))
_SINE_SERIES = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(19, 0, -2))
_COSINE_SERIES = tuple((-1) ** (k // 2) / math.factorial(k) for k in range(20, -1, -2))


@intrinsic
def _reinterpret(context: Any, value: Any) -> Any:
    """A float's bits as an integer, or an integer's bits as a float."""
    target = types.int64 if value == types.float64 else types.float64

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(target))

    return target(value), generate


@kernel(fast=True, inline=True)
def _polynomial(coefficients: tuple[float, ...], x: float) -> float:
    total = 0.0
    for coefficient in coefficients:
        total = total * x + coefficient
    return total


@kernel(inline=True)
def vector_exp(x: float) -> float:
    """eˣ, with NaN kept. It is 0 below −708 and ∞ above 709."""
    shifted = x * (1 / math.log(2)) + _ROUNDER
    power = shifted - _ROUNDER
    rest = (x - power * _LOG2_HIGH) - power * _LOG2_LOW
    value = _polynomial(_EXP_SERIES, rest) * _reinterpret((_reinterpret(shifted) + 1023) << 52)
    value = 0.0 if x < -708.0 else value
    return np.inf if x > 709.0 else value


@kernel(inline=True)
def vector_log(x: float) -> float:
    """log x, for finite x ≥ 1e-307 only."""
    power = (_reinterpret(x) - _ROOT_HALF_BITS) >> 52
    mantissa = _reinterpret(_reinterpret(x) - (power << 52))
    ratio = (mantissa - 1.0) / (mantissa + 1.0)
    return power * math.log(2) + ratio * _polynomial(_ATANH_SERIES, ratio * ratio)


@kernel
def largest(values: np.ndarray) -> float:
    """The largest value. Floats are compared as integers, which the compiler can vectorise."""
    best = np.iinfo(np.int64).min
    for i in range(len(values)):
        best = max(best, _ordered(_reinterpret(values[i])))
    return _reinterpret(_ordered(best))


@kernel(inline=True)
def _ordered(bits: int) -> int:
    return bits ^ ((bits >> 63) & 0x7FFFFFFFFFFFFFFF)


@kernel(inline=True)
def scramble(counter: Any) -> np.uint64:
    """SplitMix64: 64 random-looking bits for each integer."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))


@kernel(inline=True)
def noise_key(rng: np.random.Generator) -> int:
    """The start of a fresh stream for `uniform_at`."""
    return int(rng.random() * 2.0**53) << 9


@kernel(inline=True)
def uniform_at(counter: int) -> float:
    """The draw at this place in the stream, strictly between 0 and 1."""
    bits = np.int64(scramble(counter) >> np.uint64(12))
    return _reinterpret(bits | _ONE_BITS) - (1.0 - 2.0**-53)


@kernel
def fill_uniform(rng: np.random.Generator, out: np.ndarray) -> None:
    key = noise_key(rng)
    for i in range(len(out)):
        out[i] = uniform_at(key + i)


@kernel(inline=True)
def _normal_pair(counter: int) -> tuple[float, float]:
    radius = math.sqrt(-2.0 * vector_log(uniform_at(counter)))
    half_angle = math.pi * (uniform_at(counter + 1) - 0.5)
    sine = half_angle * _polynomial(_SINE_SERIES, half_angle * half_angle)
    cosine = _polynomial(_COSINE_SERIES, half_angle * half_angle)
    return radius * 2.0 * sine * cosine, radius * (cosine - sine) * (cosine + sine)


@kernel
def fill_normal(rng: np.random.Generator, out: np.ndarray) -> None:
    """Standard normal draws into a one-dimensional array."""
    key = noise_key(rng)
    half = len(out) // 2
    first, second = out[:half], out[half:]
    for i in range(half):
        first[i], second[i] = _normal_pair(key + 2 * i)
    if len(out) % 2:
        out[-1] = _normal_pair(key + 2 * half)[0]
