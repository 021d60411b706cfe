"""Each target's particles, drawn as what they are and checked against the truth."""

import math
from typing import Any

import numpy as np

from smc_core.models.tempering.mixture import HALF_SIDE
from smc_core.ui import figures as fig
from smc_core.ui.labs.tempering.inputs import Problem
from smc_core.ui.scenes import Panel, Trace

Changes = dict[str, dict[str, Any]]

_MAX_DOTS = 400
_MAX_SPINS, _MAX_EDGES = 2500, 2500
_PLAIN = {"showgrid": False, "constrain": "domain"}


def picture_of(problem: Problem, copies: int = 6) -> "Picture":
    if problem.name == "ising":
        return Spins(problem, copies)
    return Modes(problem) if problem.name == "mixture" else Slice(problem)


class Picture:
    """`draw` gives the changes to the traces of `panel`, and `check` those to `check_panel`."""

    title = "The cloud, over the contours of π at this β"
    mode_names: tuple[str, ...] = ()

    def __init__(self, problem: Problem) -> None:
        self.target = problem.target

    def panel(self, **size: Any) -> Panel:
        raise NotImplementedError

    def changes(self, run: Any) -> Changes:
        """To the panels named "picture" and "check"."""
        cloud = (run.particles, run.weights, float(run.betas[-1]))
        return within("picture", self.draw(*cloud)) | within("check", self.check(*cloud))

    def draw(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        shown = fig.spaced(len(particles), _MAX_DOTS)
        sizes = (4.5 * np.sqrt(weights[shown] * len(weights))).clip(1.5, 22).round(1)
        x, y = particles[shown, :2].T.round(3)
        return {"cloud": {"x": x, "y": y, "marker.size": sizes}}

    def check_panel(self, **size: Any) -> Panel:
        names, masses = self.mode_names, self.target.masses()
        traces = {
            "found": fig.bars(x=names, y=masses * 0),
            "exact": fig.dots("exact at β = 1", fig.TRUTH, names, masses, symbol="diamond", size=9),
        }
        y = fig.axis("", 0, min(1.05, 1.7 * masses.max()), tickformat=".0%", nticks=4)
        text = "The weight of the particles in each mode. It is right only once β reaches 1."
        return Panel("Mode masses", traces, fig.axis(type="category"), y, help=text, **size)

    def check(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        return {"found": {"y": weights @ self.target.memberships(particles)}}

    def _plane(self, truth: Trace, reach: float, text: str, size: dict[str, Any]) -> Panel:
        traces = {"truth": truth, "cloud": fig.dots(color=fig.faded(fig.ESTIMATE, 0.7))}
        traces["cloud"]["hoverinfo"] = "skip"
        frame = {"showline": True, "mirror": True, "ticks": "", **_PLAIN}
        x = fig.axis("", -reach, reach, **frame)
        y = fig.axis("", -reach, reach, scaleanchor="x", **frame)
        return Panel(self.title, traces, x, y, layout={"margin": {"b": 26}}, help=text, **size)


class Modes(Picture):
    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.mode_names = tuple(chr(ord("A") + k) for k in range(len(self.target.x)))

    def panel(self, **size: Any) -> Panel:
        axis, scores = self.target.grid(64)
        # In these units a contour of π_β lies a whole number of standard deviations from the top.
        depths = np.sqrt(2 * (self.target.best_score() - scores).clip(0)).round(2)
        contours = {"type": "contour", "x": axis, "y": axis, "z": depths, "showscale": False}
        contours |= {"autocontour": False, "contours": {"coloring": "none"}, "hoverinfo": "skip"}
        contours["line"] = {"color": fig.TRUTH, "width": 1.2}
        text = "A dot's area is its weight. Drag a mode to move it, or its knob to reweight it."
        return self._plane(contours, HALF_SIDE, text, size)

    def draw(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        gap = 1 / math.sqrt(max(beta, 0.02))  # or the first stages would have none in sight
        levels = {"contours.start": gap, "contours.end": 4.01 * gap, "contours.size": gap}
        return super().draw(particles, weights, beta) | {"truth": levels}


class Slice(Picture):
    """Two of the Gaussian's coordinates, and a histogram of them all."""

    title = "The first two coordinates, over the contours of π at this β"
    _EDGES = np.linspace(-3.5, 3.5, 57)

    def panel(self, **size: Any) -> Panel:
        rings = fig.line("", fig.TRUTH, width=1.2, hoverinfo="skip")
        return self._plane(rings, 3.5, "A dot's area is its weight.", size)

    def draw(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        mean, deviation = self.target.marginal(beta)
        circle = np.r_[np.exp(2j * np.pi * np.linspace(0, 1, 41)), complex(np.nan, np.nan)]
        rings = (mean * (1 + 1j) + deviation * np.outer([1, 2, 3], circle).ravel()).round(3)
        outline = {"x": rings.real.copy(), "y": rings.imag.copy()}
        return super().draw(particles, weights, beta) | {"truth": outline}

    def check_panel(self, **size: Any) -> Panel:
        traces = {"found": fig.area(width=1), "exact": fig.line("exact", fig.TRUTH)}
        y = fig.axis("", 0, 0.46 / self.target.marginal(1)[1], nticks=3)
        text = "The weighted histogram of every coordinate of the particles."
        return Panel("All coordinates", traces, fig.axis("", -3.5, 3.5), y, help=text, **size)

    def check(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        counted = particles[:, : max(1, 50_000 // len(particles))]
        shares = np.broadcast_to(weights[:, None], counted.shape)
        heights = np.histogram(counted, 56, (-3.5, 3.5), weights=shares, density=True)[0]
        mean, deviation = self.target.marginal(beta)
        z = np.linspace(-4, 4, 41)
        density = np.exp(-z * z / 2) / (deviation * math.sqrt(2 * math.pi))
        exact = {"x": mean + deviation * z, "y": density}
        return {"found": fig.staircase(self._EDGES, heights.round(3)), "exact": exact}


class Spins(Picture):
    """A few particles side by side, each a field of spins on the graph."""

    def __init__(self, problem: Problem, copies: int) -> None:
        super().__init__(problem)
        assert problem.places is not None
        self.copies = copies if len(problem.places) <= 150 else 1
        self.across = math.ceil(self.copies / 2) if self.copies > 1 else 1
        self.down = self.copies // self.across
        cells = np.array([(k % self.across, -(k // self.across)) for k in range(self.copies)])
        places = problem.places - (problem.places.max(axis=0) + problem.places.min(axis=0)) / 2
        self.places = (2.6 * cells[:, None] + places / (np.abs(places).max() or 1)).round(3)
        self.shown = fig.spaced(len(places), _MAX_SPINS)
        self.title = (
            f"{self.copies} particles, drawn by weight" if self.copies > 1 else "A particle"
        )
        majority = self.target.coupling >= 0
        self.mode_names = ("most up", "most down") if majority else ("first up", "first down")

    def panel(self, **size: Any) -> Panel:
        pixels = size["height"] / self.down
        dot = float(np.clip(0.6 * pixels / math.sqrt(len(self.shown)), 3, 18))
        edges = self.target.edges[: _MAX_EDGES * (len(self.target.edges) <= _MAX_EDGES)]
        style: dict[str, Any] = {"width": 1, "hoverinfo": "skip", **self.outline(edges)}
        traces = {
            "edges": fig.line("", fig.faded(fig.DATA, 0.45), **style),
            "up": fig.dots("up", fig.ESTIMATE, size=dot, hoverinfo="skip"),
            "down": fig.dots("down", "#c3c7ce", size=dot, hoverinfo="skip"),
        }
        x = fig.axis("", -1.25, 2.6 * self.across - 1.35, visible=False)
        y = fig.axis("", 1.35 - 2.6 * self.down, 1.25, visible=False, scaleanchor="x")
        return Panel(self.title, traces, x, y, help="Each node carries one spin.", **size)

    def outline(self, edges: np.ndarray) -> dict[str, Any]:
        starts, ends = (self.places[:, nodes].reshape(-1, 2).T for nodes in edges.T)
        return {"x": fig.segments(starts[0], ends[0]), "y": fig.segments(starts[1], ends[1])}

    def draw(self, particles: np.ndarray, weights: np.ndarray, beta: float) -> Changes:
        chosen = weights.cumsum().searchsorted((np.arange(self.copies) + 0.5) / self.copies)
        spins, places = particles[chosen][:, self.shown], self.places[:, self.shown]
        return {
            name: dict(zip("xy", places[spins == spin].T.copy(), strict=True))
            for name, spin in (("up", 1), ("down", -1))
        }


def within(panel: str, changes: Changes) -> Changes:
    return {f"{panel}.{trace}": change for trace, change in changes.items()}
