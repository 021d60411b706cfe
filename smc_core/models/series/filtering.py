"""The checked front of the filters: a state-space model and a series go in, a run comes out."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core import limits
from smc_core.engine.run import Run
from smc_core.errors import InputError
from smc_core.models.series.state_space import ExactFilter, StateSpaceModel


def particle_filter(
    model: StateSpaceModel, y: ArrayLike, *, n_particles: int = 1000, seed: Any = 0, **options: Any
) -> Run:
    """Filter the series `y`, in which NaN marks a missing observation.

    `method` is one of `model.methods`: "bootstrap" (the default), "optimal", "dpf", or "sis",
    which never resamples and degenerates. Other options are those of `Run`.
    The run's `summaries[:, 0]` is the filter's mean after each observation.
    """
    return start_filter(model, y, n_particles=n_particles, seed=seed, **options).advance()


def start_filter(
    model: StateSpaceModel, y: ArrayLike, *, method: str = "bootstrap", **options: Any
) -> Run:
    """The run of `particle_filter` before its first step."""
    if method not in model.methods:
        offered = ", ".join(model.methods)
        raise InputError(f"{type(model).__name__} has no method {method!r}; use {offered}.")
    if method == "sis":
        options["threshold"] = 0
    if method == "dpf":
        options = {"merge": True, **options, "dpf_from": 0}
    return Run(model.given(as_series(y), method == "optimal"), **options)


def exact_filter(model: StateSpaceModel, y: ArrayLike) -> ExactFilter:
    """The filter and the evidence without Monte Carlo error."""
    return model.exact(as_series(y))


def as_series(y: ArrayLike) -> np.ndarray:
    try:
        series = np.array(y, float)
    except (TypeError, ValueError):
        raise InputError("A series must be a list of numbers, with NaN for a gap.") from None
    if series.ndim == 2 and 1 in series.shape:
        series = series.ravel()
    if series.ndim != 1 or not series.size:
        raise InputError(f"A series must be one list of observations, not of shape {series.shape}.")
    limits.require_at_most(len(series), limits.MAX_OBSERVATIONS, "observations")
    if np.isinf(series).any():
        raise InputError(f"Observation {np.isinf(series).argmax() + 1} is infinite.")
    return series
