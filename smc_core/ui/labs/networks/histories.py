"""Histories of a graph: particles peeling it, and the ages of its nodes."""

from functools import partial
from typing import Any

import numpy as np

from smc_core.engine.run import Run
from smc_core.models.network.particle import orders_in, rates_in
from smc_core.models.network.verdict import estimate_from
from smc_core.ui import figures as fig
from smc_core.ui.inspector import Inspector
from smc_core.ui.labs.networks.picture import CORE, LATEST, REMOVABLE, Picture, unless_trivial
from smc_core.ui.labs.networks.problem import METHODS, Problem
from smc_core.ui.scenes import Frame, Panel, Show, still
from smc_core.ui.wording import decimal

_FAR_BELOW = np.log(5)
_AGE = "A node's age is the number of nodes that arrived after it. Twins share theirs."


def run_label(method: str, n_particles: int) -> str:
    return f"{METHODS[method].split()[0]}, N = {n_particles:,}"


@unless_trivial
def peel(problem: Problem, method: str, options: dict[str, Any], run: dict[str, Any]) -> Show:
    view = _Peeling(problem, method)
    return Inspector(
        partial(problem.estimator(method, **options).start, problem.theta, **run),
        view.panels(),
        view.draw,
        problem.truth,
        quantity="likelihood",
        step_name="removal",
        label=run_label(method, run["n_particles"]),
    ).show()


class _Peeling:
    def __init__(self, problem: Problem, method: str) -> None:
        self.problem, self.method, self.network = problem, method, problem.network
        self.picture, self.truth, self.doubt = Picture(problem), problem.truth, problem.doubt

    def panels(self) -> dict[str, Panel]:
        def particle(title: str, width: int, named: bool) -> Panel:
            dot = partial(self.picture.dots, scale=1 if named else 0.7)
            dots = {
                "waiting": dot("", fig.DATA),
                "removable": dot("removable" * named, REMOVABLE),
                "core": dot("core" * named, CORE),
                "latest": dot("just removed" * named, LATEST, symbol="circle-open"),
            }
            text = "What one particle has left of the graph. Another may overtake it at any step."
            return self.picture.panel(title, dots, width=width, height=225, help=text)

        return {
            "first": particle("Heaviest", 5, True),
            "second": particle("Next heaviest", 3, False),
            "ages": _ages_panel(self.problem, self.picture, width=4, height=225),
        }

    def draw(self, run: Run, first: int) -> Frame:
        frame = Frame()
        if run.died_at:
            return frame
        orders = orders_in(run.model.layout, run.particles, run.step)
        ranked = np.argsort(-run.weights, kind="stable")[: np.count_nonzero(run.weights)]
        different = ranked[(orders[ranked] != orders[ranked[0]]).any(axis=1)]
        for name, k in {"first": ranked[0], "second": np.r_[different, ranked][0]}.items():
            present = np.ones(self.network.n_nodes, bool)
            present[orders[k]] = False
            removable = (rates_in(run.model.layout, run.particles[k]) > 0)[: len(present)]
            frame.replace |= {
                f"{name}.edges": self.picture.links(present),
                f"{name}.waiting": self.picture.nodes(present & ~removable & (not run.done)),
                f"{name}.removable": self.picture.nodes(present & removable & (not run.done)),
                f"{name}.core": self.picture.nodes(present & run.done),
                f"{name}.latest": self.picture.nodes(orders[k, first:]),
            }
        ages = self.network.mean_ages(orders, run.weights)
        frame.replace["ages.inferred"] = {"y": ages[self.picture.shown].round(2)}
        if run.done:
            frame.caption, frame.warning = self._verdict(run)
        elif self.problem.theta.forbids_removals:
            frame.caption = self.problem.boundary()
        elif self.method == "guided":
            frame.caption = "Only the last step counts: a guide trades weight now for weight later."
        return frame

    def _verdict(self, run: Run) -> tuple[str, bool]:
        if self.doubt and not run.exact:
            return self.doubt, True
        if self.method == "guided":
            estimate = estimate_from(run.log_weights, "guided")
            if estimate.doubt:
                return f"Alone, this run would be judged probably too low: {estimate.doubt}.", True
            return f"Its own weights put the error of the log at {estimate.std_error:.2g}.", False
        if run.log_evidence < self.truth.final - _FAR_BELOW:
            return "It is **far too low**: the few histories that count were never drawn.", True
        return "", False


def _ages_panel(
    problem: Problem, picture: Picture, particles: bool = True, **options: Any
) -> Panel:
    """Against the true ages if they are known, and otherwise against their rank."""
    best, n_nodes, label = problem.reference_ages, len(problem.graph), problem.truth.label
    x = np.arange(n_nodes)[::-1] if problem.grown else best.argsort(kind="stable").argsort()
    shared: dict[str, Any] = {
        "x": x[picture.shown],
        "text": picture.labels[picture.shown].tolist(),
        "hovertemplate": "node %{text}: age %{y:.1f}<extra></extra>",
    }
    size = min(picture.size, 8)
    ends = [0, n_nodes - 1] if problem.grown else []
    symbol = "circle-open" if particles else "circle"
    traces = {
        "equal": fig.line("", fig.DATA, ends, ends, width=1, dash="dot", hoverinfo="skip"),
        "best": fig.dots(
            label, fig.TRUTH, y=best[picture.shown], size=size + 2, symbol=symbol, **shared
        ),
    }
    if particles:
        traces["inferred"] = fig.dots("particles", size=size - 2, **shared)
    span = fig.padded([0, n_nodes - 1])
    across = fig.axis("true age" if problem.grown else "nodes, youngest first", *span)
    return Panel("Ages", traces, across, fig.axis("inferred age", *span), help=_AGE, **options)


@unless_trivial
def ages(problem: Problem) -> Show:
    picture, network, inferred = Picture(problem), problem.network, problem.reference_ages
    everything = np.ones(network.n_nodes, bool)
    dots = picture.dots("", fig.TRUTH, 1.3, **picture.nodes(everything))
    dots["marker"] |= {"color": inferred[picture.shown], "colorscale": "Cividis"}
    dots["marker"] |= {
        "colorbar": {"thickness": 10, "outlinewidth": 0, "x": 1},
        "line": {"width": 1, "color": fig.DATA},
    }
    room = {"margin": {"r": 60}}
    panels = {
        "graph": picture.panel(
            "Inferred age",
            {"nodes": dots, "names": picture.names() | picture.nodes(everything)},
            False,
            width=7,
            height=380,
            layout=room,
            help=_AGE,
        ),
        "ages": _ages_panel(problem, picture, False, width=5, height=380),
    }
    oldest = ", ".join(
        str(network.labels[k])[:20] for k in np.argsort(-inferred, kind="stable")[:3]
    )
    stats = {"nodes": f"{network.n_nodes:,}", "core": f"{len(network.core):,}", "oldest": oldest}
    caption = "Each age is an average over all the graph's histories, weighted by their chances."
    if problem.grown and np.ptp(inferred) > 1e-9:
        agreement = np.corrcoef(inferred, np.arange(network.n_nodes)[::-1])[0, 1]
        caption += f" Their correlation with the true ages is **{decimal(agreement, 2)}**."
    elif len(network.core) > 1:
        caption += " The order within the core cannot be known."
    frame = Frame(f"{caption} {problem.doubt}", stats, {"graph.edges": picture.links(everything)})
    frame.warning = bool(problem.doubt)
    return still(panels, frame)
