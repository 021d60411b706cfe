"""A graph from networkx's classics, a file or the editor."""

from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

import networkx as nx
import numpy as np
import streamlit as st

from smc_core.ui import browser, controls, data_input, settings
from smc_core.ui.data_input import GRAPH, Source
from smc_core.ui.graph_layout import edge_indices, positions
from smc_core.ui.streams import fingerprint

MAX_EDITED_NODES, MAX_EDITED_EDGES = 5_000, 50_000

# Each group's legend entry, with its colour and its nodes. Later groups are painted on top.
Highlight = Callable[[nx.Graph], Mapping[str, tuple[str, Collection[Any]]]]


def _sized(make: Callable[[int], nx.Graph], most: int = 100) -> nx.Graph:
    return make(controls.slider("Size", "graph_size", 3, most, 10, 1, help="The number of nodes."))


def _grid() -> nx.Graph:
    rows = controls.slider("Grid rows", "grid_rows", 1, 30, 6, 1, help="The grid's height.")
    columns = controls.slider("Grid columns", "grid_columns", 1, 30, 6, 1, help="The grid's width.")
    graph = nx.grid_2d_graph(rows, columns)
    places = np.array(list(graph))[:, ::-1] - [(columns - 1) / 2, (rows - 1) / 2]
    graph.graph["positions"] = places / max(np.abs(places).max(), 1)
    return nx.convert_node_labels_to_integers(graph)


def _petersen() -> nx.Graph:
    graph, angles = nx.petersen_graph(), np.arange(10) * 2 * np.pi / 5
    graph.graph["positions"] = np.c_[np.sin(angles), np.cos(angles)] * np.repeat([[1], [0.5]], 5, 0)
    return graph


CLASSICS = {
    "karate": Source("Zachary's karate club", nx.karate_club_graph),
    "florentine": Source("Florentine families", nx.florentine_families_graph),
    "miserables": Source("Les Misérables", nx.les_miserables_graph),
    "petersen": Source("Petersen graph", _petersen),
    "grid": Source("Grid", _grid),
    "cycle": Source("Cycle", partial(_sized, nx.cycle_graph)),
    "path": Source("Path", partial(_sized, nx.path_graph)),
    "star": Source("Star", partial(_sized, lambda n: nx.star_graph(n - 1))),
    "complete": Source("Complete graph", partial(_sized, nx.complete_graph)),
}


def graph_input(
    editor_box: Any,
    sources: Mapping[str, Source] = CLASSICS,
    default: str = "",
    highlight: Highlight = lambda graph: {},
) -> nx.Graph:
    """Draw the menu here and the editor in `editor_box`. An edit makes the graph the visitor's.

    Nodes stay where they were dragged, for `graph_layout.positions` to find.
    """
    graph = data_input.from_menu(GRAPH, sources, lambda: nx.path_graph(4), default)
    identity = fingerprint(graph)
    dragged_graph, places = st.session_state.get(f"places-{settings.page()}", (None, None))
    if dragged_graph == identity:
        graph.graph["positions"] = places
    if box := data_input.editing(GRAPH, editor_box):
        with box:
            _editor(graph, highlight)
            data_input.download(GRAPH, graph)
    return graph


def _editor(graph: nx.Graph, highlight: Highlight) -> None:
    if len(graph) > MAX_EDITED_NODES or len(graph.edges) > MAX_EDITED_EDGES:
        st.caption(
            f"Up to {MAX_EDITED_NODES:,} nodes and {MAX_EDITED_EDGES:,} edges can be edited."
        )
        return
    labels, edges = [str(node) for node in graph], edge_indices(graph).tolist()
    groups = [
        {"name": name, "color": color, "labels": [str(node) for node in nodes]}
        for name, (color, nodes) in highlight(graph).items()
    ]

    def keep(value: dict[str, Any]) -> None:
        edited = graph
        if (value["labels"], value["edges"]) != (labels, edges):
            names = [str(label) for label in value["labels"][:MAX_EDITED_NODES]]
            edited = nx.empty_graph(names)
            edited.add_edges_from((names[u], names[v]) for u, v in value["edges"] if u != v)
            GRAPH.adopt(edited)
        places = np.array(value["places"], float).reshape(len(edited), 2)
        st.session_state[f"places-{settings.page()}"] = (fingerprint(edited), places)

    value = {"labels": labels, "edges": edges, "places": positions(graph).round(4)}
    data = {"value": value, "groups": groups, "most": MAX_EDITED_NODES}
    browser.editor("graph_editor", f"graph-editor-{settings.page()}", data, keep)
