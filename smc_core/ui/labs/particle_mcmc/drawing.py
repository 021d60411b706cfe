"""The panels that several views share: chains' traces, and a posterior over the exact one."""

from typing import Any

import numpy as np

from smc_core.engine.mcmc.grid import Marginal
from smc_core.ui import figures as fig
from smc_core.ui.labs.particle_mcmc.reference import curve
from smc_core.ui.scenes import Panel

CHAIN_COLORS = [color for color in fig.RIVALS if color != fig.FLAWED]
Changes = dict[str, dict[str, Any]]
_POINTS, _BINS = 160, 32


def trace_panel(title: str, n_chains: int, width: int, height: int, help: str) -> Panel:
    lines = {
        f"chain{k}": fig.line("", fig.faded(CHAIN_COLORS[k], 0.85), width=1, hoverinfo="x+y")
        for k in range(n_chains)
    }
    x, y = fig.axis("iteration", nticks=5), fig.axis(nticks=5)
    return Panel(title, lines, x, y, width, height, timeline=True, help=help)


def draw_traces(panel: str, traces: np.ndarray, warm_up: int, reach: int) -> Changes:
    """`traces` has the shape (chains, iterations), and the axis runs to `reach`."""
    shown = fig.spaced(traces.shape[1], _POINTS)
    ground = {"x0": 0, "x1": warm_up, "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    ground |= {"type": "rect", "fillcolor": fig.faded(fig.DATA, 0.15), "line": {"width": 0}}
    changes: Changes = {f"{panel}.layout": {"xaxis.range": [0, reach], "shapes": [ground]}}
    for k, trace in enumerate(traces):
        changes[f"{panel}.chain{k}"] = {"x": shown + 1, "y": compact(trace[shown])}
    return changes


def compact(values: np.ndarray) -> np.ndarray:
    """Rounded to a ten-thousandth of their range, which halves a frame's size."""
    extent = np.ptp(values) if values.size else 0
    return values.round(4 - int(np.floor(np.log10(extent)))) if 0 < extent < np.inf else values


def posterior_panel(title: str, name: str, exact: str, width: int, height: int) -> Panel:
    traces = {"draws": fig.area(width=1), "exact": fig.line(exact, fig.TRUTH, width=2.5)}
    x, y = fig.axis(name, nticks=5), fig.axis(rangemode="tozero", showticklabels=False)
    text = "A histogram of the draws since warm-up. It turns red when they cannot be trusted."
    layout = {"margin": {"l": 14}}
    return Panel(title, traces, x, y, width, height, layout, pinned=("draws",), help=text)


class Extent:
    """The ends of an axis, which hold still until the bulk of the values outgrows them."""

    def __init__(self, share: float = 0.003) -> None:
        self.ends, self._share = (np.inf, -np.inf), share

    def cover(self, values: np.ndarray, exact: Marginal | None = None) -> tuple[float, float]:
        some = values.ravel()[:: max(values.size // 5000, 1)]
        bulk = np.quantile(some, [self._share, 1 - self._share]).tolist()
        if exact:
            bulk += [exact.quantile(self._share), exact.quantile(1 - self._share)]
        if min(bulk) < self.ends[0] or max(bulk) > self.ends[1]:
            low, high = fig.padded(bulk, margin=0.12)
            self.ends = min(low, self.ends[0]), max(high, self.ends[1])
        return self.ends


def histogram(draws: np.ndarray, ends: tuple[float, float]) -> dict[str, Any]:
    """The bins stop at the draws' own range, so that none straddles a parameter's bound."""
    low, high = max(ends[0], draws.min()), min(ends[1], draws.max())
    span = (low, high) if high - low > (ends[1] - ends[0]) / _BINS else ends
    counts, edges = np.histogram(draws, _BINS, span)
    return fig.staircase(edges, (counts / draws.size / np.diff(edges)).astype("f"))


def draw_posterior(
    panel: str, draws: np.ndarray, ends: tuple[float, float], exact: Marginal | None, flawed: bool
) -> Changes:
    color = fig.FLAWED if flawed else fig.ESTIMATE
    style = {"fillcolor": fig.faded(color, 0.35), "line.color": color}
    changes: Changes = {
        f"{panel}.draws": histogram(draws, ends) | style,
        f"{panel}.layout": {"xaxis.range": ends},
    }
    changes[f"{panel}.exact"] = {"showlegend": False}
    if exact:
        # A density may be infinite at a bound, so its peak is taken from the bulk.
        bulk = (exact.cumulative > 0.02) & (exact.cumulative < 0.98) & np.isfinite(exact.density)
        changes[f"{panel}.exact"] = curve(exact)
        changes[f"{panel}.layout"]["yaxis.range"] = [0, 1.4 * exact.density[bulk].max()]
    return changes
