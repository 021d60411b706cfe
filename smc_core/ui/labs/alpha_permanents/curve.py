"""per_α against α: the exact polynomial where that is quick, and reference runs elsewhere."""

import math
from typing import Any

import numpy as np

from smc_core.engine.estimate import Estimate
from smc_core.models.permanent import polynomial_if_quick, prepare
from smc_core.ui import figures as fig
from smc_core.ui.labs.alpha_permanents.inputs import HIGHEST_ALPHA, LOWEST_ALPHA
from smc_core.ui.labs.permanents.shows import quick_exact
from smc_core.ui.scenes import Panel
from smc_core.ui.streams import remembered

_REFERENCE_ALPHAS = (0.2, 0.5, 1, 1.5, 2, 3, 4, 5)
_MOST_ROWS_FOR_REFERENCE = 200
_LOG_TEN = math.log(10)

quick_polynomial = remembered(polynomial_if_quick)


def signed_terms(polynomial: list[Estimate], alphas: Any) -> tuple[np.ndarray, np.ndarray]:
    """(alphas, n + 1): the polynomial's terms over the largest, and the logs of the largest."""
    alphas, powers = np.reshape(alphas, (-1, 1)), np.arange(len(polynomial))
    logs = [c.log_value for c in polynomial] + powers * np.log(np.maximum(np.abs(alphas), 1e-300))
    peaks = np.maximum(logs.max(axis=1, keepdims=True), -1e300)
    signs = [c.sign for c in polynomial] * np.sign(alphas) ** powers
    return signs * np.exp(logs - peaks), peaks[:, 0]


class Curve:
    """The axis is logarithmic on both sides of zero, and linear near it."""

    def __init__(self, matrix: np.ndarray) -> None:
        self.polynomial = quick_polynomial(matrix)
        if self.polynomial:
            self.alphas = np.linspace(LOWEST_ALPHA, HIGHEST_ALPHA, 351).round(9)
            terms, peaks = signed_terms(self.polynomial, self.alphas)
            sums = terms.sum(axis=1)
            self.signs = np.sign(sums)
            # Where the terms cancel past the coefficients' digits, only a bound is known.
            self.known = np.abs(sums) > 1e-12
            self.logs = peaks + np.log(np.abs(sums).clip(1e-12))
        else:
            self.alphas, self.logs = _reference_runs(matrix)
            self.signs, self.known = np.ones(len(self.logs)), np.isfinite(self.logs)
        self.landmarks = {
            "det" if len(matrix) % 2 == 0 else "−det": (-1, quick_exact(matrix, -1)),
            "per": (1, quick_exact(matrix, 1)),
        }
        sizes = self.logs[self.known]
        smallest = np.quantile(sizes, 0.1 if self.polynomial else 0) if len(sizes) else 0
        self.power = math.floor(smallest / _LOG_TEN) - (not self.polynomial)

    def height(self, sign: Any, log_size: Any) -> Any:
        return sign * np.logaddexp(0, log_size - self.power * _LOG_TEN) / _LOG_TEN

    def panel(self, alpha: float, value: Estimate | None, width: int, height: int) -> Panel:
        heights = self.height(self.signs, self.logs)
        heights = np.where(self.known | (np.abs(heights) < 0.01), heights, np.nan)
        name, dash = ("exact", "solid") if self.polynomial else ("reference runs", "dot")
        marks = [
            (label, at, self.height(found.sign, found.log_value))
            for label, (at, found) in self.landmarks.items()
            if found
        ]
        labels, across, up = ([mark[k] for mark in marks] for k in range(3))
        here = [self.height(value.sign, value.log_value)] if value else []
        quiet: dict[str, Any] = {"hoverinfo": "x"}
        traces = {
            "curve": fig.line(name, fig.TRUTH, self.alphas, heights, dash=dash, **quiet),
            "marks": fig.dots("", fig.TRUTH, across, up, size=9, text=labels, **quiet)
            | {"mode": "markers+text", "textposition": "top left"},
            "here": fig.dots("", fig.TRUTH, [alpha], here, size=15, symbol="circle-open", **quiet),
            "run": fig.dots("this run", size=8, **quiet),
        }
        low, high = fig.padded(heights, up, here, [0], margin=0.1)
        shapes = [{"type": "line", "x0": alpha, "x1": alpha, "y0": 0, "y1": 1, "yref": "paper"}]
        return Panel(
            "The value",
            traces,
            fig.axis("α", LOWEST_ALPHA - 0.1, HIGHEST_ALPHA + 0.1, dtick=1),
            fig.axis("", low, high, **self._ticks(low, high)),
            width,
            height,
            {"shapes": [shape | {"line": {"color": fig.DATA, "width": 1}} for shape in shapes]},
            help="The α-permanent against α, on an axis that is logarithmic either side of zero.",
        )

    def _ticks(self, low: float, high: float) -> dict[str, list[Any]]:
        step = max(1, math.ceil((high - low) / 7))
        decades = [k for k in range(-7 * step, 8 * step, step) if low <= k <= high]
        places = [self.height(np.sign(k), (self.power + abs(k)) * _LOG_TEN) for k in decades]
        texts = [
            f"{'−' * (k < 0)}10<sup>{self.power + abs(k)}</sup>" if k else "0" for k in decades
        ]
        return {"tickvals": places, "ticktext": texts}


curve_of = remembered(Curve)


def _reference_runs(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Those α at which a short guided run can be trusted, and its logs."""
    if len(matrix) > _MOST_ROWS_FOR_REFERENCE or (matrix < 0).any():
        return np.zeros(0), np.zeros(0)
    order = prepare(matrix).row_order
    found = [
        prepare(matrix, alpha, keep_columns=False, row_order=order).estimate(100, repeats=8)
        for alpha in _REFERENCE_ALPHAS
    ]
    trusted = [estimate.reliable for estimate in found]
    return np.array(_REFERENCE_ALPHAS)[trusted], np.array([f.log_value for f in found])[trusted]
