"""The Bayes estimate of the intensity: E[Λ(t) | x] = per_α(K[x, t]) / per_α(K[x]).

A permutation of x and t either leaves t alone, or is a permutation of x with t put into one of its
arcs i → j. So the ratio is

    α K(t, t) + Σᵢⱼ K(xᵢ, t) Wᵢⱼ K(t, xⱼ),      Wᵢⱼ = P(σ(i) = j) / K(xᵢ, xⱼ),

and one set of weighted permutations of x serves every t. Independent runs are pooled in proportion
to their evidence, and their spread gives the error.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.progress import checkpoint
from smc_core.engine.repeats import Seed, repeat
from smc_core.errors import InputError
from smc_core.models.boson.exponential import ExponentialCovariance
from smc_core.models.boson.process import BosonProcess, as_pattern, as_points, require_process
from smc_core.models.permanent import permanent, prepare
from smc_core.models.permanent.guide import doubt_about

MAX_EXACT_POINTS = 20
_QUICK_POINTS = 14
_REPEATS = 32
_WORK = 1e9
_MOST_PARTICLES = 5000


class Intensity(NamedTuple):
    mean: np.ndarray  # at each place
    std_error: np.ndarray  # from Monte Carlo alone; not the posterior's own spread
    exact: bool
    doubt: str = ""  # why the errors are not to be trusted, if they are not

    @property
    def reliable(self) -> bool:
        return not self.doubt


def exact_is_quick(process: BosonProcess, n_points: int) -> bool:
    return isinstance(process, ExponentialCovariance) or n_points <= _QUICK_POINTS


def boson_intensity(
    process: BosonProcess,
    points: ArrayLike,
    places: ArrayLike,
    *,
    method: str = "auto",
    n_particles: int | None = None,
    seed: Seed = 0,
) -> Intensity:
    """The posterior mean of the intensity at `places`, by method "exact", "guided" or "auto"."""
    if method not in ("auto", "exact", "guided"):
        raise InputError(f"Unknown method {method!r}; use auto, exact or guided.")
    require_process(process)
    pattern, at = as_pattern(points, process.window), as_points(places, process.window, "Place")
    limits.require_memory(32 * len(at) * (len(pattern) + _REPEATS), f"{len(at):,} places")
    exact = method == "exact" or (method == "auto" and exact_is_quick(process, len(pattern)))
    if exact and isinstance(process, ExponentialCovariance):
        return Intensity(process.exact_intensity(pattern, at), np.zeros(len(at)), True)
    matrix, reach = process.matrix(pattern), process.kernel(at[:, None], pattern[None])
    alone = process.alpha * process.kernel(at, at)
    if exact or not len(pattern) or (method == "auto" and matrix.min() < 0):
        inserted = ((reach @ _exact_slopes(matrix, process.alpha)) * reach).sum(axis=1)
        return Intensity(alone + inserted, np.zeros(len(at)), True)
    sampled = _sample(matrix, process.alpha, reach, n_particles, seed)
    return sampled._replace(mean=alone + sampled.mean)


def _exact_slopes(matrix: np.ndarray, alpha: float) -> np.ndarray:
    """Wᵢⱼ, from the α-permanent of the matrix in which the arc i → j has shrunk to one node."""
    n = len(matrix)
    if n > MAX_EXACT_POINTS:
        advice = 'Use method="guided".'
        if matrix.min() < 0:
            advice = "It cannot be estimated while K has negative entries; use GaussianKernel."
        raise InputError(
            f"The exact intensity takes up to {MAX_EXACT_POINTS} points, not {n}. {advice}"
        )
    whole, slopes = permanent(matrix, alpha, method="exact"), np.empty((n, n))
    for i, j in zip(*np.triu_indices(n), strict=True):
        checkpoint("Finding the exact intensity", i / n)
        rows = np.delete(np.arange(n), i)
        minor = permanent(matrix[np.ix_(rows, np.where(rows == j, i, rows))], alpha, method="exact")
        ratio = minor.sign * whole.sign * math.exp(minor.log_value - whole.log_value)
        slopes[i, j] = slopes[j, i] = ratio * (alpha if i == j else 1)
    return slopes


def _sample(
    matrix: np.ndarray, alpha: float, reach: np.ndarray, n_particles: int | None, seed: Seed
) -> Intensity:
    from scipy.sparse import csr_array

    n, sampler = len(matrix), prepare(matrix, alpha)
    if n_particles is None:
        n_particles = int(np.clip(_WORK / (_REPEATS * n * (40 + n / 4)), 50, _MOST_PARTICLES))
    towards = np.ascontiguousarray(reach.T)

    def one(seed: np.random.SeedSequence) -> tuple[float, np.ndarray]:
        run = sampler.start(n_particles, seed).advance()
        if run.died_at:
            return -math.inf, np.zeros(len(reach))
        slopes = np.divide(sampler.chances(run), matrix, np.zeros((n, n)), where=matrix > 0)
        return sampler.log_estimate(run), ((csr_array(slopes) @ towards) * towards).sum(axis=0)

    logs, curves = map(np.array, zip(*repeat(one, _REPEATS, seed), strict=True))
    pooled = Estimate.of_repeats(logs)
    if pooled.log_value == -math.inf:
        raise InputError("Every particle died in every run. Use more particles.")
    shares = np.exp(logs - pooled.log_value) / _REPEATS
    mean = shares @ curves
    variance = shares**2 @ (curves - mean) ** 2 * _REPEATS / (_REPEATS - 1)
    variance += _rare_arcs_variance(matrix, reach, n_particles * _REPEATS)
    return Intensity(mean, np.sqrt(variance), False, pooled.doubt or doubt_about(matrix, alpha))


def _rare_arcs_variance(matrix: np.ndarray, reach: np.ndarray, n_draws: int) -> np.ndarray:
    """The runs' spread cannot show an arc that none of them drew, so allow one draw of each.

    An arc is only as likely as its way back, which caps Wᵢⱼ at about √Kᵢⱼ on the diagonal's scale.
    """
    heights = np.sqrt(np.outer(matrix.diagonal(), matrix.diagonal()))
    closeness = np.maximum(matrix / heights, 1e-40)
    one_draw = np.minimum(1 / (n_draws * closeness), np.sqrt(closeness)) / heights
    return ((reach**2 @ one_draw**2) * reach**2).sum(axis=1)
