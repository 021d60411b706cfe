"""The likelihood as a curve over one parameter, and as a surface over two."""

from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.engine.repeats import child_seed
from smc_core.models.network import likelihood_curve
from smc_core.models.network.curves import thesis_curve
from smc_core.models.network.exact import exactly
from smc_core.models.network.verdict import settled
from smc_core.ui import figures as fig
from smc_core.ui.labs.networks.picture import without_particles
from smc_core.ui.labs.networks.problem import EFFORT, SYMBOLS, Problem
from smc_core.ui.scenes import Frame, Panel, Scene, Show
from smc_core.ui.wording import decimal

CURVE, _SIDE = np.linspace(0, 1, 51), np.linspace(0.025, 0.975, 20)
_DEPTH = 12  # of the log likelihood below its maximum, as far as it is drawn
_EXACT_REMOVALS = 1e9  # over the whole surface
_NEAR_PEAK = 0.13
_INTERVAL, _REGION = 1.92, 3.0  # half the 95% points of χ² with one and two degrees of freedom


def likelihood(
    problem: Problem, along: str, across: str, driving: float, n_particles: int, seed: int
) -> Show:
    # A curve leaves this θ, so it may have something to show even where θ is impossible.
    if reason := problem.irreducible():
        yield from without_particles(problem, reason)
        return
    yield Scene(_panels(problem, along, across), "fill", 2, label=f"N = {n_particles:,}")
    frame = _curve(problem, along, driving, n_particles, seed)
    yield frame
    surface, stats = _surface(problem, along, across, seed)
    yield Frame(frame.caption, frame.stats | stats, surface, warning=frame.warning)


def _grid(problem: Problem, **axes: np.ndarray) -> np.ndarray:
    columns = np.broadcast_arrays(*(problem.theta._asdict() | axes).values())
    return np.stack(columns, axis=-1).reshape(-1, 4)


def _logs(estimates: list[Estimate]) -> np.ndarray:
    logs = np.array([estimate.log_value for estimate in estimates])
    return np.where(logs > -np.inf, logs, np.nan)


def _panels(problem: Problem, along: str, across: str) -> dict[str, Panel]:
    here, peak_color = (
        "true θ" if problem.grown else "θ",
        fig.TRUTH if problem.exact else fig.ESTIMATE,
    )
    curve = {
        "here": fig.line(here, fig.DATA, width=1, dash="dot", hoverinfo="skip"),
        "thesis_band": fig.area("", fig.FLAWED),
        "guided_band": fig.area(),
        "exact": fig.line("exact" * bool(problem.exact), fig.TRUTH, width=5),
        "guided": fig.line("guided"),
        "thesis": fig.line("thesis IS", fig.FLAWED),
        "doubts": fig.dots("probably too low", fig.FLAWED, size=6, symbol="circle-open"),
        "peak": fig.dots("", peak_color, size=16, symbol="star"),
    }
    x, y = getattr(problem.theta, along), getattr(problem.theta, across)
    surface = {
        "heights": fig.heatmap(
            x=_SIDE,
            y=_SIDE,
            zmin=-_DEPTH,
            zmax=0,
            hovertemplate="%{x}, %{y}: %{z:.2f}<extra></extra>",
        ),
        "region": {
            "type": "contour",
            "x": _SIDE,
            "y": _SIDE,
            "contours": {"start": -_REGION, "end": -_REGION, "size": 1, "coloring": "none"},
            "line": {"color": "white", "width": 1.5},
            "showscale": False,
            "hoverinfo": "skip",
        },
        "doubts": fig.dots("", fig.FLAWED, size=4, hoverinfo="skip"),
        "here": fig.dots(here, fig.DATA, [x], [y], size=12, symbol="x", cliponaxis=False),
        "peak": fig.dots("maximum", fig.TRUTH, size=16, symbol="star", cliponaxis=False),
    }
    surface["here"]["marker"]["line"] = {"color": "white", "width": 1}
    return {
        "curve": Panel(
            "",
            curve,
            fig.axis(SYMBOLS[along], -0.02, 1.02),
            fig.axis("log likelihood"),
            width=7,
            height=350,
            pinned=("guided",),
            layout={"margin": {"l": 70}},
            help="Bands are two standard errors. A curve reweights the same histories at each θ.",
        ),
        "surface": Panel(
            "Below the maximum",
            surface,
            fig.axis(SYMBOLS[along], 0, 1, showgrid=False),
            fig.axis(SYMBOLS[across], 0, 1, showgrid=False),
            width=5,
            height=350,
            help="The log likelihood less its maximum. The line bounds the 95% region, and red "
            "dots mark cells that are probably too low.",
        ),
    }


