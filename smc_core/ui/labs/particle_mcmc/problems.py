"""The problems that the lab can sample: a series, a network or a point pattern."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from smc_core import BosonLikelihood, mcmc
from smc_core.models.boson.posterior import boson_parameters, boson_target
from smc_core.models.network import posterior as network
from smc_core.models.series import series_target
from smc_core.models.series.parameters import parameters_of, usually_free, values_of
from smc_core.models.series.posterior import has_paths
from smc_core.ui import controls, settings
from smc_core.ui.labs import boson, filters, networks
from smc_core.ui.labs.filters.inputs import METHODS as FILTERS
from smc_core.ui.labs.particle_mcmc.inputs import choose_priors

_EXACT = {"exact": "Exact (plain Metropolis-Hastings)"}
_NETWORK_METHODS = {
    "guided": "Guided",
    **_EXACT,
    "smc": "The thesis's SMC (fails on large graphs)",
    "dpf": "The thesis's DPF (fails on large graphs)",
    "smc+dpf": "The thesis's SMC+DPF (fails on large graphs)",
    "is": "The thesis's IS (fails on large graphs)",
}


@dataclass(frozen=True)
class Problem:
    build: partial[mcmc.Target]  # given a method
    method: str
    names: list[str]  # of the free parameters
    truth: dict[str, float]  # the values that simulated the data, if any did
    has_paths: bool = False

    def target(self) -> mcmc.Target:
        return self.build(method=self.method)


def choose_problem(editor_box: Any, needs: str = "") -> Problem:
    """A view that `needs` "paths" gets a series, and one that needs "noise" gets an estimator."""
    kinds = {"series": "A series", "network": "A network", "boson": "A point pattern"}
    kind = "series"
    if needs != "paths":
        kind = controls.choice("Problem", "problem", kinds, help="The data, and their model.")
    menus, folds = st.container(), (st.expander("Model parameters"), st.expander("Priors"))

    def choose_method(methods: dict[str, str]) -> str:
        if needs:
            methods = {name: text for name, text in methods.items() if name != "exact"}
        if needs == "paths":
            return "bootstrap"
        if settings.get("method") not in methods:
            settings.remember("method", None)
        text = "Any unbiased estimate gives the exact posterior, but a noisy one gives it slowly."
        return controls.choice("Likelihood", "method", methods, help=text)

    with menus:
        if kind == "series":
            return _series(*folds, choose_method)
        choose = _network if kind == "network" else _pattern
        return choose(*folds, choose_method, editor_box)


def _series(fixed_box: Any, prior_box: Any, choose_method: Callable[..., str]) -> Problem:
    chosen = filters.choose_problem(fixed_box)
    model, parameters = chosen.model, parameters_of(chosen.model, chosen.y)
    priors = choose_priors(parameters, usually_free(model, list(parameters)), prior_box)
    method = choose_method({name: FILTERS[name] for name in model.methods} | _EXACT)
    return Problem(
        partial(series_target, model, chosen.y, free=list(priors), priors=priors),
        method,
        list(priors),
        {} if settings.get("data") else values_of(model),
        has_paths(model) and method == "bootstrap",
    )


def _network(
    fixed_box: Any, prior_box: Any, choose_method: Callable[..., str], editor_box: Any
) -> Problem:
    chosen = networks.choose_problem(editor_box, fixed_box, fixed_box)
    priors, theta = choose_priors(network.PARAMETERS, ["p"], prior_box), chosen.theta._asdict()
    build = partial(network.network_target, chosen.graph, **_split(theta, priors))
    truth = theta if chosen.grown else {}
    return Problem(build, choose_method(_NETWORK_METHODS), list(priors), truth)


def _pattern(
    fixed_box: Any, prior_box: Any, choose_method: Callable[..., str], editor_box: Any
) -> Problem:
    pattern = boson.choose_pattern(fixed_box)
    boson.edit_pattern(pattern, editor_box)
    with fixed_box:
        values = boson.choose_model(pattern, fixed_box).theta(pattern.window)
    data = pattern.points, pattern.window
    parameters = boson_parameters(BosonLikelihood(*data, pattern.family))
    priors = choose_priors(parameters, ["alpha", "scale"], prior_box)
    build = partial(boson_target, *data, family=pattern.family, **_split(values, priors))
    truth = pattern.truth.theta(pattern.window) if pattern.truth else {}
    return Problem(build, choose_method({"guided": "Guided", **_EXACT}), list(priors), truth)


def _split(values: dict[str, float], priors: dict[str, mcmc.Prior]) -> dict[str, Any]:
    fixed = {name: value for name, value in values.items() if name not in priors}
    return {"fixed": fixed, "priors": priors}
