"""The Networks lab's controls."""

from functools import partial
from typing import Any

import networkx as nx
import streamlit as st

from smc_core.models.network import Theta, grow_network
from smc_core.ui import controls
from smc_core.ui.data_input import Source
from smc_core.ui.graph_input import CLASSICS, graph_input
from smc_core.ui.labs.networks.picture import CORE, REMOVABLE
from smc_core.ui.labs.networks.problem import METHODS, SYMBOLS, Problem, network_of

_THETA = {
    "pi": ("π: duplicate", 0.8, "The chance that a new node is a duplicate of its parent."),
    "p": (
        "p: copy each link",
        0.5,
        "The chance that a duplicate copies each of its parent's links.",
    ),
    "q": ("q: duplicate links to parent", 0.6, "The chance that a duplicate links to its parent."),
    "r": (
        "r: other links to parent",
        0.9,
        "The chance that any other new node links to its parent.",
    ),
}


def choose_theta(box: Any) -> Theta:
    with box:
        return Theta._make(
            controls.slider(label, name, 0.0, 1.0, default, 0.01, help=text)
            for name, (label, default, text) in _THETA.items()
        )


def choose_problem(editor_box: Any, theta_box: Any, seed_box: Any) -> Problem:
    theta = choose_theta(theta_box)
    sources = {"grown": Source("Grown from θ", partial(_grown, theta, seed_box)), **CLASSICS}
    graph = graph_input(editor_box, sources, highlight=_highlight)
    return Problem(graph, theta, graph.graph.get("grown", False), graph.graph.get("positions"))


def choose_data_seed() -> int:
    return controls.data_seed(19)  # whose graph is in one piece


def _grown(theta: Theta, seed_box: Any) -> nx.Graph:
    text = "The exact likelihood is at hand up to about 20 nodes."
    n_nodes = controls.log_slider("Nodes", "nodes", 1, 2000, 20, help=text)
    with seed_box:
        graph = grow_network(n_nodes, theta, seed=choose_data_seed())
    graph.graph["grown"] = True
    return graph


def _highlight(graph: nx.Graph) -> dict[str, tuple[str, list[Any]]]:
    network = network_of(graph)
    return {"removable": (REMOVABLE, network.removable), "core": (CORE, network.core)}


def choose_method(tuning: Any) -> tuple[str, dict[str, Any], dict[str, Any]]:
    """The method, its own options, and those of its run."""
    text = (
        "The thesis's methods are here for their flaws: past about 20 nodes they are far too low."
    )
    method = controls.choice("Method", "method", METHODS, help=text)
    options: dict[str, Any] = {}
    if method == "guided":
        return method, options, {}
    with tuning:
        text = "The thesis favours the nodes most likely to have come last. The other favours none."
        proposals = {"thesis": "In proportion to ω", "uniform": "Uniform"}
        options["proposal"] = controls.choice("Proposal", "proposal", proposals, help=text)
        if "dpf" in method and options["proposal"] == "thesis":
            text = "Histories that have removed the same nodes have the same future."
            options["merge"] = controls.toggle("Merge equal sets", "merge", help=text)
        return method, options, controls.resampling() if "smc" in method else {}


def choose_axes(tuning: Any) -> tuple[str, str, float]:
    """The curve's parameter, the surface's other one, and the driving value of the thesis's IS."""
    first, second = st.columns(2)
    with first:
        along = controls.choice(
            "Curve over", "along", SYMBOLS, "p", help="The rest of θ stays put."
        )
    with second:
        others = {name: symbol for name, symbol in SYMBOLS.items() if name != along}
        default = "p" if along == "q" else "q"
        key = f"{along}_with"
        across = controls.choice("Surface with", key, others, default, help="Its second parameter.")
    with tuning:
        text = "The thesis's IS draws its histories here, and reweights them for the whole curve."
        driving = controls.slider("Driving value", "driving", 0.05, 0.95, 0.5, 0.05, help=text)
    return along, across, driving
