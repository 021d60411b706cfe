"""Controls for the priors and the sampler."""

import math
from collections.abc import Mapping
from dataclasses import astuple, fields, replace
from typing import Any

import streamlit as st

from smc_core import mcmc
from smc_core.engine.mcmc.target import Parameter
from smc_core.errors import InputError
from smc_core.ui import controls, settings

_SYMBOLS = {"pi": "π", "mu": "μ", "rho": "ρ", "sigma": "σ", "alpha": "α"}
_FAMILIES: dict[type[mcmc.Prior], str] = {
    mcmc.Uniform: "Uniform",
    mcmc.Beta: "Beta",
    mcmc.Normal: "Normal",
    mcmc.LogNormal: "Log-normal",
    mcmc.LogUniform: "Log-uniform",
    mcmc.Gamma: "Gamma",
    mcmc.InverseGamma: "Inverse gamma",
    mcmc.HalfNormal: "Half-normal",
}


def label(name: str) -> str:
    return _SYMBOLS.get(name, name.replace("_", " "))


def choose_priors(
    parameters: Mapping[str, Parameter], usual: list[str], folded: Any
) -> dict[str, mcmc.Prior]:
    """The menu of parameters to infer goes here, and their priors in the container `folded`."""
    # Each model has its own key, so that one model's choice is never an error in the next.
    key, labels = f"free_{next(iter(parameters))}", {name: label(name) for name in parameters}
    free = controls.choices("Infer", key, labels, usual, help="The others stay fixed.")
    if not free:
        raise InputError("Choose at least one parameter to infer.")
    with folded:
        return {name: _choose_prior(name, parameters[name]) for name in parameters if name in free}


def _choose_prior(name: str, parameter: Parameter) -> mcmc.Prior:
    usual = parameter.prior
    offered = {type(prior).__name__.lower(): prior for prior in (usual, *_others(parameter))}
    family = controls.choice(
        f"Prior of {label(name)}",
        f"prior_{name}",
        {key: _FAMILIES[type(prior)] for key, prior in offered.items()},
        help="Its family. The numbers go in the box below.",
    )
    prior = offered[family]
    names = [field.name for field in fields(prior)][:2]
    title = f"{' and '.join(names).capitalize()} of the prior of {label(name)}"
    default = " ".join(f"{value:g}" for value in astuple(prior)[:2])
    text = "Numbers with a space between them."
    numbers = controls.table(title, f"{family}_{name}", default, help=text).ravel().tolist()
    if len(numbers) != len(names):
        raise InputError(f"The prior of {label(name)} needs its {' and '.join(names)}.")
    return replace(prior, **dict(zip(names, numbers, strict=True)))


def _others(parameter: Parameter) -> list[mcmc.Prior]:
    """The other families that fit the parameter's bounds, on the scale of its usual prior."""
    usual, low, high = parameter
    small, middle, large = (float(f"{usual.at(score):.3g}") for score in (-2.5, 0, 2.5))
    others: list[mcmc.Prior] = [mcmc.Uniform(usual.at(-2.5), usual.at(2.5))]
    if high < math.inf:
        others = [mcmc.Uniform(low, high), mcmc.Beta(2, 2, low, high)]
    elif low > 0:
        others.append(mcmc.LogUniform(small, large))
    elif low == 0:
        others = [mcmc.LogNormal(middle), mcmc.Gamma(2, middle), mcmc.InverseGamma(2, middle)]
        others += [mcmc.HalfNormal(large), mcmc.Uniform(0, large), mcmc.LogUniform(small, large)]
    return [prior for prior in others if type(prior) is not type(usual)]


def choose_particles() -> int | None:
    """None leaves the number to the tuner. A link that gives N turns the tuner off."""
    if settings.get("n") and settings.get("tune") is None:
        settings.remember("tune", "0")
    text = "Warm-up measures the noise of log Ẑ, and takes enough particles to bring it to about 1."
    if controls.toggle("Let the tuner choose N", "tune", True, help=text):
        settings.remember("n", None)
        return None
    return controls.particles(20, 20_000)


def use_tuned_particles() -> None:
    st.button(
        "Run the chains with the recommended N",
        type="primary",
        on_click=lambda: settings.update(view=None, tune=None, n=None, sampler=None),
    )


def choose_sampler(view: str, has_paths: bool) -> dict[str, Any]:
    """Those options of `Chains` that this view leaves to the visitor."""
    options: dict[str, Any] = {}
    if view in ("chains", "diagnostics", "tuner"):
        text = "Each starts from its own draw of the prior."
        options["n_chains"] = controls.slider("Chains", "chains", 2, 6, 4, 1, help=text)
    samplers = {"pmmh": "Particle marginal MH", "gibbs": "Particle Gibbs"}
    text = "PMMH estimates the likelihood. Particle Gibbs draws the hidden path, and θ given that."
    if has_paths and controls.choice("Sampler", "sampler", samplers, help=text) == "gibbs":
        text = "Lets the kept path change its past. Without it the early states hardly move."
        options["sampler"] = "gibbs"
        options["ancestor_sampling"] = controls.toggle("Ancestor sampling", "as", True, help=text)
    else:
        proposals = {"mixed": "Leaps and a random walk", "walk": "Random walk only"}
        text = "A leap is an independent draw from a curve that was fitted in warm-up."
        usual = "walk" if view == "mistake" else "mixed"  # good leaps would hide the mistake
        options["proposal"] = controls.choice("Proposal", "proposal", proposals, usual, help=text)
    text = "Multiplies the tuned step of the random walk. Try it with the random walk only."
    options["step"] = controls.log_slider("Step length", "step", 0.01, 100.0, 1.0, help=text)
    return options


def choose_watched(names: list[str]) -> str:
    if len(names) == 1:
        return names[0]
    labels, text = {name: label(name) for name in names}, "The one that this view draws."
    if settings.get("watch") not in labels:
        settings.remember("watch", None)
    return controls.choice("Parameter shown", "watch", labels, help=text)
