"""The four schemes and the DPF's thinning, side by side on one strip of weights."""

from typing import Any

import numpy as np

from smc_core.engine.repeats import child_seed, generator
from smc_core.models.offspring import METHODS, Brood, brood, exact_variances, measured_variances
from smc_core.ui import figures as fig
from smc_core.ui.labs.resampling.inputs import COLORS, NAMES
from smc_core.ui.scenes import Frame, Panel, Scene, Show

HEIGHT = 315
INK = "#15181d"  # on the particles' colours, in either theme
ROUNDS = np.r_[1:9, 12, 20, 30, 50, 100, 200, 300, 500, 1000, 2000, 3000, 5000]
_ROWS = np.arange(len(METHODS))
_HALF_ROW = 0.3
_SMALL_LABELS = {"ticklabelposition": "inside", "tickfont": {"size": 10, "color": fig.DATA}}


def side_by_side(weights: np.ndarray, n_children: int, seed: int) -> Show:
    exact = np.array([exact_variances(weights, method, n_children) for method in METHODS])
    yield Scene(_panels(weights, n_children, exact), n_frames=len(ROUNDS), rate=2)
    rngs = {method: generator(child_seed(seed, k)) for k, method in enumerate(METHODS)}
    totals, before = np.zeros(exact.shape), 0
    for done in ROUNDS.tolist():
        broods = [brood(weights, method, n_children, rng) for method, rng in rngs.items()]
        for total, (method, rng), children in zip(totals, rngs.items(), broods, strict=True):
            inherited = np.bincount(children.parents, children.weights, len(weights))
            total += (n_children * (inherited - weights)) ** 2
            if unseen := done - before - 1:
                total += unseen * measured_variances(weights, method, n_children, unseen, rng)
        before, measured = done, totals / done
        replace = {
            "strip.certain": _in_rows([children.certain for children in broods]),
            "strip.dropped": _in_rows([children.dropped for children in broods]),
            "children.children": _children(broods, n_children),
        }
        for i, (size, end) in enumerate(zip(measured.T, measured.cumsum(axis=1).T, strict=True)):
            replace[f"noise.{NAMES[i]}"] = _boxes(end - size, end)
        stats = {
            method: f"{noise.sum():.2f}" for method, noise in zip(METHODS, measured, strict=True)
        }
        caption = _story(weights, broods, n_children, done)
        yield Frame(caption, stats, replace, position=f"round {done:,} of {ROUNDS[-1]:,}")


def _story(weights: np.ndarray, broods: list[Brood], n_children: int, done: int) -> str:
    top = int(weights.argmax())
    counts = [np.count_nonzero(children.parents == top) for children in broods]
    thinning = "Thinning keeps weights instead of making copies."
    if n_children >= np.count_nonzero(weights):
        thinning = "Thinning has room for every particle, so it changes nothing."
    return (
        f"{NAMES[top]} is owed **{n_children * weights[top]:.2f}** children, and the four schemes "
        f"gave it {counts[0]}, {counts[1]}, {counts[2]} and {counts[3]}. {thinning} The numbers "
        f"above are the offspring variances, summed over particles, from {done:,} "
        f"round{'s' * (done > 1)}."
    )


def _in_rows(rows: list[np.ndarray]) -> dict[str, np.ndarray]:
    return {"x": np.concatenate(rows), "y": np.repeat(_ROWS, [len(row) for row in rows])}


def _children(broods: list[Brood], n_children: int) -> dict[str, Any]:
    parents = np.concatenate([children.parents for children in broods])
    shares = np.concatenate([children.weights for children in broods])
    sizes = (150 / max(n_children, 6) * np.sqrt(n_children * shares)).clip(6, 44)
    return {
        **_in_rows([np.arange(len(children.parents)) for children in broods]),
        "marker.size": sizes.round(1),
        "marker.opacity": 1,
        "marker.color": [COLORS[i] for i in parents],
        "text": [NAMES[i] * bool(size > 13) for i, size in zip(parents, sizes, strict=True)],
    }


def _boxes(starts: np.ndarray, ends: np.ndarray) -> dict[str, np.ndarray]:
    """The outline of one box in each method's row."""
    gap = np.full(len(_ROWS), np.nan)
    low, high = _ROWS - _HALF_ROW, _ROWS + _HALF_ROW
    return {
        "x": np.c_[starts, ends, ends, starts, gap].ravel().round(4),
        "y": np.c_[low, low, high, high, gap].ravel(),
    }


def _panels(weights: np.ndarray, n_children: int, exact: np.ndarray) -> dict[str, Panel]:
    edges = np.outer(np.r_[0, weights.cumsum()], np.ones(len(_ROWS)))
    names = NAMES[: len(weights)]
    stretches = {
        name: fig.area("", COLORS[i], **_boxes(edges[i], edges[i + 1]), fillcolor=COLORS[i])
        for i, name in enumerate(names)
    }
    noises = {name: fig.area("", COLORS[i], fillcolor=COLORS[i]) for i, name in enumerate(names)}
    strata = np.arange(1, n_children) / n_children
    fences = {
        "x": fig.segments(strata, strata),
        "y": fig.segments(np.full(len(strata), 1.55), np.full(len(strata), 3.45)),
    }
    rows = fig.axis("", len(_ROWS) - 0.5, -0.6, showgrid=False, fixedrange=True)
    bare: dict[str, Any] = {
        "layout": {"margin": {"l": 8}},
        "height": HEIGHT,
        # Each panel names its rows, since a phone stacks the panels.
        "y": rows | {"tickvals": _ROWS - 0.4, "ticktext": METHODS, **_SMALL_LABELS},
    }

    def points(name: str, symbol: str) -> dict[str, Any]:
        trace = fig.dots(name, fig.DATA, size=10, symbol=symbol)
        trace["marker"] |= {"color": "#c9cdd3", "line": {"width": 2, "color": INK}}
        return trace

    return {
        "strip": Panel(
            "The strip",
            {
                **stretches,
                "strata": fig.line("strata", fig.DATA, **fences, width=1.5, dash="dot"),
                "dropped": points("random point", "circle"),
                "certain": points("certain", "square"),
            },
            fig.axis("cumulative weight", -0.015, 1.015, showgrid=False),
            rows | {"tickvals": _ROWS, "ticktext": METHODS},
            6,
            HEIGHT,
            {"margin": {"l": 84}},
            help="Each point picks the particle on whose stretch it falls.",
        ),
        "children": Panel(
            "The children",
            {"children": fig.dots(mode="markers+text", textfont={"color": INK}, hoverinfo="skip")},
            fig.axis("area is weight", -0.9, n_children - 0.1, showgrid=False, tickvals=[]),
            width=3,
            help="Children have their parents' colours.",
            **bare,
        ),
        "noise": Panel(
            "The noise",
            {
                **noises,
                "exact": fig.dots(
                    "exact", fig.TRUTH, exact.sum(axis=1), _ROWS, size=34, symbol="line-ns"
                ),
            },
            fig.axis("offspring variance", 0, 1.4 * exact.sum(axis=1).max() or 1),
            width=3,
            help="The variance of each particle's offspring over the rounds so far, stacked. "
            "In thinning, offspring is the weight kept, in units of one child.",
            **bare,
        ),
    }
