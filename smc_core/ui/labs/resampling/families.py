"""Colours handed down through the particle loop: many rounds at once, or a third of one."""

from collections.abc import Iterator

import numpy as np

from smc_core.engine.resampling import SCHEMES
from smc_core.engine.run import Run
from smc_core.models.offspring import Families
from smc_core.models.offspring.families import FOUNDER, POSITION
from smc_core.models.series.state_space import mixture_density
from smc_core.ui import figures as fig
from smc_core.ui.labs.resampling.inputs import COLORS, NAMES
from smc_core.ui.labs.resampling.schemes import HEIGHT, INK
from smc_core.ui.scenes import Frame, Panel, Scene, Show

STEPPED_ROUNDS = 6
_PHASES = ("resample", "move", "weight")


def families(weights: np.ndarray, precision: float, n_rounds: int) -> Families:
    return Families(weights, float(precision), 1.2 * np.sin(np.arange(n_rounds + 1) / 2))


def _run(weights: np.ndarray, precision: float, n_rounds: int, scheme: str, seed: int) -> Run:
    model = families(weights, precision, n_rounds)
    return Run(model, len(weights), seed=seed, scheme=scheme, threshold=1, ancestry=True).advance(1)


def _founders(run: Run) -> np.ndarray:
    return run.particles[:, FOUNDER].astype(int)


def rounds(weights: np.ndarray, precision: float, n_rounds: int, seed: int) -> Show:
    runs = {scheme: _run(weights, precision, n_rounds, scheme, seed) for scheme in SCHEMES}
    count = len(weights)
    scale = [[(i + end) / count, COLORS[i]] for i in range(count) for end in (0, 1)]
    cells = fig.heatmap(colorscale=scale, zmin=-0.5, zmax=count - 0.5, showscale=False, xgap=1)
    panels = {
        scheme: Panel(
            scheme.title(),
            {"cells": cells | {"hoverinfo": "skip"}},
            fig.axis("particle", -0.5, count - 0.5, tickvals=[*range(count)], ticktext=[*NAMES]),
            fig.axis("" if place else "round", n_rounds + 0.5, -0.5, showgrid=False),
            3,
            HEIGHT,
            help="Each row is a generation, in the colours of its founders.",
        )
        for place, scheme in enumerate(SCHEMES)
    }
    for panel in panels.values():
        panel.x |= {"showgrid": False, "tickangle": 0, "title": {"text": "founder, in round 0"}}
    yield Scene(panels, n_frames=n_rounds + 1, rate=max(4, n_rounds / 8))
    takeovers: dict[str, str] = {}
    for number in range(n_rounds + 1):
        frame = Frame(position=f"round {number} of {n_rounds}")
        for scheme, run in runs.items():
            founders = _founders(run.advance(1 if number else 0))
            left = len(set(founders))
            frame.extend[f"{scheme}.cells"] = {"z": [founders]}
            frame.stats[scheme] = f"{left} colour{'s' * (left > 1)}"
            if left == 1:
                takeovers.setdefault(scheme, f"{NAMES[founders[0]]} in round {number} ({scheme})")
        frame.caption = "Each round resamples, moves and weights. A lost colour never comes back."
        if takeovers:
            frame.caption += f" **One ancestor took over:** {', '.join(takeovers.values())}."
        if number and not precision:
            frame.caption += " With equal weights, only multinomial resampling loses any more."
        yield frame


def step_by_step(weights: np.ndarray, precision: float, scheme: str, seed: int) -> Show:
    run = _run(weights, precision, STEPPED_ROUNDS, scheme, seed)
    frames = list(_phases(run))
    places = [frame.extend["history.dots"]["y"] for frame in frames]
    panels = _stepping_panels(run.model, fig.padded(*places, run.model.y, margin=0.1))
    yield Scene(panels, n_frames=len(frames), rate=0.7)
    yield from frames


