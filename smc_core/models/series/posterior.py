"""The posterior of a state-space model's parameters, and of its hidden path."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.engine.mcmc import Posterior, Target, sample_posterior
from smc_core.engine.mcmc.target import Values, choose_priors
from smc_core.errors import InputError
from smc_core.models.series.change_point import ChangePoint
from smc_core.models.series.filtering import as_series, start_filter
from smc_core.models.series.hidden_markov import FiniteHMM
from smc_core.models.series.parameters import parameters_of, usually_free, with_values
from smc_core.models.series.state_space import StateSpaceModel
from smc_core.models.series.volatility import StochasticVolatility

_WITNESS_WORK = 1e5


def series_posterior(
    model: StateSpaceModel,
    y: ArrayLike,
    *,
    free: Sequence[str] | None = None,
    priors: Mapping[str, Any] | None = None,
    method: str = "bootstrap",
    **options: Any,
) -> Posterior:
    """Infer the `free` parameters of `model`. The others keep its values.

    `method` is "exact" or one of the model's filters. The options are those of `sample_posterior`,
    among them `sampler="gibbs"`. With `free=[]` only the hidden path is drawn.
    """
    target = series_target(model, y, free=free, priors=priors, method=method)
    return sample_posterior(target, **options)


def series_target(
    model: StateSpaceModel,
    y: ArrayLike,
    *,
    free: Sequence[str] | None = None,
    priors: Mapping[str, Any] | None = None,
    method: str = "bootstrap",
) -> Target:
    series = as_series(y)
    parameters = parameters_of(model, series)
    if free is None:
        free = [*usually_free(model, list(parameters)), *(priors or ())]
    chosen = choose_priors(parameters, free, priors)
    exact_work, particle_work = _work(model, len(series))

    def exact(values: Values, *_: Any) -> float:
        changed = with_values(model, values)
        try:
            return changed.exact(series).log_evidence if changed else -math.inf
        except InputError:  # the volatility grid cannot stretch from these values to the data
            return -math.inf

    def estimate(values: Values, n_particles: int, rng: np.random.Generator) -> float:
        if not (changed := with_values(model, values)):
            return -math.inf
        run = start_filter(changed, series, method=method, n_particles=n_particles, seed=rng)
        return run.advance().log_evidence

    def particles(values: Values) -> Any:
        changed = with_values(model, values)
        return changed.given(series, False) if changed else None

    # Data that the model cannot emit, and an unknown method, are refused here and not in a chain.
    start_filter(model, series, method="bootstrap" if method == "exact" else method, n_particles=1)
    if method == "exact":
        return Target(exact, chosen, exact=True, work=exact_work)
    return Target(
        estimate,
        chosen,
        work=particle_work * (4 if method == "dpf" else 1),
        witness=exact if exact_work < _WITNESS_WORK else None,
        model=particles if method == "bootstrap" and has_paths(model) else None,
    )


def has_paths(model: StateSpaceModel) -> bool:
    """A change-point particle integrates its level out, so it has no transition density."""
    return not isinstance(model, ChangePoint)


def _work(model: StateSpaceModel, n_steps: int) -> tuple[float, float]:
    """Roughly the microseconds of the exact filter, and of one particle."""
    if isinstance(model, StochasticVolatility):
        return 300 + 3.0 * n_steps, 0.007 * n_steps
    if isinstance(model, ChangePoint):
        return 20 + 0.006 * n_steps**2, 0.015 * n_steps
    if isinstance(model, FiniteHMM):
        return 60 + 0.03 * len(model.start) ** 2 * n_steps, 0.007 * n_steps
    return 10 + 0.015 * n_steps, 0.007 * n_steps
