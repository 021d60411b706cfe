"""The prototype over many repeats: Bickel's histograms, the phase map, and the cost."""

from functools import partial

import numpy as np

from smc_core.engine.repeats import child_seed, parallel_map
from smc_core.models.collapse import Needed, particles_needed, weight_collapse
from smc_core.models.collapse import prototype as exact
from smc_core.ui import figures as fig
from smc_core.ui.labs.collapse.drawing import (
    TALL,
    asymptote_lines,
    half_line,
    level,
    log_axis,
    note,
)
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.streams import remembered
from smc_core.ui.wording import share

COLOURINGS = {"max_weight": "Mean largest weight", "error": "Error of the estimate"}
MAP_DIMENSIONS = np.array([1, 2, 3, 4, 5, 7, *np.geomspace(10, 1000, 14).round()], int)
_MAP_SIDE, _PASSES = len(MAP_DIMENSIONS), 12
_FIRST_ROWS, _GLIMPSE_REPEATS = 8, 3
_COST_DIMENSIONS = [1, 5, 10, 15, 20, 25, 30, 35, 40, 50, 60, 80, 100, 125, 150, 175, 200]
ERROR_DIMENSIONS = np.geomspace(1, 100_000, len(_COST_DIMENSIONS)).round().astype(int).tolist()


def histograms(dimensions: list[int], n_particles: int, repeats: int, seed: int) -> Show:
    samples = [
        weight_collapse(d, n_particles, repeats=repeats, seed=child_seed(seed, k)).max_weight
        for k, d in enumerate(dimensions)
    ]
    edges = np.linspace(0, 1, 21)
    shares = [np.histogram(sample, edges)[0] / repeats for sample in samples]
    top, panels, stats = 1.08 * np.max(shares), {}, {}
    for k, (d, sample, heights) in enumerate(zip(dimensions, samples, shares, strict=True)):
        traces = {
            "repeats": fig.area("", width=2, **fig.staircase(edges, heights)),
            "mean": fig.line("mean", fig.ESTIMATE, [sample.mean()] * 2, [0, top], dash="dot"),
        }
        x = fig.axis("largest weight", -0.01, 1.01)
        y = fig.axis("share of repeats", 0, top, tickformat=".0%")
        panels[f"histogram{k}"] = Panel(f"d = {d:,}", traces, x, y, 4, TALL)
        stats[f"mean at d = {d:,}"] = f"{sample.mean():.3f} ± {sample.std() / repeats**0.5:.3f}"
    yield Scene(panels, "still")
    above = [
        f"**{share((s > 0.5).sum() / repeats)}** at d = {d:,}"
        for d, s in zip(dimensions, samples, strict=True)
    ]
    caption = (
        f"Each of {repeats:,} repeats draws a new observation and {n_particles:,} new particles. "
        f"How often does one particle hold more than all the others together? {', '.join(above)}."
    )
    yield Frame(caption, stats)


def map_plan(most_particles: int, repeats: int) -> tuple[np.ndarray, list[tuple[int, int]]]:
    """The rows' counts, and each pass's rows and repeats.

    The map grows upwards from its cheap rows, and then every pass sharpens all of it.
    """
    counts = np.unique(np.geomspace(2, most_particles, _MAP_SIDE).round().astype(int))
    ends = np.unique(np.linspace(0, repeats, _PASSES + 1).astype(int))
    passes = [(rows, _GLIMPSE_REPEATS) for rows in range(_FIRST_ROWS, len(counts))]
    return counts, passes + [(len(counts), size) for size in np.diff(ends).tolist()]


