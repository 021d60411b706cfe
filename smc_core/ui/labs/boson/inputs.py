"""A pattern in a window, simulated or the visitor's own, and the model that is fitted to it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
import streamlit as st

from smc_core import limits
from smc_core.models.boson import FAMILIES, BosonProcess, Simulation
from smc_core.models.boson.process import as_window
from smc_core.ui import browser, controls, data_input, settings
from smc_core.ui.data_input import POINTS
from smc_core.ui.streams import remembered

LOWEST_ALPHA, HIGHEST_ALPHA = 0.1, 30.0
_SOURCES = {"plane": "Simulated in the plane", "line": "Simulated on a line", "own": "Your own"}
_FAMILIES = {"exponential": "Exponential covariance", "gaussian": "Gaussian kernel"}
_ENDS = {"left": "x from", "right": "x to", "bottom": "y from", "top": "y to"}
_STARTER = np.array([[0.2, 0.3], [0.25, 0.35], [0.22, 0.4], [0.7, 0.8], [0.75, 0.7], [0.9, 0.1]])


@dataclass(frozen=True)
class Model:
    family: str
    alpha: float
    count: float  # the number of points expected in the window
    scale: float

    def rate(self, window: np.ndarray) -> float:
        return self.count / float(np.diff(window).prod())

    def theta(self, window: np.ndarray) -> dict[str, float]:
        return {"alpha": self.alpha, "rate": self.rate(window), "scale": self.scale}

    def process(self, window: np.ndarray) -> BosonProcess:
        return FAMILIES[self.family].with_rate(self.alpha, self.rate(window), self.scale, window)


@dataclass(frozen=True)
class Pattern:
    points: np.ndarray  # those in the window
    outside: np.ndarray
    window: np.ndarray
    family: str
    truth: Model | None = None
    seed: int = 0

    @property
    def simulation(self) -> Simulation | None:
        return _simulate(self.truth, self.window, self.seed) if self.truth else None


@remembered
def _simulate(truth: Model, window: np.ndarray, seed: int) -> Simulation:
    return truth.process(window).simulate(seed)


def choose_pattern(more: Any) -> Pattern:
    text = "A simulated pattern comes with its true intensity. Any pattern can be edited."
    source = controls.choice("Pattern", "points_source", _SOURCES, help=text)
    if source != "own":
        with more:
            window = _choose_window(np.array([[0.0, 1.0]] * (1 if source == "line" else 2)))
            family = _choose_family(window)
        return _simulated(window, family)
    points = data_input.own_data(POINTS, _take_new_points)
    if points is None:
        st.info("Load points on a line or in the plane, or edit these few.")
        points = _STARTER
    with more:
        window = _choose_window(_window_around(points))
        family = _choose_family(window)
    inside = ((window[:, 0] <= points) & (points <= window[:, 1])).all(axis=1)
    if not inside.all():
        st.warning(f"Left out, as outside the window: {(~inside).sum():,} of the points.")
    return Pattern(points[inside], points[~inside], window, family)


def _simulated(window: np.ndarray, family: str) -> Pattern:
    with st.expander("The simulation"):
        text = "The intensity is the sum of 2α squared Gaussian fields."
        alpha = controls.slider("True α", "true_alpha", 0.5, 10.0, 1.0, 0.5, help=text)
        scale = _choose_scale("True scale", "true_scale", window, None)
        text = "The mean number of points. A clustered pattern may have many more, or far fewer."
        count = controls.log_slider("True mean count", "true_count", 3, 500, 50, help=text)
        truth, seed = Model(family, alpha, count, scale), controls.data_seed()
    points = _simulate(truth, window, seed).points
    return Pattern(points, points[:0], window, family, truth, seed)


def _take_new_points(points: np.ndarray) -> None:
    """A new file is in new units, so the window and the model start again."""
    limits.require_at_most(len(points), limits.MAX_MATRIX_SIDE, "points")
    settings.update(**dict.fromkeys([*_ENDS, "scale", "count"]))


def _window_around(points: np.ndarray) -> np.ndarray:
    """The points' range, out to round numbers."""
    ends = []
    for low, high in zip(points.min(axis=0), points.max(axis=0), strict=True):
        if low == high:
            low, high = low - max(abs(low), 1) / 2, high + max(abs(low), 1) / 2
        digits = -math.floor(math.log10((high - low) / 2))
        step = 10.0**-digits
        below, above = math.floor(low / step) * step, math.ceil(high / step) * step
        ends.append([min(round(below, digits), low), max(round(above, digits), high)])
    return np.array(ends, float)


def _choose_window(default: np.ndarray) -> np.ndarray:
    ends, text = [], "The region that was searched for points. Empty space is evidence too."
    for (key, label), value, column in zip(
        _ENDS.items(), default.ravel().tolist(), st.columns(2) * 2, strict=False
    ):
        with column:
            ends.append(controls.number(label, key, value, -1e15, 1e15, help=text))
    return as_window(np.reshape(ends, (-1, 2)))


def _choose_family(window: np.ndarray) -> str:
    if len(window) == 2:
        return "gaussian"
    text = "Both keep K ≥ 0. The exponential gives a rough intensity, and is exact at any size."
    return controls.choice("Kernel", "family", _FAMILIES, help=text)


def scale_range(window: np.ndarray) -> tuple[float, float]:
    side = float(np.diff(window).max())
    return float(f"{side / 100:.1g}"), float(f"{side:.1g}")


def _choose_scale(label: str, key: str, window: np.ndarray, default: float | None) -> float:
    low, high = scale_range(window)
    text = "How far the intensity stays alike, which sets the size of the clusters."
    return controls.log_slider(
        label, key, low, high, default or float(f"{high / 10:.1g}"), help=text
    )


def choose_model(pattern: Pattern, more: Any) -> Model:
    """It follows the simulation's parameters until a slider is moved."""
    truth = pattern.truth
    text = "The model's α. A small one expects strong clusters, and a large one a Poisson pattern."
    alpha = controls.log_slider(
        "α", "alpha", LOWEST_ALPHA, HIGHEST_ALPHA, truth.alpha if truth else 1.0, help=text
    )
    scale = _choose_scale("Scale", "scale", pattern.window, truth.scale if truth else None)
    with more:
        text = "The number of points that the model expects in the window."
        expected = int(truth.count) if truth else max(len(pattern.points), 1)
        count = controls.log_slider("Mean count", "count", 1, 5000, expected, help=text)
    return Model(pattern.family, alpha, count, scale)


def edit_pattern(pattern: Pattern, editor_box: Any) -> None:
    """An edit makes the pattern the visitor's own, in the window that it has now."""

    def keep(points: list[list[float]]) -> None:
        if points:
            POINTS.adopt(np.array(points, float))
            settings.update(**dict(zip(_ENDS, pattern.window.ravel().tolist(), strict=False)))

    if box := data_input.editing(POINTS, editor_box):
        with box:
            points = np.vstack([pattern.points, pattern.outside])
            data = {"value": points.tolist(), "window": pattern.window.tolist()}
            data["most"] = limits.MAX_MATRIX_SIDE
            browser.editor("points_editor", f"points-editor-{settings.page()}", data, keep)
            data_input.download(POINTS, points)
