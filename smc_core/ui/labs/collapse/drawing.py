"""Axes, traces and wording that the views of weight collapse share."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.models.collapse import asymptotes
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Trace

TALL = 370  # one row of panels that fills a laptop's screen
WEIGHT_AXIS = fig.axis("largest weight", 0, 1.03)


def log_axis(title: str, low: float, high: float) -> dict[str, Any]:
    """Ticks at the powers of ten only."""
    return fig.axis(title, low, high, type="log", dtick=1 + int(np.log10(high / low) // 8))


def level(name: str, color: str, x: ArrayLike, height: float, **options: Any) -> Trace:
    ends = [np.min(x), np.max(x)]
    return fig.line(name, color, ends, [height, height], hoverinfo="skip", **options)


def half_line(x: ArrayLike) -> Trace:
    return level("", fig.DATA, x, 0.5, width=1, dash="dot")


def note(text: str, x: float, y: float, **options: Any) -> dict[str, Any]:
    """A label at a place given as shares of the panel."""
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper"}
    return {"text": text, "showarrow": False, **place, **options}


def asymptote_lines(x: np.ndarray, rates: np.ndarray) -> dict[str, Trace]:
    """Both curves, where (log B)/d is small enough for them to mean anything."""
    small = rates <= 0.5
    first, second = asymptotes(rates[small])
    return {
        "bickel": fig.line(
            "asymptote 1 − s (Bickel)", fig.THEORY, x[small], first, dash="dash", width=2.5
        ),
        "refined": fig.line(
            "asymptote 1 − s ln 2", fig.THEORY, x[small], second, dash="dot", width=2.5
        ),
    }
