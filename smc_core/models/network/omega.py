"""ω(G, v): the chance that the last step of growth made v, given the rest of G.

With t nodes, d the degree of v, g = deg(u) − d the gap to a parent u and e = 1 if they are linked,

    (t − 1) ω = π Σ_u p^(d−e) (1−p)^g q^e (1−q)^(1−e)  +  (1−π) {(t−1)(1−r) if d = 0, r if d = 1}

    L(G) = 1/t Σ_v ω(G, v) L(G − v),      L(core) = 1.

The factors 1/t and 1/(t − 1) are the same for every history, so the kernels leave them out and
call the rest the node's *weight*. It depends on the graph only through d and the number of parents
with each gap and link. Those are the node's *terms*, and they do not depend on θ.
"""

import math

import numpy as np
from numba import int64

from smc_core.engine.compiling import kernel
from smc_core.models.network.growth import Theta
from smc_core.models.network.pointers import Pointer
from smc_core.models.network.remnant import Remnant, has_bit, list_parents

TINY = 1e-280  # below this a weight may have lost terms to underflow
# A term's code is 4 (g + 1) plus one of the first three of these.
_APART, _LINKED, _ALONE, _COPIED = range(4)


@kernel
def factors_at(theta: Theta, max_degree: int) -> np.ndarray:
    """θ, then each code's factor. The fourth place beside gap d holds the factor π p^(d−1)."""
    pi, p, q, r = theta
    factors = np.empty(4 * (max_degree + 2))
    factors[0], factors[1], factors[2], factors[3] = theta
    copied = dropped = 1.0
    for place in range(4, len(factors), 4):
        factors[place + _APART] = dropped * p * (1 - q)
        factors[place + _LINKED] = dropped * q
        factors[place + _ALONE] = pi * dropped * (1 - q) + (1 - pi) * (1 - r)
        factors[place + _COPIED] = copied
        copied, dropped = (copied * p if place > 4 else pi), dropped * (1 - p)
    return factors


@kernel
def list_terms(remnant: Remnant, node: int) -> int:
    """Write the node's `codes` and `counts`. There are none if it is not removable."""
    degree, n_terms = remnant.degrees[node], 0
    if degree == 0:
        for gap in range(remnant.max_degree + 1):
            remnant.codes[n_terms] = 4 * (gap + 1) + _ALONE
            remnant.counts[n_terms] = count = remnant.census[gap] - (gap == 0)
            n_terms += count > 0
        return n_terms
    n_terms = list_parents(remnant, node, int64(-1))
    for k in range(n_terms):
        parent = remnant.parents[k]
        linked = has_bit(remnant.closed, 64 * remnant.n_words * node + parent)
        remnant.codes[k], remnant.counts[k] = 4 * (remnant.degrees[parent] - degree + 1) + linked, 1
    return n_terms


@kernel(inline=True)
def weight(factors: Pointer, degree: int, codes: Pointer, counts: Pointer, n_terms: int) -> float:
    total = 0.0
    for k in range(n_terms):
        total += counts[k] * factors[codes[k]]
    attached = (1 - factors[0]) * factors[3] if degree == 1 else 0.0
    return factors[4 * (degree + 1) + _COPIED] * total + attached


@kernel(inline=True)
def log_weight(
    factors: Pointer, degree: int, codes: Pointer, counts: Pointer, n_terms: int
) -> float:
    value = weight(factors, degree, codes, counts, n_terms)
    return math.log(value) if value > TINY else log_small(factors, degree, codes, counts, n_terms)


@kernel
def log_small(
    factors: Pointer, degree: int, codes: Pointer, counts: Pointer, n_terms: int
) -> float:
    """The same sum in logarithms, which tells a weight of zero from one that underflows."""
    pi, p, q, r = factors[0], factors[1], factors[2], factors[3]
    total = math.log((1 - pi) * r) if degree == 1 else -np.inf
    for k in range(n_terms):
        gap, linked = codes[k] // 4 - 1, codes[k] % 4 == _LINKED
        term = math.log(pi * counts[k]) + math.log(q if linked else 1 - q)
        term += (degree - linked) * math.log(p) if degree > linked else 0.0
        term += gap * math.log(1 - p) if gap else 0.0
        total = np.logaddexp(total, term)
        if degree == 0:
            total = np.logaddexp(total, math.log(counts[k] * (1 - pi) * (1 - r)))
    return total
