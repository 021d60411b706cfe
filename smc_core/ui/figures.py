"""The colours, each with one meaning, and the few kinds of trace that the labs draw.

Traces are plain plotly dictionaries, because building a `plotly.graph_objects.Figure` takes longer
than drawing it. Keyword arguments are passed on to plotly. The colours follow Okabe and Ito's
colour-blind-safe set, and read on both light and dark pages.
"""

import html
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.ui.scenes import Trace

ESTIMATE = "#1f86d1"  # particles, and whatever is computed from them
TRUTH = "#e08e00"  # exact answers and reference runs
DATA = "#8a9099"  # observations, and other context
RESAMPLING = "#cc6fa5"
PINNED = "#00a077"
FLAWED = "#d5500b"  # a method taught for its flaws, or a result not to be trusted
THEORY = "#8470d8"  # bounds and asymptotes
RIVALS = (ESTIMATE, RESAMPLING, PINNED, FLAWED, THEORY, "#56b4e9", DATA)  # methods or chains


def faded(color: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(color[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def text(label: object) -> str:
    """A user's label, safe for any place where plotly reads markup or templates."""
    return html.escape(str(label), quote=False).replace("%{", "%&#123;")


def axis(
    title: str = "", low: float | None = None, high: float | None = None, **options: Any
) -> dict[str, Any]:
    """An axis, which holds still if given both ends. `type="log"` takes them as plain values."""
    if low is not None and high is not None:
        ends = [low, high]
        options["range"] = (
            [math.log10(end) for end in ends] if options.get("type") == "log" else ends
        )
    return {"title": {"text": title}, **options}


def padded(*values: ArrayLike, margin: float = 0.06) -> tuple[float, float]:
    """Ends for an axis that shows all the finite values."""
    merged = np.concatenate([np.ravel(np.asarray(part, float)) for part in values])
    finite = merged[np.isfinite(merged)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    room = margin * (high - low) or max(abs(high) * 1e-3, 0.5)
    return low - room, high + room


def line(
    name: str = "",
    color: str = ESTIMATE,
    x: ArrayLike = (),
    y: ArrayLike = (),
    *,
    width: float = 2,
    dash: str = "solid",
    **options: Any,
) -> Trace:
    style = {"color": color, "width": width, "dash": dash}
    return {"mode": "lines", "name": name, "x": x, "y": y, "line": style, **options}


def dots(
    name: str = "",
    color: str = ESTIMATE,
    x: ArrayLike = (),
    y: ArrayLike = (),
    *,
    size: ArrayLike = 6,
    symbol: str = "circle",
    **options: Any,
) -> Trace:
    outline = {"width": 2 if symbol.startswith("line") or "open" in symbol else 0, "color": color}
    marker = {"color": color, "size": size, "symbol": symbol, "line": outline}
    return {"mode": "markers", "name": name, "x": x, "y": y, "marker": marker, **options}


def area(
    name: str = "", color: str = ESTIMATE, x: ArrayLike = (), y: ArrayLike = (), **options: Any
) -> Trace:
    """A filled outline, such as `band` or `staircase` gives. It draws far faster than bars."""
    options = {"width": 0, "fillcolor": faded(color, 0.3), "hoverinfo": "skip", **options}
    return line(name, color, x, y, fill="toself", **options)


def bars(
    name: str = "", color: str = ESTIMATE, x: ArrayLike = (), y: ArrayLike = (), **options: Any
) -> Trace:
    return {"type": "bar", "name": name, "x": x, "y": y, "marker": {"color": color}, **options}


def heatmap(color: str = ESTIMATE, **options: Any) -> Trace:
    """Values from nothing (transparent) to much (`color`)."""
    scale = [[0, faded(color, 0.04)], [1, faded(color, 1)]]
    colorbar = {"thickness": 10, "outlinewidth": 0, "xpad": 4}
    return {"type": "heatmap", "colorscale": scale, "colorbar": colorbar, **options}


def band(x: ArrayLike, low: ArrayLike, high: ArrayLike) -> dict[str, Any]:
    """The outline of the region between two curves."""
    return {"x": np.r_[x, np.flip(x)], "y": np.r_[low, np.flip(high)]}


def staircase(edges: ArrayLike, heights: ArrayLike) -> dict[str, Any]:
    """The outline of a histogram."""
    return {"x": np.repeat(edges, 2), "y": np.r_[0, np.repeat(heights, 2), 0]}


def segments(starts: ArrayLike, ends: ArrayLike) -> np.ndarray:
    """One coordinate of many separate line segments, for a single trace."""
    return np.column_stack([starts, ends, np.full(np.shape(starts), np.nan)]).ravel()


def extremes(values: np.ndarray, most: int = 600) -> np.ndarray:
    """The indices of at most `most` points that keep a long curve's peaks and troughs."""
    if len(values) <= most:
        return np.arange(len(values))
    size = -(-len(values) // (most // 2))
    blocks = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    gaps = np.isnan(blocks)
    ends = [np.where(gaps, np.inf, blocks).argmin(1), np.where(gaps, -np.inf, blocks).argmax(1)]
    return np.unique(ends + size * np.arange(len(blocks)))


def spaced(count: int, most: int) -> np.ndarray:
    """At most `most` evenly spaced indices below `count`, with both ends."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)
