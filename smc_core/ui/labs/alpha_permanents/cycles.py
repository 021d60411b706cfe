"""A particle drawn as arcs i → σ(i), which make open paths and closed cycles."""

from typing import Any

import numpy as np

from smc_core.ui import figures as fig
from smc_core.ui.scenes import Panel

_MOST_ARROWS = 40


class Cycles:
    """Nodes stand at their points in the plane, or else in order along a line.

    Every arc bends to its left, so on a line those that go right are above and the others below.
    """

    def __init__(self, n: int, points: np.ndarray | None) -> None:
        self.in_plane = points is not None and points.shape[1] == 2
        if points is None:
            self.places = np.arange(1, n + 1).astype(complex)
        elif self.in_plane:
            self.places = points[:, 0] + 1j * points[:, 1]
        else:
            self.places = points[:, 0].argsort().argsort() + (1 + 0j)
        self.x_title = "index" if points is None else "points, in order"
        self.size = float(np.clip(30 / n**0.5, 3, 8) if self.in_plane else np.clip(110 / n, 2, 8))

    def panel(self, final: np.ndarray, width: int, height: int) -> Panel:
        """The axes fit the `final` columns."""
        x, y, quiet = self.places.real, self.places.imag, {"hoverinfo": "skip"}
        thickness = 2 if len(x) <= _MOST_ARROWS else 1.2
        traces = {
            "open": fig.line("open", fig.DATA, width=thickness, dash="dot") | quiet,
            "closed": fig.line("closed", width=thickness) | quiet,
            "arrows": fig.dots(size=9, symbol="triangle-up") | quiet,
            "nodes": fig.dots("", fig.DATA, x, y, size=self.size, text=np.arange(1, len(x) + 1))
            | {"hoverinfo": "text"},
            "loops": fig.dots(size=2 * self.size + 2, symbol="circle-open") | quiet,
        }
        arcs = self._arcs(np.flatnonzero(final >= 0), final)
        across = fig.axis(self.x_title, *fig.padded(x, arcs.real), showgrid=False)
        up = fig.axis("", *fig.padded(y, arcs.imag, margin=0.08), visible=False)
        if self.in_plane:
            across, up = across | {"visible": False}, up | {"scaleanchor": "x"}
        text = "One particle that lasts to the end, as it grows. A ring is a cycle of one."
        return Panel("One particle", traces, across, up, width, height, help=text)

    def draw(self, columns: np.ndarray) -> dict[str, dict[str, Any]]:
        """`columns` holds each row's column, or −1."""
        rows, reached = np.arange(len(columns)), np.append(columns, -1)
        for _ in range(len(columns).bit_length()):
            reached = reached[reached]  # a path runs off its end to −1, and a cycle never does
        closed, alone = reached[:-1] >= 0, columns == rows
        linked = rows[(columns >= 0) & ~alone]
        pointed = linked[: len(linked) * (len(rows) <= _MOST_ARROWS)]
        heading = np.angle(self.places[columns[pointed]] - self.places[pointed], deg=True)
        middles = self._arcs(pointed, columns, np.array([np.pi / 2]))[:, 0]
        return {
            "open": _xy(self._arcs(linked[~closed[linked]], columns)),
            "closed": _xy(self._arcs(linked[closed[linked]], columns)),
            "loops": _xy(self.places[alone]),
            "arrows": _xy(middles)
            | {
                "marker.angle": 90 - heading,
                "marker.color": np.where(closed[pointed], fig.ESTIMATE, fig.DATA).tolist(),
            },
        }

    def _arcs(
        self, rows: np.ndarray, columns: np.ndarray, turn: np.ndarray | None = None
    ) -> np.ndarray:
        """(arcs, steps) points along each arc, and then a gap."""
        if turn is None:
            turn = np.append(np.linspace(0, np.pi, 15 if len(columns) <= 150 else 5), np.nan)
        along = (1 - np.cos(turn)) / 2
        aside = 0.5 * along * (1 - along) if self.in_plane else np.sin(turn) / 2
        starts = self.places[rows, None]
        return starts + (self.places[columns[rows], None] - starts) * (along + 1j * aside)


def _xy(places: np.ndarray) -> dict[str, Any]:
    return {"x": places.real.ravel(), "y": places.imag.ravel()}


def cycle_order(columns: np.ndarray) -> np.ndarray:
    """The order in which a particle that goes cycle by cycle matched its rows."""
    order: dict[int, None] = {}
    for row in range(len(columns)):
        while row >= 0 and row not in order:
            order[row], row = None, int(columns[row])
    return np.array(list(order))
