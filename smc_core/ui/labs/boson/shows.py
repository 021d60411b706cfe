"""The Bayes estimate of the intensity, and the pattern's clustering beside a uniform one."""

from typing import Any

import numpy as np

from smc_core.engine.repeats import child_seed
from smc_core.models.boson import BosonLikelihood, Intensity, boson_intensity
from smc_core.models.boson.clustering import clustering, uniform_pattern
from smc_core.models.boson.intensity import exact_is_quick
from smc_core.models.boson.process import cell_centres
from smc_core.ui import figures as fig
from smc_core.ui.labs.boson.inputs import Model, Pattern
from smc_core.ui.scenes import Frame, Panel, Scene, Show, Trace
from smc_core.ui.streams import remembered

CELLS = {1: 400, 2: 50}


def intensity_show(pattern: Pattern, model: Model, n_particles: int, seed: int) -> Show:
    axes = cell_centres(pattern.window, CELLS[len(pattern.window)])
    process = model.process(pattern.window)
    options: dict[str, Any] = {"method": "guided", "n_particles": n_particles, "seed": seed}
    found = boson_intensity(process, pattern.points, process.grid(len(axes[0])), **options)
    exact = _exact_intensity(pattern, model)
    truth = _true_intensity(pattern, axes)
    draw = _line_panels if len(axes) == 1 else _plane_panels
    label = f"α = {model.alpha:g}, scale {model.scale:g}"
    yield Scene(draw(pattern, axes, found, exact, truth), "still", label=label)

    stats = {
        "points": f"{len(pattern.points):,}",
        "peak intensity": f"{found.mean.max():,.4g}",
        "largest Monte Carlo error": f"{(found.std_error / found.mean).max():.2%}",
    }
    if exact is not None:
        stats["largest gap from exact"] = f"{np.abs(found.mean / exact - 1).max():.2%}"
    caption = f"The same weighted permutations serve all {len(found.mean):,} places."
    if truth is not None:
        flat = len(pattern.points) / np.diff(pattern.window).prod()
        ratio = np.sqrt(np.mean((found.mean - truth) ** 2) / np.mean((flat - truth) ** 2))
        caption += f" The gap from the true intensity is **{ratio:.0%}** of a flat estimate's."
    if found.doubt:
        caption = f"**Do not trust this**: {found.doubt}. Try more particles or a larger α."
    yield Frame(caption, stats, warning=bool(found.doubt))


@remembered
def _exact_intensity(pattern: Pattern, model: Model) -> np.ndarray | None:
    process = model.process(pattern.window)
    if not exact_is_quick(process, len(pattern.points)):
        return None
    return boson_intensity(process, pattern.points, process.grid(CELLS[len(pattern.window)])).mean


def _true_intensity(pattern: Pattern, axes: list[np.ndarray]) -> np.ndarray | None:
    simulation = pattern.simulation
    if simulation is None:
        return None
    nearest = [
        ((np.arange(len(axis)) + 0.5) / len(axis) * size).astype(int)
        for axis, size in zip(axes, simulation.intensity.shape, strict=True)
    ]
    return simulation.intensity[np.ix_(*nearest)].ravel()


def _curves(
    x: np.ndarray, mean: np.ndarray, error: np.ndarray, truth: np.ndarray | None
) -> dict[str, Trace]:
    band = fig.band(x, mean - 2 * error, mean + 2 * error)
    traces = {} if truth is None else {"truth": fig.line("true", fig.TRUTH, x, truth, width=1.5)}
    return traces | {
        "band": fig.area("", **band),
        "mean": fig.line("Bayes estimate ± 2 Monte Carlo errors", x=x, y=mean, width=2.5),
    }


def _line_panels(
    pattern: Pattern,
    axes: list[np.ndarray],
    found: Intensity,
    exact: np.ndarray | None,
    truth: np.ndarray | None,
) -> dict[str, Panel]:
    x, across = axes[0], fig.axis("x", *pattern.window[0])
    curves = _curves(x, found.mean, found.std_error, truth) | {"points": _dots(pattern.points)}
    shares = found.std_error / found.mean
    errors = {"band": fig.area("± 2 standard errors", **fig.band(x, -2 * shares, 2 * shares))}
    if exact is not None:
        errors["exact"] = fig.line("exact", fig.TRUTH, x[[0, -1]], [0, 0])
        errors["gap"] = fig.line("estimate", x=x, y=found.mean / exact - 1, width=1.5)
    return {
        "intensity": Panel(
            "Intensity", curves, across, fig.axis("points per unit"), 12, 290, pinned=("mean",)
        ),
        "error": Panel(
            "Monte Carlo error", errors, across, fig.axis(tickformat="~%", nticks=5), 12, 140
        ),
    }


