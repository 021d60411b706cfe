"""The posterior of a boson process's α, mean rate and scale, given one pattern."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.mcmc import LogNormal, LogUniform, Posterior, Target, sample_posterior
from smc_core.engine.mcmc.target import Parameter, Values, choose_priors, free_of
from smc_core.errors import InputError
from smc_core.models.boson.density import BosonLikelihood, boson_density
from smc_core.models.boson.process import MAX_SCALES_ACROSS

_MOST_EXACT_POINTS = 20  # for a Gaussian kernel


def boson_posterior(
    points: ArrayLike,
    window: ArrayLike,
    *,
    family: str = "gaussian",
    fixed: Mapping[str, float] | None = None,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
    **options: Any,
) -> Posterior:
    """Infer those of alpha, rate and scale that are not `fixed`.

    `method` is "exact", "guided" or "auto". The options are those of `sample_posterior`.
    """
    target = boson_target(points, window, family=family, fixed=fixed, priors=priors, method=method)
    return sample_posterior(target, **options)


def boson_parameters(likelihood: BosonLikelihood) -> dict[str, Parameter]:
    """The priors take their units from the window, and the rate's also from the pattern."""
    sides = np.diff(likelihood.window)
    rate, side = max(len(likelihood.points), 1) / float(sides.prod()), float(sides.max())
    scales = (float(f"{side / share:.2g}") for share in (50, 2))
    return {
        "alpha": Parameter(LogUniform(0.1, 30)),
        "rate": Parameter(LogNormal(float(f"{rate:.2g}"), 1)),
        "scale": Parameter(LogUniform(*scales), side / MAX_SCALES_ACROSS),
    }


def boson_target(
    points: ArrayLike,
    window: ArrayLike,
    *,
    family: str = "gaussian",
    fixed: Mapping[str, float] | None = None,
    priors: Mapping[str, Any] | None = None,
    method: str = "auto",
) -> Target:
    if method not in ("auto", "exact", "guided"):
        raise InputError(f"Unknown method {method!r} for a pattern; use auto, exact or guided.")
    likelihood, fixed = BosonLikelihood(points, window, family), dict(fixed or {})
    parameters, count = boson_parameters(likelihood), len(likelihood.points)
    chosen = choose_priors(parameters, free_of(parameters, fixed), priors)

    def exact(values: Values, *_: Any) -> float:
        process = likelihood.process(**fixed, **values)
        return boson_density(process, likelihood.points, method="exact").log_value

    def estimate(values: Values, n_particles: int, rng: np.random.Generator) -> float:
        return likelihood.log_estimate(**fixed, **values, n_particles=n_particles, seed=rng)

    overhead, exact_work = 450 + 0.25 * count**2, 50 + 0.004 * count**2
    if family != "exponential":
        exact_work = 400 + 0.0015 * count * 2.0 ** min(count, 99)
        if method == "exact" and count > _MOST_EXACT_POINTS:
            raise InputError(
                f"An exact chain with a Gaussian kernel takes at most {_MOST_EXACT_POINTS} points, "
                f'and this pattern has {count:,}. Use method="guided".'
            )
    if method == "exact" or (method == "auto" and exact_work < 2 * overhead):
        return Target(exact, chosen, exact=True, work=exact_work)
    work = 0.1 + 0.02 * count + 0.0004 * count**2
    return Target(estimate, chosen, work=work, overhead=overhead)
