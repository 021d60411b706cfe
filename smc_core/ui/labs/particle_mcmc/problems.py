"""The problems that the lab can sample: a series, a network or a point pattern."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from smc_core import mcmc
from smc_core.models.network import posterior as network
from smc_core.models.series import series_target
from smc_core.models.series.parameters import parameters_of, usually_free, values_of
from smc_core.models.series.posterior import has_paths
from smc_core.ui import controls, settings
from smc_core.ui.graph_input import graph_input
from smc_core.ui.labs import filters
from smc_core.ui.labs.filters.inputs import METHODS as FILTERS
from smc_core.ui.labs.particle_mcmc.inputs import choose_priors, label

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
    kinds = {"series": "A series", "network": "A network"}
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
        return _network(*folds, choose_method, editor_box)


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
    graph = graph_input(editor_box)
    priors = choose_priors(network.PARAMETERS, ["p"], prior_box)
    with fixed_box:
        fixed = {
            name: controls.slider(label(name), name, 0.0, 1.0, value, 0.01, help="Held fixed.")
            for name, value in {"p": 0.66, **network.THESIS_FIXED}.items()
            if name not in priors
        }
    build = partial(network.network_target, graph, fixed=fixed, priors=priors)
    return Problem(build, choose_method(_NETWORK_METHODS), list(priors), {})
