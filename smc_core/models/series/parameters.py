"""Which parameters of each state-space model can be inferred, and their default priors.

The priors are wide, and take their scale from the series, so they suit it in any units. A finite
HMM's tables are reached through a few numbers for each state k = 1, 2, …: `stay_k`, the chance of
staying; `rate_k`, the Poisson mean; and `hit_k`, the chance of the state's likeliest symbol. The
rest of a row keeps its proportions. Rates keep the model's order, or states could swap names.
"""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from smc_core.engine.mcmc.priors import Beta, HalfNormal, LogNormal, Normal, Uniform
from smc_core.engine.mcmc.target import Parameter, Values
from smc_core.errors import InputError
from smc_core.models.series.change_point import ChangePoint
from smc_core.models.series.hidden_markov import CategoricalHMM, FiniteHMM, PoissonHMM
from smc_core.models.series.local_level import LocalLevel
from smc_core.models.series.volatility import StochasticVolatility


def parameters_of(model: Any, y: np.ndarray) -> dict[str, Parameter]:
    seen = y[~np.isnan(y)]
    if not seen.size:
        raise InputError("Every observation of this series is missing.")
    spread = _short(seen.var()) or 1.0
    roughness = (_short(np.mean(np.diff(seen) ** 2) / 3) if len(seen) > 1 else 0) or spread
    variance = Parameter(LogNormal(roughness, 2))
    if isinstance(model, LocalLevel):
        return {"level_variance": variance, "noise_variance": variance}
    if isinstance(model, StochasticVolatility):
        return {
            "mu": Parameter(Normal(_short(math.log(np.mean(seen**2) or 1)), 2), -math.inf),
            "rho": Parameter(Beta(9, 1.5, -1, 1), -1, 1),
            "sigma": Parameter(HalfNormal(1)),
        }
    if isinstance(model, ChangePoint):
        return {
            "hazard": Parameter(Beta(1, 9), 0, 1),
            "noise_variance": variance,
            "level_mean": Parameter(Normal(seen.mean(), _short(2 * spread**0.5)), -math.inf),
            "level_variance": Parameter(LogNormal(spread, 2)),
        }
    if not isinstance(model, FiniteHMM):
        raise InputError(f"{type(model).__name__} is not one of the state-space models.")
    count = len(model.start)
    found = {f"stay_{k + 1}": Parameter(Beta(4, 1), 0, 1) for k in range(count if count > 1 else 0)}
    if isinstance(model, PoissonHMM):
        places = (np.argsort(np.argsort(model.rates)) + 0.5) / count
        for k, rate in enumerate(np.quantile(seen, places).clip(0.5), 1):
            found[f"rate_{k}"] = Parameter(LogNormal(_short(rate), 0.7))
    elif isinstance(model, CategoricalHMM) and model.emission.shape[1] > 1:
        found |= {f"hit_{k + 1}": Parameter(Uniform(), 0, 1) for k in range(count)}
    return found


def usually_free(model: Any, names: list[str]) -> list[str]:
    """The parameters that are inferred unless others are asked for."""
    if isinstance(model, ChangePoint):
        return names[:2]
    if isinstance(model, FiniteHMM):
        emitting = [name for name in names if name.startswith("rate")]
        return emitting or names[: len(model.start)]
    return names


def values_of(model: Any) -> Values:
    """The model's own value of each parameter."""
    if not isinstance(model, FiniteHMM):
        return dict(vars(model))
    rows = {"stay": model.transition.diagonal(), "rate": model.levels}
    if isinstance(model, CategoricalHMM):
        rows["hit"] = model.emission.max(axis=1)
    return {f"{name}_{k}": float(value) for name in rows for k, value in enumerate(rows[name], 1)}


def with_values(model: Any, values: Values) -> Any:
    """The model with these parameters changed, or None if its rates would change their order."""
    if not isinstance(model, FiniteHMM):
        return replace(model, **values)
    transition = _with_entries(model.transition, "stay", np.arange(len(model.start)), values)
    if isinstance(model, CategoricalHMM):
        emission = _with_entries(model.emission, "hit", model.emission.argmax(axis=1), values)
        return CategoricalHMM(model.start, transition, emission)
    assert isinstance(model, PoissonHMM)
    rates = np.array([values.get(f"rate_{k}", rate) for k, rate in enumerate(model.rates, 1)])
    in_order = (np.diff(rates[np.argsort(model.rates)]) >= 0).all()
    return PoissonHMM(model.start, transition, rates) if in_order else None


def _with_entries(table: np.ndarray, name: str, columns: np.ndarray, values: Values) -> np.ndarray:
    table = table.copy()
    for row, column in enumerate(columns):
        if (chance := values.get(f"{name}_{row + 1}")) is not None:
            table[row, column] = 0
            rest = table[row] if table[row].any() else np.arange(table.shape[1]) != column
            table[row] = (1 - chance) * rest / rest.sum()
            table[row, column] = chance
    return table


def _short(value: float) -> float:
    return float(f"{value:.2g}")
