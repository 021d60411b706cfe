"""A graph drawn in a panel, with only some of its nodes present."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from smc_core.ui import figures as fig
from smc_core.ui.graph_layout import positions
from smc_core.ui.labs.networks.problem import Problem
from smc_core.ui.scenes import Frame, Panel, Show, Trace, still

REMOVABLE, CORE, LATEST = fig.ESTIMATE, fig.RIVALS[4], fig.RESAMPLING
_MOST_NODES, _MOST_EDGES = 400, 1200  # drawing is most of a frame's cost
_MOST_NAMED = 40


class Picture:
    def __init__(self, problem: Problem) -> None:
        network = problem.network
        self.places = positions(problem.graph).reshape(-1, 2).astype(np.float32).round(3)
        self.labels = np.array([fig.text(str(label)[:40]) for label in network.labels], object)
        self.edges = network.edges[fig.spaced(len(network.edges), _MOST_EDGES)]
        self.shown = np.zeros(network.n_nodes, bool)
        self.shown[fig.spaced(network.n_nodes, _MOST_NODES)] = True
        self.size = float(np.clip(60 / np.sqrt(network.n_nodes + 1), 4, 14))
        self.is_partial = not self.shown.all() or len(self.edges) < len(network.edges)

    def panel(
        self, title: str, dots: dict[str, Trace], ghost: bool = True, **options: Any
    ) -> Panel:
        """The trace "edges" is for `links`. The `ghost` of the whole graph lies behind it."""
        whole = self.links(np.full(len(self.shown), ghost))
        width, opacity = (1.5, 0.9) if len(self.edges) < 200 else (0.7, 0.55)
        traces = {
            "ghost": fig.line(
                "", fig.faded(fig.DATA, 0.2 * opacity), width=width, hoverinfo="skip", **whole
            ),
            "edges": fig.line("", fig.faded(fig.DATA, opacity), width=width, hoverinfo="skip"),
            **dots,
        }
        x, y = (
            fig.axis("", *fig.padded(side, margin=0.08), visible=False) for side in self.places.T
        )
        return Panel(title + " (a sample)" * self.is_partial, traces, x, y, **options)

    def dots(self, name: str, color: str, scale: float = 1, **options: Any) -> Trace:
        return fig.dots(name, color, size=self.size * scale, hoverinfo="text", **options)

    def names(self) -> Trace:
        """For `nodes`, to be written beside them if the graph is small."""
        hidden = len(self.shown) > _MOST_NAMED
        return {
            "mode": "text",
            "textposition": "top right",
            "hoverinfo": "skip",
            "visible": not hidden,
        }

    def nodes(self, chosen: np.ndarray) -> dict[str, Any]:
        """From a mask, of which a sample is drawn, or from indices."""
        chosen = np.flatnonzero(chosen & self.shown) if chosen.dtype == bool else chosen
        return {
            "x": self.places[chosen, 0],
            "y": self.places[chosen, 1],
            "text": self.labels[chosen].tolist(),
        }

    def links(self, present: np.ndarray) -> dict[str, Any]:
        starts, ends = self.places[self.edges[present[self.edges].all(axis=1)].T]
        return {
            axis: fig.segments(starts[:, k], ends[:, k]).astype("f") for k, axis in enumerate("xy")
        }


def unless_trivial(show: Callable[..., Show]) -> Callable[..., Show]:
    """Give a likelihood of exactly 1 or 0 its explanation, in place of the show."""

    @wraps(show)
    def checked(problem: Problem, *arguments: Any) -> Show:
        reason = problem.irreducible() or problem.impossible()
        return without_particles(problem, reason) if reason else show(problem, *arguments)

    return checked


def without_particles(problem: Problem, caption: str) -> Show:
    """The graph and its likelihood, where that is exactly 1 or exactly 0."""
    picture, network = Picture(problem), problem.network
    dots = {
        "rest": picture.dots("", fig.DATA, **picture.nodes(~network.in_core)),
        "core": picture.dots("core", CORE, **picture.nodes(network.in_core)),
    }
    stats = {
        "log likelihood": "−∞" if network.n_steps else "0",
        "nodes": f"{network.n_nodes:,}",
        "core": f"{len(network.core):,}",
    }
    edges = {"graph.edges": picture.links(np.ones(network.n_nodes, bool))}
    panel = picture.panel("The graph", dots, ghost=False, width=7, height=360)
    return still({"graph": panel}, Frame(caption, stats, edges))
