"""A handful of coloured particles, and the editor that drags their weights."""

from string import ascii_uppercase
from typing import Any

import numpy as np

from smc_core.errors import InputError
from smc_core.models.offspring import as_weights
from smc_core.ui import browser, controls, settings

# After Paul Tol's colour-blind-safe "muted" set. Each family also has its letter.
COLORS = (
    *("#cc6677", "#88ccee", "#117733", "#7a68d0", "#ddcc77"),
    *("#44aa99", "#aa4499", "#999933", "#8a5a3c", "#a5aab2"),
)
NAMES = ascii_uppercase[: len(COLORS)]


def choose_weights(editor_box: Any) -> np.ndarray:
    """Draw the typed weights here and the editor in `editor_box`. Returns them normalised."""
    text = "Numbers on any scale, with spaces between them. Or drag them."
    typed = controls.table("Weights", "weights", "30 4 12 22 3 15 6 8", help=text).ravel()
    if not 2 <= len(typed) <= len(COLORS):
        raise InputError(f"Give from 2 to {len(COLORS)} weights, not {len(typed):,}.")
    weights = as_weights(typed)
    with editor_box:
        data = {"value": typed, "colors": COLORS, "names": NAMES}
        browser.editor("weights_editor", "weights-editor", data, _keep_weights)
    return weights


def _keep_weights(weights: list[float]) -> None:
    settings.update(weights=" ".join(f"{weight:g}" for weight in weights))


def choose_precision() -> float:
    text = "How sharply each new observation tells particles apart. At 0 the weights stay equal."
    return controls.slider("Observations' precision", "precision", 0.0, 4.0, 1.0, 0.25, help=text)
