"""The pattern's marginal density, over α and the kernel's parameters."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import child_seed, parallel_map
from smc_core.models.boson import BosonLikelihood
from smc_core.models.boson.intensity import exact_is_quick
from smc_core.ui import figures as fig
from smc_core.ui.labs.boson.inputs import HIGHEST_ALPHA, LOWEST_ALPHA, Model, Pattern, scale_range
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import decimal

_TITLES = {"alpha": "α", "scale": "scale", "count": "mean count"}
_STEPS = 13
REPEATS = 8
_DEPTH = 12  # of log density, below the best, at which the map fades out


def likelihood_show(pattern: Pattern, model: Model, n_particles: int, seed: int) -> Show:
    likelihood = BosonLikelihood(pattern.points, pattern.window, pattern.family)
    has_exact = exact_is_quick(model.process(pattern.window), len(pattern.points))
    grids = {
        "alpha": np.geomspace(LOWEST_ALPHA, HIGHEST_ALPHA, _STEPS),
        "scale": np.geomspace(*scale_range(pattern.window), _STEPS),
        "count": np.geomspace(model.count / 5, model.count * 5, _STEPS),
    }

    def theta(**changes: Any) -> tuple[float, float, float]:
        changed = replace(model, **changes)
        return changed.alpha, changed.rate(pattern.window), changed.scale

    def estimate(at: tuple[float, float, float]) -> Estimate:
        return likelihood.sampler(*at).estimate(n_particles, seed, REPEATS)

    def cell(at: tuple[float, float, float]) -> float:
        return likelihood.log_estimate(*at, n_particles, child_seed(seed, 2))

    panels = _panels(pattern, model, grids, has_exact, likelihood.log_poisson)
    yield Scene(panels, "fill", 3 + _STEPS, label=f"α = {model.alpha:g}, scale {model.scale:g}")

    here = estimate(theta())
    stats = {"log density": f"{decimal(here.log_value)} ± {here.std_error:.2g}"}
    if has_exact:
        stats["exact"] = decimal(likelihood.log_exact(*theta()) or 0)
    stats["best Poisson"] = decimal(likelihood.log_poisson)
    caption = _against_poisson(here, likelihood.log_poisson)
    for name, grid in grids.items():
        thetas = [theta(**{name: value}) for value in grid.tolist()]
        changes = _profile(name, grid, parallel_map(estimate, thetas))
        changes[f"{name}.here"] = {"x": [getattr(model, name)], "y": [here.log_value]}
        if has_exact:
            changes[f"{name}.exact"] = {"x": grid, "y": [likelihood.log_exact(*t) for t in thetas]}
        yield Frame(caption, stats, changes, warning=not here.reliable)

    surface = np.full((_STEPS, _STEPS), np.nan)
    for row, scale in enumerate(grids["scale"].tolist()):
        thetas = [theta(alpha=alpha, scale=scale) for alpha in grids["alpha"].tolist()]
        surface[row] = parallel_map(cell, thetas)
        best = np.nanmax(surface)
        up, across = np.argwhere(surface == best)[0]
        peak = {"x": [grids["alpha"][across]], "y": [grids["scale"][up]]}
        changes = {"map.cells": {"z": surface.round(2), "zmin": best - _DEPTH, "zmax": best}}
        found = f" On the map it peaks near α = {peak['x'][0]:.2g} and scale {peak['y'][0]:.2g}."
        yield Frame(
            caption + found * (row == _STEPS - 1),
            stats,
            changes | {"map.best": peak},
            warning=not here.reliable,
        )


def _against_poisson(here: Estimate, log_poisson: float) -> str:
    if not here.reliable:
        return f"This density is **probably too low**: {here.doubt}. Try more particles."
    gain = here.log_value - log_poisson
    side = "above" if gain > 0 else "below"
    return f"This model's log density is **{abs(gain):.1f} {side}** the best Poisson process's."


def _profile(name: str, grid: np.ndarray, found: list[Estimate]) -> dict[str, dict[str, Any]]:
    logs, errors = np.array([(f.log_value, f.std_error) for f in found]).T
    trusted = np.array([f.reliable for f in found])
    return {
        f"{name}.runs": {
            "x": grid[trusted],
            "y": logs[trusted],
            "error_y.array": 2 * errors[trusted],
        },
        f"{name}.doubted": {"x": grid[~trusted], "y": logs[~trusted]},
    }


def _log_axis(name: str, grid: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    """An axis, and the edges of cells centred on the grid."""
    half = math.sqrt(grid[1] / grid[0])
    edges = np.append(grid / half, grid[-1] * half)
    powers = range(math.floor(math.log10(edges[0])), math.ceil(math.log10(edges[-1])))
    ticks = [float(f"{digit}e{power}") for power in powers for digit in (1, 3)]
    labels = {"tickvals": ticks, "ticktext": [f"{tick:g}" for tick in ticks]}
    return fig.axis(_TITLES[name], edges[0], edges[-1], type="log", **labels), edges


def _panels(
    pattern: Pattern,
    model: Model,
    grids: dict[str, np.ndarray],
    has_exact: bool,
    log_poisson: float,
) -> dict[str, Panel]:
    (x, x_edges), (y, y_edges) = (_log_axis(name, grids[name]) for name in ("alpha", "scale"))
    hover = "α %{x:.2g}, scale %{y:.2g}: %{z}<extra></extra>"
    traces = {
        "cells": fig.heatmap(x=x_edges, y=y_edges, z=[[None]], hovertemplate=hover),
        "best": fig.dots("highest", fig.RESAMPLING, size=10, symbol="diamond"),
        "here": fig.dots(
            "sliders", fig.DATA, [model.alpha], [model.scale], size=16, symbol="circle-open"
        ),
    }
    if truth := pattern.truth:
        traces["truth"] = fig.dots("true", fig.TRUTH, [truth.alpha], [truth.scale], size=9)
    text = "One guided run in each cell, at the chosen mean count."
    panels = {"map": Panel("Log density", traces, x, y, 6, 440, help=text, rows=3)}
    for name, grid in grids.items():
        first = name == "alpha"
        bars = {"type": "data", "color": fig.ESTIMATE, "width": 0}
        level = [log_poisson] * 2
        traces = {
            "poisson": fig.line("Poisson", fig.DATA, grid[[0, -1]], level, width=1, dash="dash")
        }
        if has_exact:
            traces["exact"] = fig.line("exact", fig.TRUTH)
        traces |= {
            "runs": fig.dots("guided", error_y=bars),
            "doubted": fig.dots("probably too low", fig.FLAWED),
            "here": fig.dots("", fig.DATA, size=13, symbol="circle-open"),
        }
        panels[name] = Panel(
            "Each in turn" if first else "",
            {key: trace | {"showlegend": first} for key, trace in traces.items()},
            _log_axis(name, grid)[0],
            fig.axis(nticks=4),
            6,
            140,
            pinned=("runs",),
            help="The log density, with the other two parameters held at the sliders' values.",
        )
    return panels
