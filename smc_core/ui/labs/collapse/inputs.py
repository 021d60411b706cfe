"""Each view's controls. A function draws them and returns the show with its arguments."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import streamlit as st

from smc_core import files
from smc_core.engine.repeats import generator
from smc_core.models.collapse import power_law
from smc_core.ui import controls, data_input
from smc_core.ui.labs.collapse import effective, one_draw, scripts, studies

ENSEMBLE = data_input.Kind(
    "ensemble",
    files.load_matrix,
    files.dump_matrix,
    "ensemble.csv",
    "A row for each member and a column for each variable: CSV, TSV, aligned text, xlsx or .npy",
    "1.2 0.4 3.1\n0.9 0.7 2.6\n…",
)
Call = tuple[Any, ...]


def _particles(key: str = "n", default: int = 1000, high: int = 100_000) -> int:
    text = "Drawn from the prior, and weighted by how well they explain the observation."
    return controls.log_slider("Particles B", key, 5, high, default, help=text)


def _dimension(label: str, key: str, default: int, high: int = one_draw.MOST_DIMENSIONS) -> int:
    text = "How many coordinates the state has. Every one is observed."
    return controls.log_slider(label, key, 1, high, default, help=text)


def _seed() -> int:
    with st.expander("Seed"):
        return controls.seed()


def _seeds() -> tuple[int, int]:
    with st.expander("Seeds"):
        return controls.seed(), controls.data_seed()


def _watch() -> Call:
    return one_draw.watch, _particles(), *_seeds()


def _why() -> Call:
    return one_draw.why, _dimension("Dimension d", "d", 100), _particles(), *_seeds()


def _figure() -> Call:
    # Its own settings, so that the view always opens on Bickel's.
    defaults = {"First": 10, "Second": 30, "Third": 100}
    dimensions = [
        _dimension(f"{place} dimension", f"d{number}", default)
        for number, (place, default) in enumerate(defaults.items(), 1)
    ]
    n_particles = _particles("figure_n")
    return studies.histograms, dimensions, n_particles, controls.repeats(1000), _seed()


def _phase_map() -> Call:
    text = "The top of the map. Time grows in proportion."
    most = controls.log_slider("Most particles", "most", 1000, 1_000_000, 100_000, help=text)
    text = "The error is for each coordinate: ½ for the exact posterior, and 1 for the prior."
    colouring = controls.choice("Colour by", "colour", studies.COLOURINGS, help=text)
    return studies.phase_map, most, controls.repeats(100), colouring, _seed()


def _cost() -> Call:
    return studies.cost, _particles(), controls.repeats(300), _seed()


def _spectrum() -> Call:
    shapes = {"power": "A power law", "few": "A few strong directions"}
    shape = controls.choice("Spectrum", "shape", shapes, help="How the variance is shared out.")
    d = _dimension("Variables d", "variables", 10_000)
    text = "The prior's variance in its first direction, as a multiple of the noise's."
    largest = controls.log_slider("Largest variance", "largest", 0.1, 1000.0, 2.0, help=text)
    if shape == "power":
        text = "Variance j is the largest times j to the minus this. Above 1, τ² is bounded in d."
        values = power_law(
            d, controls.slider("Decay", "decay", 0.0, 2.0, 1.0, 0.05, help=text), largest
        )
    else:
        text = "These have the largest variance."
        strong = controls.log_slider("Strong directions k", "strong", 1, 1000, 10, help=text)
        text = "The variance of every other direction. Enough faint ones add up."
        faint = controls.log_slider("The rest", "faint", 1e-6, 0.1, 1e-4, help=text)
        values = np.where(np.arange(d) < strong, largest, faint)
    return effective.shaped, values, _seed()


def _surface() -> Call:
    text = "How many numbers it takes to place a point on the surface."
    k = controls.log_slider("Surface's dimension k", "k", 1, 100, 1, help=text)
    d = _dimension("Variables d", "space", 1000, 2000)
    text = "About how far the surface turns across the prior, in radians."
    curvature = controls.slider("Curvature", "curvature", 0.1, 1.0, 0.5, 0.1, help=text)
    text = "Off, the surface keeps its size in any space. On, every variable has variance near 1."
    growing = controls.toggle("Each variable adds signal", "growing", help=text)
    return effective.surface, k, d, curvature, growing, _particles("samples", 500, 2000), _seed()


def _ensemble() -> Call:
    text = "In the ensemble's own units. Every variable is observed once, in independent noise."
    noise_sd = controls.number("Observation noise s.d.", "noise", 1.0, 0.0, help=text)
    members, truth = data_input.own_data(ENSEMBLE), None
    if members is None:
        st.info("Until you load an ensemble, one is simulated from a known prior.")
        n = controls.log_slider("Members", "members", 5, 1000, 30, help="Of the simulated one.")
        truth = power_law(1000, 0.6, 1)
        with st.expander("Seeds"):
            seed, rng = controls.seed(), generator(controls.data_seed())
        return effective.ensemble, rng.normal(0, truth**0.5, (n, 1000)), noise_sd, truth, seed
    text = "Turn this on if your file has a row for each variable."
    turned = controls.toggle("Members are columns", "turned", help=text)
    data_input.download(ENSEMBLE, members)
    return effective.ensemble, members.T if turned else members, noise_sd, truth, _seed()


class View(NamedTuple):
    label: str
    choose: Callable[[], Call]
    script: Callable[..., str]


VIEWS: dict[str, View] = {
    "watch": View("Watch", _watch, scripts.watch),
    "why": View("Why", _why, scripts.why),
    "figure": View("Bickel's figure", _figure, scripts.histograms),
    "map": View("Phase map", _phase_map, scripts.phase_map),
    "cost": View("Error and cost", _cost, scripts.cost),
    "spectrum": View("Spectrum", _spectrum, scripts.shaped),
    "surface": View("Curved surface", _surface, scripts.surface),
    "ensemble": View("Your ensemble", _ensemble, scripts.ensemble),
}
