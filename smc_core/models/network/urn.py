"""Drawing a node in proportion to its rate, when only a few rates change between draws.

Rates are summed in blocks, and a block is summed afresh only after one of its rates has changed,
so rounding never builds up. A node that cannot be drawn keeps its rate with the sign reversed.
"""

from typing import NamedTuple

from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.models.network.pointers import Pointer

BLOCK = 16
_STALE = -1.0


class Urn(NamedTuple):
    rates: Pointer  # padded with zeros to whole blocks
    sums: Pointer
    n_blocks: int


@kernel(inline=True)
def set_rate(urn: Urn, node: int, rate: float) -> None:
    urn.rates[node] = rate
    urn.sums[node // BLOCK] = _STALE


@kernel(fast=True)
def total_rate(urn: Urn) -> float:
    total = 0.0
    for block in range(urn.n_blocks):
        if urn.sums[block] < 0.0:
            part = 0.0
            for k in range(BLOCK):
                rate = urn.rates[BLOCK * block + k]
                part += rate if rate > 0.0 else 0.0
            urn.sums[block] = part
        total += urn.sums[block]
    return total


@kernel(inline=True)
def draw(urn: Urn, point: float) -> int:
    """The node at `point`, which lies between 0 and a `total_rate` that has just been taken."""
    block, point = _locate(urn.sums, int64(0), urn.n_blocks, point)
    return _locate(urn.rates, BLOCK * block, int64(BLOCK), point)[0]


@kernel(inline=True)
def _locate(rates: Pointer, first: int, count: int, point: float) -> tuple[int, float]:
    """The last entry above zero that starts before `point`, and how far into it the point lies."""
    found, rest = first, point
    for k in range(first, first + count):
        if rates[k] > 0.0:
            found, rest = k, point
        point -= rates[k] if rates[k] > 0.0 else 0.0
        if point < 0.0:
            break
    return found, rest