def phase_map(most_particles: int, repeats: int, colouring: str, seed: int) -> Show:
    counts, passes = map_plan(most_particles, repeats)
    rates = np.log(counts)[:, None] / MAP_DIMENSIONS
    panels = {"map": _map_panel(counts, colouring), "rate": _rate_panel(rates)}
    yield Scene(panels, "fill", len(passes))

    def column(number: int, d: int) -> np.ndarray:
        (rows, size), cell_seed = passes[number], child_seed(seed, number, d)
        study = weight_collapse(d, counts[:rows].tolist(), repeats=size, seed=cell_seed)
        return np.array([study.max_weight.sum(axis=1), getattr(study, colouring).sum(axis=1)])

    sums, done, weighed = np.zeros((2, *rates.shape)), np.zeros(len(counts), int), 0
    for number, (rows, size) in enumerate(passes):
        sums[:, :rows] += np.stack(parallel_map(partial(column, number), MAP_DIMENSIONS), 2)
        done[:rows] += size
        weighed += size * counts[rows - 1] * _MAP_SIDE
        largest, colours = (sums / np.where(done, done, np.nan)[:, None]).round(3)
        few, many = (
            round(np.interp(0.5, np.maximum.accumulate(largest[row]), MAP_DIMENSIONS))
            for row in (rows // 2, rows - 1)
        )
        caption = (
            f"The mean largest weight stays under ½ up to about d = {few} with "
            f"{counts[rows // 2]:,} particles, and **only to d = {many} with "
            f"{counts[rows - 1]:,}**. What matters is (log B)/d: against it, the cells fall close "
            "to one curve."
        )
        stats = {"cells": f"{rows * _MAP_SIDE}", "particles weighed": f"{weighed:,}"}
        stats["collapsed"] = share((sums[0, :rows] > 0.5 * done[:rows, None]).mean())
        replace = {"map.cells": {"z": colours}, "rate.cells": {"y": largest.ravel()}}
        yield Frame(caption, stats, replace, position=f"{done[-1]:,} of {repeats:,} repeats")


def cost(n_particles: int, repeats: int, seed: int) -> Show:
    panels = {"error": _error_panel(), "needed": _needed_panel()}
    yield Scene(panels, "fill", len(_COST_DIMENSIONS), label=f"B = {n_particles:,}")
    stats, useless = {}, 0
    for d, far in zip(_COST_DIMENSIONS, ERROR_DIMENSIONS, strict=True):
        study = weight_collapse(far, n_particles, repeats=repeats, seed=child_seed(seed, far))
        error, needed = study.error.mean(), _needed(seed)[d]
        useless = useless or (far if error > exact.PRIOR_ERROR else 0)
        if d in (10, 30, 100, 200):
            stats[f"needed at d = {d}"] = str(needed).removeprefix("about ")
        caption = "The count that keeps the mean largest weight under ½ is exponential in d."
        if useless:
            caption += (
                f" By **d = {useless:,}** the estimate from {n_particles:,} particles is worse "
                "than the observation alone, and worse than ignoring the observation."
            )
        frame = Frame(
            caption, {f"error at d = {far:,}": f"{error:.3f}"} | stats, position=f"d = {d}"
        )
        point = {"x": [d], "y": [needed.log10_count]}
        frame.extend = {"error.estimate": {"x": [far], "y": [error]}}
        frame.extend["needed.measured" if needed.measured else "needed.extrapolated"] = point
        yield frame


@remembered
def _needed(seed: int) -> dict[int, Needed]:
    found = parallel_map(
        lambda d: particles_needed(d, budget=20_000_000, seed=child_seed(seed, d)), _COST_DIMENSIONS
    )
    return dict(zip(_COST_DIMENSIONS, found, strict=True))


def _cell_edges(centres: np.ndarray) -> np.ndarray:
    middles = np.sqrt(centres[1:] * centres[:-1].astype(float))
    return np.r_[centres[0] ** 2 / middles[0], middles, centres[-1] ** 2 / middles[-1]]


def _map_panel(counts: np.ndarray, colouring: str) -> Panel:
    across, up = _cell_edges(MAP_DIMENSIONS), _cell_edges(counts)
    low, high = (0, 1) if colouring == "max_weight" else (exact.POSTERIOR_ERROR, 2)
    border = np.geomspace(up[0], up[-1], 50)
    hover = "d ≈ %{x:.0f}, B ≈ %{y:,.0f}: %{z}<extra></extra>"
    traces = {
        "cells": fig.heatmap(x=across, y=up, z=[[]], zmin=low, zmax=high, hovertemplate=hover),
        "border": fig.line(
            "(log B)/d = ½ ln 2", fig.TRUTH, np.log(border) / exact.CRITICAL_RATE, border, width=3
        ),
    }
    notes = [
        note("(log B)/d → ∞<br><b>consistent</b>", 0.02, 0.98, align="left"),
        note(
            "(log B)/d → 0<br><b>collapsed</b>", 0.98, 0.04, align="right", font={"color": "white"}
        ),
    ]
    x, y = log_axis("dimension d", *across[[0, -1]]), log_axis("particles B", *up[[0, -1]])
    text = "As d grows, the weight is shared ever more widely to the left of the line."
    return Panel(COLOURINGS[colouring], traces, x, y, 7, TALL, {"annotations": notes}, help=text)


def _rate_panel(rates: np.ndarray) -> Panel:
    dense = np.geomspace(rates.min(), rates.max(), 80)
    traces = {
        "half": half_line(dense),
        "cells": fig.dots("cells", fig.faded(fig.ESTIMATE, 0.35), rates.ravel(), size=5),
        **asymptote_lines(dense, dense),
    }
    x = log_axis("(log B)/d", 0.8 * rates.min(), 1.2 * rates.max()) | {"exponentformat": "none"}
    text = "s = √(0.8 log B / d). Both curves hold only as (log B)/d → 0."
    y = fig.axis("mean largest weight", 0, 1.03)
    return Panel("One curve", traces, x, y, 5, TALL, help=text)


def _error_panel() -> Panel:
    x = ERROR_DIMENSIONS
    traces = {
        "prior": level("prior mean", fig.DATA, x, exact.PRIOR_ERROR, width=5, opacity=0.5),
        "seen": level("y itself", fig.RESAMPLING, x, exact.OBSERVATION_ERROR, dash="dash"),
        "exact": level("exact posterior", fig.TRUTH, x, exact.POSTERIOR_ERROR, width=3),
        "estimate": fig.line("particles", width=3),
    }
    text = "Against the true state. One draw from the prior, used alone, has an error of 2."
    axes = log_axis("dimension d", 1, x[-1]), fig.axis("squared error per coordinate", 0, 2.1)
    return Panel("Error", traces, *axes, 6, TALL, pinned=("estimate",), help=text)


def _needed_panel() -> Panel:
    hover = {"hovertemplate": "d = %{x}: 10<sup>%{y:.1f}</sup><extra></extra>"}
    traces = {
        "measured": fig.dots("measured", size=10, **hover),
        "extrapolated": fig.dots(
            "extrapolated", fig.THEORY, size=9, symbol="diamond-open", **hover
        ),
    }
    powers = list(range(0, 21, 3))
    ticks = {"tickvals": powers, "ticktext": [f"10<sup>{power}</sup>" for power in powers]}
    x, y = fig.axis("dimension d", -3, 206), fig.axis("particles", 0, 20.5, **ticks)
    text = "Hollow points come from a large-deviation formula, since no computer could run them."
    return Panel("Particles needed", traces, x, y, 6, TALL, help=text)
