"""The checked front: a matrix and α go in, an estimate comes out.

per_α(A) = Σ over permutations σ of α^cycles(σ) Πᵢ A[i, σ(i)]
"""

from typing import Any

from smc_core import limits
from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import Seed
from smc_core.engine.run import require_count
from smc_core.errors import InputError
from smc_core.models.permanent.exact import QUICK_WORK, exact_within
from smc_core.models.permanent.matrices import as_alpha, as_matrix
from smc_core.models.permanent.sampler import SAMPLERS, prepare

METHODS = ("auto", "exact", *SAMPLERS, "adaptive", "annealing")


def permanent(
    matrix: Any,
    alpha: float = 1,
    *,
    method: str = "auto",
    n_particles: int | None = None,
    seed: Seed = 0,
    **options: Any,
) -> Estimate:
    """The α-permanent of a square matrix; α = 1 gives the permanent.

    `method` is "exact", "guided" (the best estimator) or "auto" (exact if that is quick, else
    guided). "is", "smc" and "dpf" are the textbook estimators, which are far noisier.
    "adaptive" and "annealing" temper a chain on matchings; see `smc_core.models.matchings`.
    An estimate is the mean of `repeats` independent runs of `n_particles` each. Other options,
    such as `threshold`, `scheme` and `merge`, are those of `Run`.
    """
    if method not in METHODS:
        raise InputError(f"Unknown method {method!r}; use {', '.join(METHODS)}.")
    matrix, alpha = as_matrix(matrix), as_alpha(alpha)
    if n_particles is not None:
        n_particles = require_count(n_particles, "particles", limits.MAX_PARTICLES)
    if method in ("adaptive", "annealing"):
        from smc_core.models.matchings import estimate_permanent  # which builds on this package

        return estimate_permanent(matrix, alpha, method, n_particles, seed, **options)
    if method in ("auto", "exact"):
        can_sample = alpha > 0 and not (matrix < 0).any()
        may_sample = can_sample and method == "auto"
        found = exact_within(matrix, alpha, QUICK_WORK if may_sample else limits.MAX_EXACT_WORK)
        if found is not None:
            return found
        if not may_sample:
            raise InputError(_refusal(len(matrix), can_sample))
        method = "guided"
    sampler = prepare(matrix, alpha, method, keep_columns=False)
    return sampler.estimate(n_particles, seed, **options)


def _refusal(n: int, can_sample: bool) -> str:
    advice = (
        'Use method="guided" for an estimate with its error.'
        if can_sample
        else "It cannot be estimated either: Monte Carlo needs α > 0 and no negative entry."
    )
    return f"The exact value for this {n} × {n} matrix is past the limit on exact work. {advice}"