def _phases(run: Run) -> Iterator[Frame]:
    """The loop takes a whole step. Its ancestors then show what each third of that step did."""
    count, model = run.n_particles, run.model
    equal, own = np.full(count, 1 / count), np.arange(count)
    before = np.zeros(count), run.particles[:, POSITION].copy()

    def show(
        phase: int, places: np.ndarray, weights: np.ndarray, parents: np.ndarray, caption: str
    ) -> Frame:
        nonlocal before
        column, founders = 3 * (run.step - 1) + phase - 2, _founders(run)
        # Copies of one parent are fanned out, or they would hide each other.
        siblings = parents[:, None] == parents
        fan = np.tril(siblings).sum(axis=1) - (siblings.sum(axis=1) + 1) / 2
        x, colors = (
            column + fan * min(0.25, 1 / siblings.sum(axis=1).max()),
            [COLORS[i] for i in founders],
        )
        sizes = (4 + 34 * np.sqrt(weights)).round(1)
        letters = [NAMES[i] * bool(size > 13) for i, size in zip(founders, sizes, strict=True)]
        dots = {"x": x, "y": places, "marker.size": sizes, "marker.color": colors, "text": letters}
        links = {
            "x": fig.segments(before[0][parents], x),
            "y": fig.segments(before[1][parents], places),
        }
        before = x, places
        frame = Frame(caption, extend={"history.dots": dots, "history.links": links}, cursor=column)
        frame.position = f"round {run.step - 1}: {_PHASES[phase]}"
        frame.stats = {
            "ESS": f"{1 / (weights @ weights):.1f} of {count}",
            "distinct places": str(len(set(places))),
            "colours": str(len(set(founders))),
        }
        means, variance, shares = model.exact(run.step - 1 - (phase == 0), weighted=phase != 1)
        exact = {"x": np.empty(0), "y": np.empty(0)}
        if variance:
            exact["y"], exact["x"] = mixture_density(means, variance, shares)
        distinct, first, group = np.unique(places, return_index=True, return_inverse=True)
        stems = {"x": np.bincount(group, weights), "y": distinct}
        stems["marker.color"] = np.array(colors)[first]
        frame.replace = {"now.exact": exact, "now.stems": stems}
        if phase == 2 and column and model.precision:
            frame.extend["history.seen"] = {"x": [column + 0.45], "y": [model.y[run.step - 1]]}
        return frame

    yield show(2, before[1], run.weights, own, "The particles start with the weights above.")
    while not run.done:
        parents, places = run.advance(1).ancestors[-1], run.particles[:, POSITION].copy()
        lost = count - len(set(parents))
        text = (
            f"**Resample.** Copies of the heavy particles replace {lost} of the {count}, and the "
            "weights become equal. The ESS is full again, though nothing has been learned."
        )
        yield show(0, before[1][parents], equal, parents, text)
        text = "**Move.** Each particle takes a random step of its own, so the copies part company."
        yield show(1, places, equal, own, text)
        text = (
            "**Weight.** An observation arrives, and the particles nearest to it gain weight. "
            f"The heaviest now holds {run.max_weights[-1]:.0%}."
        )
        if not model.precision:
            text = "**Weight.** An observation of no precision says nothing, so all weigh the same."
        yield show(2, places, run.weights, own, text)


def _stepping_panels(model: Families, ends: tuple[float, float]) -> dict[str, Panel]:
    labels = ["start", *_PHASES * (model.n_steps - 1)]
    dots = fig.dots(mode="markers+text", textfont={"color": INK, "size": 10}, hoverinfo="skip")
    dots["marker"] |= {"size": [], "color": [], "opacity": 0.9}
    ticks = {"tickvals": [*range(len(labels))], "ticktext": labels, "tickangle": -45}
    return {
        "history": Panel(
            "The particles",
            {
                "links": fig.line("", fig.faded(fig.DATA, 0.6), width=1, hoverinfo="skip"),
                "seen": fig.dots("observation", fig.DATA, size=10, symbol="diamond"),
                "dots": dots,
            },
            fig.axis("", -0.7, len(labels) - 0.1, showgrid=False, **ticks),
            fig.axis("position", *ends),
            9,
            HEIGHT,
            {"margin": {"b": 52}},
            timeline=True,
            help="A dot's area is its weight, and its colour is its founder's.",
        ),
        "now": Panel(
            "Now",
            {
                "stems": fig.bars(orientation="h", width=(ends[1] - ends[0]) / 50),
                "exact": fig.line("exact filter", fig.TRUTH),
            },
            fig.axis("weight, and density", 0, 1),
            fig.axis("", *ends),
            3,
            HEIGHT,
            {"margin": {"b": 52}},
            help="The weight at each place, and the density that the particles stand for.",
        ),
    }