def _curve(problem: Problem, along: str, driving: float, n_particles: int, seed: int) -> Frame:
    network, grid, symbol = problem.network, _grid(problem, **{along: CURVE}), SYMBOLS[along]
    guided = likelihood_curve(
        network,
        grid,
        method="guided",
        n_particles=n_particles,
        seed=child_seed(seed, 0),
        effort=EFFORT,
    )
    best = (
        [exactly(log) for log in problem.exact.log_likelihoods(grid)] if problem.exact else guided
    )
    if np.isnan(heights := _logs(best)).all():
        return Frame(f"{problem.boundary()} The likelihood is **exactly 0** at every {symbol}.")
    centre = problem.theta._replace(**{along: driving})
    own = thesis_curve(network, grid, centre, n_particles, child_seed(seed, 1))
    thesis = [settled(*pair) for pair in zip(own, best, strict=True)]

    peak, top = int(np.nanargmax(heights)), float(np.nanmax(heights))
    thesis_top = np.nanmax(np.r_[_logs(thesis), top - 1e4])
    depth = max(_DEPTH, network.n_steps / 2)
    ends = fig.padded(
        [top, max(min(thesis_top, top) - depth, np.nanmin(heights) - depth / 5), thesis_top]
    )
    replace: dict[str, dict[str, Any]] = {
        "curve.layout": {"yaxis.range": ends},
        "curve.here": {"x": [getattr(problem.theta, along)] * 2, "y": ends},
        "curve.exact": {"x": CURVE, "y": heights if problem.exact else []},
        "curve.peak": {"x": [CURVE[peak]], "y": [top]},
    }
    for name, curve in {"guided": guided, "thesis": thesis}.items():
        logs, errors = _logs(curve), np.array([point.std_error for point in curve])
        seen = np.isfinite(logs + errors)
        replace[f"curve.{name}"] = {"x": CURVE, "y": logs}
        replace[f"curve.{name}_band"] = fig.band(
            CURVE[seen], (logs - 2 * errors)[seen], (logs + 2 * errors)[seen]
        )
    doubted = np.array([not point.reliable for point in guided + thesis])
    replace["curve.doubts"] = {
        "x": np.tile(CURVE, 2)[doubted],
        "y": _logs(guided + thesis)[doubted],
    }

    stats = {f"best {symbol}": f"{CURVE[peak]:.2f}", "log likelihood there": decimal(top)}
    return Frame(
        _story(heights, _logs(thesis), best[peak], symbol),
        stats,
        replace,
        warning=not best[peak].reliable,
    )


def _story(heights: np.ndarray, thesis: np.ndarray, top: Estimate, symbol: str) -> str:
    if np.nanmax(heights) - np.nanmin(heights) < 1e-9 and top.exact:
        return f"The likelihood does not depend on {symbol} here."
    peak, close = np.nanargmax(heights), CURVE[heights > top.log_value - _INTERVAL]
    story = (
        f"The likelihood peaks at **{symbol} = {CURVE[peak]:.2f}**, with a 95% interval from "
        f"{close[0]:.2f} to {close[-1]:.2f}."
    )
    if np.isfinite(thesis[peak]):
        miss = thesis[peak] - top.log_value
        story += f" There the thesis's IS is {abs(miss):,.2f} too {'low' if miss < 0 else 'high'}."
    return story if top.reliable else f"{story} The peak is **probably too low**: {top.doubt}."


def _surface(
    problem: Problem, along: str, across: str, seed: int
) -> tuple[dict[str, dict[str, Any]], dict[str, str]]:
    x, y = (side.ravel() for side in np.meshgrid(_SIDE, _SIDE))
    grid, exact = _grid(problem, **{along: x, across: y}), problem.exact
    if exact and exact.n_removals * len(grid) < _EXACT_REMOVALS:
        cells = [exactly(log) for log in exact.log_likelihoods(grid)]
    else:
        options: dict[str, Any] = {"method": "guided", "effort": EFFORT}
        cells = likelihood_curve(problem.network, grid, seed=child_seed(seed, 2), **options)
        # That pass finds the peak, and a guide tuned there draws its surroundings afresh.
        summit = grid[np.argmax([cell.log_value for cell in cells])]
        near = np.flatnonzero(np.linalg.norm(grid - summit, axis=1) < _NEAR_PEAK)
        closer = likelihood_curve(
            problem.network, grid[near], driving=summit, seed=child_seed(seed, 3), **options
        )
        for k, cell in zip(near, closer, strict=True):
            cells[k] = cell
    if np.isnan(logs := _logs(cells)).all():
        return {}, {}
    peak, below = np.nanargmax(logs), logs - np.nanmax(logs)
    doubted = np.array([not cell.reliable for cell in cells]) & (below > -_DEPTH)
    replace: dict[str, dict[str, Any]] = {
        "surface.heights": {"z": below.reshape(len(_SIDE), -1)},
        "surface.region": {"z": below.reshape(len(_SIDE), -1)},
        "surface.doubts": {"x": x[doubted], "y": y[doubted]},
        "surface.peak": {"x": [x[peak]], "y": [y[peak]]},
    }
    source = "exact" if cells[peak].exact else "guided" if cells[peak].reliable else "doubtful"
    name = f"best ({SYMBOLS[along]}, {SYMBOLS[across]}), {source}"
    return replace, {name: f"{x[peak]:.3f}, {y[peak]:.3f}"}
