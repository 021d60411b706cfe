"""α, and the matrix menu with kernel matrices added."""

from collections.abc import Callable
from typing import Any

import numpy as np
import streamlit as st

from smc_core.engine.repeats import generator
from smc_core.models.permanent import generators
from smc_core.models.permanent.guide import THRESHOLD
from smc_core.ui import controls, data_input
from smc_core.ui.data_input import Source
from smc_core.ui.matrix_input import GENERATORS, matrix_input

METHODS = {
    "guided": "Guided SMC",
    "is": "Kou and McCullagh's sampler",
    "smc": "The same, with resampling",
    "dpf": "Discrete particle filter",
}
LOWEST_ALPHA, HIGHEST_ALPHA = -2.0, 5.0


def choose_alpha() -> float:
    text = "The weight of each cycle. 1 gives the permanent, and −1 the determinant up to its sign."
    return round(
        controls.slider("α", "alpha", LOWEST_ALPHA, HIGHEST_ALPHA, 0.5, 0.05, help=text), 9
    )


def choose_options(method: str) -> dict[str, Any]:
    if method == "dpf":
        text = (
            "Join children that have the same free columns and open path, by adding their weights."
        )
        return {"merge": controls.toggle("Merge", "merge", True, help=text)}
    return {} if method == "is" else controls.resampling(THRESHOLD if method == "guided" else 0.5)


def choose_matrix(editor_box: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """The matrix and, if it was made from points, those points as (n, dimensions)."""
    made_from: list[np.ndarray] = []

    def kernel_of(choose: Callable[[], tuple[np.ndarray, float]]) -> Callable[[], np.ndarray]:
        def make() -> np.ndarray:
            points, scale = choose()
            made_from.append(points)
            return generators.gaussian_kernel(points, scale)

        return make

    k100 = kernel_of(lambda: (generators.k100_points()[:, None], 1))
    kernels = {
        "plane": Source("Kernel of random points", kernel_of(_random_points)),
        "points": Source("Kernel of your points", kernel_of(_own_points)),
        "k100": Source(GENERATORS["k100"].label, k100),
        "tridiagonal": Source(
            "K100's tridiagonal part", lambda: generators.tridiagonal_part(generators.k100())
        ),
    }
    matrix = matrix_input(editor_box, kernels | GENERATORS | kernels)
    return matrix, made_from[0] if made_from else None


def _random_points() -> tuple[np.ndarray, float]:
    count = controls.log_slider("Points", "points_count", 2, 500, 14, help="One row for each.")
    scale = _scale(0.3)
    return generator(controls.data_seed()).random((count, 2)), scale


def _own_points() -> tuple[np.ndarray, float]:
    points = data_input.own_data(data_input.POINTS, generators.gaussian_kernel)
    if points is None:
        st.info("Load points on a line or in the plane. Until then, here are five.")
        points = np.array([[0.0], [0.2], [0.5], [1.4], [1.5]])
    return points, _scale(float(f"{np.ptp(points, axis=0).max() / 5 or 1:.1g}"))


def _scale(default: float) -> float:
    text = "Entries are exp(−(distance / scale)²), so cycles link points about this far apart."
    low, high = (float(f"{default * factor:.1g}") for factor in (1 / 30, 30))
    return controls.log_slider("Scale", "scale", low, high, default, help=text)
