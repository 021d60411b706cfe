"""Particles drawn as matchings, and each entry's chance of being used."""

from typing import Any

import numpy as np

from smc_core.models.permanent.generators import board_squares
from smc_core.ui import figures as fig
from smc_core.ui.scenes import Panel

HEIGHT = 255
_MAX_CELLS = 64  # a side; larger matrices are drawn in blocks
_MAX_EDGES = 1500


class Bipartite:
    """Rows on one line and columns on another or, for a domino board, each on its square."""

    def __init__(self, matrix: np.ndarray, board: tuple[int, int] | None = None) -> None:
        self.matrix, self.board, n = matrix, board, len(matrix)
        if board:
            self.rows, self.columns = (squares[:, ::-1] for squares in board_squares(*board))
        else:
            self.rows, self.columns = (np.c_[np.arange(1, n + 1), np.full(n, y)] for y in (1, 0))

    def edges(self, rows: np.ndarray, columns: np.ndarray) -> dict[str, np.ndarray]:
        starts, ends = self.rows[rows].T, self.columns[columns].T
        return {"x": fig.segments(starts[0], ends[0]), "y": fig.segments(starts[1], ends[1])}

    def matching(self, columns: np.ndarray) -> dict[str, np.ndarray]:
        """`columns` holds each row's column, or −1."""
        rows = np.flatnonzero(columns >= 0)
        return self.edges(rows, columns[rows])

    def panel(self, title: str, width: int = 4) -> Panel:
        n, entries = len(self.matrix), np.nonzero(self.matrix)
        thickness = 130 / max(self.board) if self.board else np.clip(40 / n, 1, 3)
        traces = {}
        if len(entries[0]) <= _MAX_EDGES or self.board:
            style: dict[str, Any] = {"width": 1, "hoverinfo": "skip", **self.edges(*entries)}
            traces["edges"] = fig.line("", fig.faded(fig.DATA, 0.35), **style)
        traces["matching"] = fig.line(width=float(thickness), hoverinfo="skip")
        if self.board:
            x = fig.axis("", -0.6, self.board[1] - 0.4, visible=False)
            y = fig.axis("", self.board[0] - 0.4, -0.6, visible=False, scaleanchor="x")
        else:
            if n <= _MAX_CELLS:
                across, up = np.r_[self.rows, self.columns].T
                size = float(np.clip(120 / n, 3, 10))
                traces["nodes"] = fig.dots("", fig.DATA, across, up, size=size, hoverinfo="x")
            x = fig.axis("index", 0.3, n + 0.7, showgrid=False, **_whole_ticks(n))
            sides = {"tickvals": [0, 1], "ticktext": ["columns", "rows"], "showgrid": False}
            y = fig.axis("", -0.06, 1.06, **sides)
        layout = {} if self.board else {"margin": {"l": 56}}
        text = "A matching gives each row a column of its own."
        return Panel(title, traces, x, y, width, HEIGHT, layout, help=text)


class Chances:
    """Heat maps of an n × n matrix's entries, averaged over blocks when n is large."""

    def __init__(self, n: int) -> None:
        self.n, self.block = n, max(1, -(-n // _MAX_CELLS))
        self.side = -(-n // self.block)

    def of_particles(self, columns: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """`columns` is (particles, n), with −1 for a row not yet matched."""
        cells = np.arange(self.n) // self.block * self.side + columns.clip(0) // self.block
        return self._add(cells, weights[:, None] * (columns >= 0))

    def of_entries(self, chances: np.ndarray) -> np.ndarray:
        blocks = np.arange(self.n) // self.block
        return self._add(blocks[:, None] * self.side + blocks, chances)

    def _add(self, cells: np.ndarray, masses: np.ndarray) -> np.ndarray:
        totals = np.bincount(cells.ravel(), masses.ravel(), self.side**2) / self.block
        return totals.reshape(self.side, self.side).round(4)

    def panel(
        self, title: str, color: str, values: np.ndarray, top: float, width: int = 4
    ) -> Panel:
        first = (self.block + 1) / 2
        places = {"x0": first, "y0": first, "dx": self.block, "dy": self.block}
        hover = "row %{y}, column %{x}: %{z:.1%}<extra></extra>"
        trace = fig.heatmap(color, z=values, zmin=0, zmax=top, hovertemplate=hover, **places)
        trace["colorbar"]["tickformat"] = ".0%"
        style: dict[str, Any] = {"showgrid": False, **_whole_ticks(self.n)}
        x = fig.axis("column", 0.5, self.n + 0.5, **style)
        y = fig.axis("row", self.n + 0.5, 0.5, **style)
        text = "The chance that a matching, drawn in proportion to its product, uses each entry."
        return Panel(title, {"cells": trace}, x, y, width, HEIGHT, help=text)


def _whole_ticks(n: int) -> dict[str, Any]:
    return {"dtick": 1} if n < 6 else {}