def _plane_panels(
    pattern: Pattern,
    axes: list[np.ndarray],
    found: Intensity,
    exact: np.ndarray | None,
    truth: np.ndarray | None,
) -> dict[str, Panel]:
    def by_rows(values: np.ndarray) -> np.ndarray:
        return values.reshape(len(axes[0]), -1).T

    mean, error = by_rows(found.mean), by_rows(found.std_error)
    row = int(mean.max(axis=1).argmax())
    top = max(mean.max(), 0 if truth is None else np.quantile(truth, 0.995))
    cut = fig.line("", fig.DATA, pattern.window[0], [axes[1][row]] * 2, width=1, dash="dot")
    maps = {"intensity": ("Bayes estimate", fig.ESTIMATE, mean, {"zmax": top})}
    if truth is not None:
        maps["truth"] = ("True intensity", fig.TRUTH, by_rows(truth), {"zmax": top})
    maps["error"] = ("Monte Carlo error", fig.DATA, error / mean, {})
    panels = {}
    for name, (title, color, values, options) in maps.items():
        cells = fig.heatmap(
            color,
            x=axes[0],
            y=axes[1],
            z=values.astype("f", order="C"),
            zmin=0,
            zsmooth="fast",
            **options,
        )
        if name == "error":
            cells["colorbar"]["tickformat"] = "~%"
        traces = {"cells": cells, "cut": cut, "points": _dots(pattern.points, "")}
        panels[name] = _map_panel(title, traces, pattern.window, 12 // len(maps), 280)
    curves = _curves(axes[0], mean[row], error[row], None if truth is None else by_rows(truth)[row])
    if exact is not None:
        curves["exact"] = fig.dots("exact ratio", fig.TRUTH, axes[0], by_rows(exact)[row], size=4)
    x, y = fig.axis("x", *pattern.window[0]), fig.axis("intensity", rangemode="tozero")
    panels["cut"] = Panel("Along the dotted line", curves, x, y, 12, 155, pinned=("mean",))
    return panels


def _dots(points: np.ndarray, name: str = "points") -> Trace:
    if points.shape[1] == 1:
        return fig.dots(name, fig.DATA, points[:, 0], 0 * points[:, 0], size=12, symbol="line-ns")
    dots = fig.dots(name, "#30343a", *points.T, size=5 if len(points) < 400 else 3.5)
    dots["marker"]["line"] = {"width": 0.7, "color": "white"}  # legible on any background
    return dots


def _map_panel(
    title: str, traces: dict[str, Trace], window: np.ndarray, width: int, height: int
) -> Panel:
    style: dict[str, Any] = {"showgrid": False, "showline": True, "mirror": True, "nticks": 4}
    x = fig.axis("", *window[0], constrain="domain", linecolor=fig.DATA, **style)
    if len(window) == 1:
        return Panel(title, traces, x, fig.axis("", -1, 1, visible=False), 12, 60)
    y = x | fig.axis("", *window[1], scaleanchor="x")
    return Panel(title, traces, x, y, width, height)


def clustering_show(pattern: Pattern, seed: int) -> Show:
    points, window = pattern.points, pattern.window
    uniform = uniform_pattern(len(points), window, child_seed(seed, 0))
    distances, ratios, low, high, beyond_chance = clustering(points, window, seed)
    panels = {
        name: _map_panel(title, {"points": _dots(some, "")}, window, 6, 280)
        for name, title, some in [
            ("pattern", "This pattern", points),
            ("poisson", "A Poisson pattern with as many points", uniform),
        ]
    }
    traces = {
        "range": fig.area(
            "range of 39 Poisson patterns", fig.DATA, **fig.band(distances, low, high)
        ),
        "ratios": fig.line("this pattern", x=distances, y=ratios, width=2.5),
    }
    panels["pairs"] = Panel(
        "Close pairs",
        traces,
        fig.axis("within this distance"),
        fig.axis("× Poisson", rangemode="tozero"),
        12,
        260 if len(window) == 1 else 165,
        pinned=("ratios",),
        help="Ripley's K function over its mean for Poisson patterns with as many points.",
    )
    yield Scene(panels, "still", label=f"{len(points):,} points")
    if len(points) < 2 or not len(distances):
        caption = "There are too few points to have close pairs."
    elif beyond_chance:
        k = (ratios - high).argmax()
        caption = (
            f"Pairs within {distances[k]:.2g} of each other are **{ratios[k]:.1f} times** as "
            "common as in a Poisson pattern, which is more than chance explains."
        )
    else:
        caption = "Chance could give a Poisson pattern this many close pairs."
    yield Frame(caption, {"points": f"{len(points):,}"})


def warm_up() -> None:
    window, points = np.array([[0.0, 1.0]]), np.linspace(0.1, 0.9, 12)[:, None]
    for family in ("exponential", "gaussian"):
        model = Model(family, 0.5, 10, 0.2)
        list(intensity_show(Pattern(points, points[:0], window, family, model), model, 2, 0))
        BosonLikelihood(points, window, family).log_exact(1, 10, 0.2)
