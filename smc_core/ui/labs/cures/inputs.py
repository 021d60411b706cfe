"""Controls for the ring and its filters."""

from typing import Any

import streamlit as st

from smc_core.engine.schedules import Schedule
from smc_core.models.ring import LinearRing, Lorenz96, Ring
from smc_core.ui import controls
from smc_core.ui.labs.cures.field import NAMES, Contest

_MODELS = {"linear": "Linear (exact by Kalman)", "lorenz": "Lorenz-96 (chaotic)"}
_SITES = {"watch": ("Sites", 200), "race": ("Most sites", 1000), "map": ("Sites", 48)}
_PERSISTENCE = 0.9  # memory + 2 × coupling, held fixed so that no coupling blows the field up


def choose_method(label: str, key: str, default: str) -> str:
    return controls.choice(label, key, NAMES, default, help="The filter to draw.")


def choose_contest(view: str, shown: Any) -> Contest:
    """The main controls go in the container `shown`, and the rest are folded here."""
    with shown:
        label, default = _SITES[view]
        n_sites = controls.log_slider(
            label, f"{view}_sites", 4, 1000, default, help="The dimension of the state."
        )
        budget = controls.particles(1000, low=4)
        text = "Give dearer filters fewer particles, to match the bootstrap filter's work."
        equal_cost = controls.toggle("Equal cost", "equal", True, help=text)
    with st.expander("The field", expanded=view == "race"):
        ring = _ring(n_sites)
    with st.expander("The filters"):
        options = _options()
    with st.expander("Length and seeds"):
        n_steps = controls.log_slider("Steps", "steps", 10, 200, 50, help="Observations in time.")
        seed, data_seed = controls.seed(), controls.data_seed()
    return Contest(ring, n_steps, data_seed, budget, equal_cost, options, seed)


def _ring(n_sites: int) -> Ring:
    linear = controls.choice("Model", "model", _MODELS, help="How the field moves.") == "linear"
    if linear:
        text = "Each neighbour's share in a site's next value. Its own is 0.9 less twice this."
        coupling = controls.slider("Coupling", "coupling", 0.0, 0.45, 0.2, 0.05, help=text)
    text = "The smaller it is, the more rests on the past, which no proposal can mend."
    default = 1.0 if linear else 0.5
    process_sd = controls.slider("Process noise s.d.", "process", 0.1, 2.0, default, 0.1, help=text)
    text = (
        "Sharper observations collapse the bootstrap filter sooner, and help the optimal proposal."
    )
    noise_sd = controls.slider("Observation noise s.d.", "noise", 0.1, 3.0, 1.0, 0.1, help=text)
    if linear:
        return LinearRing(n_sites, process_sd, noise_sd, _PERSISTENCE - 2 * coupling, coupling)
    return Lorenz96(n_sites, process_sd, noise_sd)


def _options() -> dict[str, dict[str, Any]]:
    text = "Small blocks have less variance and more edges."
    block_size = controls.slider("Block size", "block", 1, 50, 8, 1, help=text)
    text = "Off, the blocks use the bootstrap proposal, and need to be smaller."
    optimal = controls.toggle("Optimal proposal in blocks", "block_optimal", True, help=text)
    text = "Each stage of tempering goes as far as keeps this share of the ESS."
    keep = controls.slider("ESS kept by a stage", "keep", 0.1, 0.9, 0.5, 0.1, help=text)
    text = "Metropolis updates of every site, in each stage of tempering."
    sweeps = controls.slider("MCMC sweeps", "sweeps", 1, 10, 1, 1, help=text)
    text = "How many sites away an observation still moves the ensemble."
    radius = controls.log_slider("Ensemble Kalman radius", "radius", 1, 500, 5, help=text)
    return {
        "block": {"block_size": block_size, "optimal": optimal},
        "tempering": {"schedule": Schedule.adaptive(keep), "sweeps": sweeps},
        "enkf": {"radius": radius},
    }
