"""Four ways to draw N ancestors so that particle i has N Wᵢ children on average.

Lay the weights end to end on (0, 1) and drop N points on them:

- multinomial: independent uniform points;
- residual: ⌊N Wᵢ⌋ children for certain, and multinomial draws on what is left over;
- stratified: one uniform point in each interval (k/N, (k+1)/N);
- systematic: the same offset in every interval.

Ancestors come out in increasing order, and a particle of weight zero is never among them.
"""

import numpy as np

from smc_core.engine.compiling import kernel
from smc_core.engine.vector_math import fill_uniform, vector_log

SCHEMES = ("multinomial", "residual", "stratified", "systematic")
MULTINOMIAL, RESIDUAL, STRATIFIED, SYSTEMATIC = range(4)


@kernel
def resample(
    scheme: int, weights: np.ndarray, ancestors: np.ndarray, rng: np.random.Generator
) -> None:
    """Fill `ancestors` (int32, of any length) from normalised `weights`."""
    if scheme == SYSTEMATIC:
        systematic(weights, rng.random(), ancestors)
    elif scheme == RESIDUAL:
        _residual(weights, ancestors, rng)
    else:
        _locate(weights, drop_points(scheme, len(ancestors), rng), ancestors)


@kernel
def drop_points(scheme: int, count: int, rng: np.random.Generator) -> np.ndarray:
    """The random points of a scheme, in order, from the same numbers that `resample` uses."""
    if scheme in (MULTINOMIAL, RESIDUAL):
        return _sorted_uniforms(count, rng)
    points = np.empty(count)
    if scheme == SYSTEMATIC:
        points.fill(rng.random())
    else:
        fill_uniform(rng, points)
    for k in range(count):
        points[k] = (k + points[k]) / count
    return points


@kernel
def systematic(weights: np.ndarray, offset: float, ancestors: np.ndarray) -> None:
    """Each particle marks where its children begin, which needs no unpredictable branch."""
    count = len(ancestors)
    ancestors[:] = 0
    edge = 0.0
    for i in range(_last_alive(weights) + 1):
        first_child = int(np.ceil(edge * count - offset))
        if first_child >= count:
            break
        ancestors[np.uint64(first_child)] = i
        edge += weights[i]
    latest = ancestors[0]
    for k in range(count):
        latest = max(latest, ancestors[k])
        ancestors[k] = latest


@kernel
def split_residual(weights: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The certain children of each particle, and the normalised weights of the remaining draws."""
    copies = np.empty(len(weights), np.int32)
    remainders = np.empty(len(weights))
    total = 0.0
    for i in range(len(weights)):
        # 49 × (1/49) is just under 1, and must still count as one copy.
        copies[i] = int(count * weights[i] * (1 + 1e-12))
        remainders[i] = max(count * weights[i] - copies[i], 0.0)
        total += remainders[i]
    for i in range(len(weights)):
        remainders[i] = remainders[i] / total if total > 0 else 0.0
    return copies, remainders


@kernel
def _residual(weights: np.ndarray, ancestors: np.ndarray, rng: np.random.Generator) -> None:
    copies, remainders = split_residual(weights, len(ancestors))
    drawn = ancestors[copies.sum() :]
    _locate(remainders, _sorted_uniforms(len(drawn), rng), drawn)
    for i in drawn:
        copies[i] += 1
    k = 0
    for i in range(len(copies)):
        for _ in range(copies[i]):
            ancestors[k] = i
            k += 1


@kernel
def _sorted_uniforms(count: int, rng: np.random.Generator) -> np.ndarray:
    """Uniform order statistics, as normalised sums of exponential gaps."""
    points = np.empty(count + 1)
    fill_uniform(rng, points)
    for k in range(count + 1):
        points[k] = -vector_log(points[k])
    for k in range(count):
        points[k + 1] += points[k]
    total = points[count]
    for k in range(count):
        points[k] /= total
    return points[:count]


@kernel
def _locate(weights: np.ndarray, points: np.ndarray, ancestors: np.ndarray) -> None:
    last, i, edge = _last_alive(weights), 0, weights[0]
    for k in range(len(points)):
        while points[k] >= edge and i < last:
            i += 1
            edge += weights[i]
        ancestors[k] = i


@kernel
def _last_alive(weights: np.ndarray) -> int:
    """Rounding can leave the weights' sum under 1; the shortfall goes to this particle."""
    last = len(weights) - 1
    while last > 0 and weights[last] == 0.0:
        last -= 1
    return last


@kernel
def draw_index(weights: np.ndarray, uniform: float) -> int:
    """One index with chance proportional to `weights`, which need not be normalised."""
    rest = uniform * weights.sum()
    for i in range(len(weights)):
        rest -= weights[i]
        if rest < 0.0:
            return i
    return _last_alive(weights)
