"""Controls for a state-space model and its series."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import streamlit as st

from smc_core import limits, read_series
from smc_core.errors import InputError
from smc_core.models import series as ssm
from smc_core.ui import controls, data_input
from smc_core.ui.paths import ASSETS

METHODS = {
    "bootstrap": "Bootstrap filter",
    "optimal": "Optimal proposal",
    "dpf": "Discrete particle filter",
    "sis": "No resampling (SIS; degenerates)",
}
_MODELS = {
    "level": "Local level",
    "volatility": "Stochastic volatility",
    "categorical": "Finite HMM, categorical",
    "poisson": "Finite HMM, Poisson",
    "change": "Change points",
}
_NILE = "Nile flows, 1871 to 1970"


@dataclass(frozen=True)
class Problem:
    model: ssm.StateSpaceModel
    y: np.ndarray


def choose_problem(folded: Any) -> Problem:
    """The model and data menus go here, and the parameters in the container `folded`."""
    name = controls.choice(
        "Model", "model", _MODELS, help="How the hidden state moves and is seen."
    )
    sources = {"simulated": "Simulated", "nile": _NILE, "own": "Your own"}
    source = controls.choice(
        "Data", "data", sources, help="The Nile series is the yearly flow at Aswan (Cobb, 1978)."
    )
    y = None if source == "simulated" else _nile() if source == "nile" else _own_series()
    with folded:
        model = _PARAMETERS[name](None if y is None else y[~np.isnan(y)])
        if y is None:
            steps = controls.log_slider(
                "Observations",
                "steps",
                2,
                limits.MAX_OBSERVATIONS,
                100,
                help="How many to simulate.",
            )
            y = model.simulate(steps, controls.data_seed())[1]
    return Problem(model, y)


def choose_method(model: ssm.StateSpaceModel, folded: Any) -> dict[str, Any]:
    """The options of `particle_filter`, but for the seed and the number of particles."""
    offered = {name: label for name, label in METHODS.items() if name in model.methods}
    method = controls.choice(
        "Method", "method", offered, help="How particles are proposed, and whether they resample."
    )
    with folded:
        if method == "dpf":
            text = "Join children that have the same future, by adding their weights."
            return {"method": method, "merge": controls.toggle("Merge", "merge", True, help=text)}
        return {"method": method, **({} if method == "sis" else controls.resampling())}


@cache
def _nile() -> np.ndarray:
    return read_series(ASSETS / "data" / "nile.csv", "volume")


def _require_modest(y: np.ndarray) -> None:
    if (abs(y) > 1e70).any():
        raise InputError("Values past 1e70 would overflow the models' variances. Rescale them.")


def _own_series() -> np.ndarray:
    y = data_input.own_data(data_input.SERIES, _require_modest)
    if y is None:
        st.info("Until you load a series, the Nile flows are shown.")
        return _nile()
    _require_modest(y)  # it may have come in a link
    data_input.download(data_input.SERIES, y)
    text = "Turn prices into percentage log returns, as the volatility model expects."
    if controls.toggle("Use log returns", "returns", help=text):
        if len(y) < 2 or (y <= 0).any():
            raise InputError("Log returns need two or more values, all above zero.")
        y = 100 * np.diff(np.log(y))
    if np.isnan(y).all():
        raise InputError("Every observation of this series is missing.")
    return y


# Each model's parameters start from rough moment estimates, so that any series opens sensibly.


def _rounded(value: float) -> float:
    return float(f"{value:.3g}")


def _variance(label: str, key: str, guess: float, help: str) -> float:
    return controls.number(label, key, _rounded(guess) or 1.0, 0.0, help=help)


def _local_level(y: np.ndarray | None) -> ssm.LocalLevel:
    level, noise, start, spread = 1.0, 4.0, 0.0, 10.0
    if y is not None and len(y) > 2:
        steps = np.diff(y) - np.diff(y).mean()
        noise = np.clip(-np.mean(steps[1:] * steps[:-1]), 0.1 * steps.var(), 0.48 * steps.var())
        level, start, spread = np.mean(np.diff(y) ** 2) - 2 * noise, y[0], 5 * steps.var()
    return ssm.LocalLevel(
        _variance("Level variance", "level_variance", level, "Of each step of the hidden level."),
        _variance("Noise variance", "noise_variance", noise, "Of an observation about the level."),
        controls.number("Start mean", "start_mean", float(start), help="Of the first level."),
        _variance("Start variance", "start_variance", spread, "Of the first level."),
    )


def _volatility(y: np.ndarray | None) -> ssm.StochasticVolatility:
    mu = -1.0 if y is None else _rounded(np.log(np.mean(y**2) or 1) - 0.3)
    return ssm.StochasticVolatility(
        controls.number("Mean μ", "mu", mu, help="The long-run mean of the log variance."),
        controls.number("Persistence ρ", "rho", 0.95, -0.999, 0.999, help="Its autocorrelation."),
        controls.number("Innovation σ", "sigma", 0.3, 0.001, 10.0, help="The s.d. of its steps."),
    )


def _chain() -> tuple[np.ndarray, np.ndarray]:
    start = controls.table("Start", "start", "0.4 0.3 0.3", help="Each state's chance at first.")
    transition = controls.table(
        "Transition matrix",
        "transition",
        "0.9 0.05 0.05\n0.05 0.9 0.05\n0.05 0.05 0.9",
        help="Row u holds the chances of moving from state u to each state.",
    )
    return start.ravel(), transition


def _categorical(y: np.ndarray | None) -> ssm.CategoricalHMM:
    rows = "0.7 0.2 0.1\n0.15 0.7 0.15\n0.1 0.2 0.7"
    text = "Row u holds the chances that state u emits the symbols 0, 1, 2, …"
    return ssm.CategoricalHMM(*_chain(), controls.table("Emissions", "emission", rows, help=text))


def _poisson(y: np.ndarray | None) -> ssm.PoissonHMM:
    guesses = [3, 8, 15] if y is None else np.quantile(y, [0.15, 0.5, 0.85]).clip(0.1)
    rates = " ".join(f"{_rounded(rate):g}" for rate in guesses)
    text = "The mean count in each state."
    return ssm.PoissonHMM(*_chain(), controls.table("Rates", "rates", rates, help=text).ravel())


def _change_point(y: np.ndarray | None) -> ssm.ChangePoint:
    mean, spread, noise = 0.0, 9.0, 1.0
    if y is not None and len(y) > 2:
        mean, spread, noise = _rounded(y.mean()), y.var(), np.diff(y).var() / 2
    return ssm.ChangePoint(
        controls.number(
            "Hazard", "hazard", 0.04, 0.0, 1.0, help="The chance of a change each step."
        ),
        controls.number("Level mean", "level_mean", mean, help="Of a newly drawn level."),
        _variance("Level variance", "jump_variance", spread, "Of a newly drawn level."),
        _variance("Noise variance", "noise_variance", noise, "Of an observation about the level."),
    )


_PARAMETERS: dict[str, Callable[[np.ndarray | None], Any]] = {
    "level": _local_level,
    "volatility": _volatility,
    "categorical": _categorical,
    "poisson": _poisson,
    "change": _change_point,
}
