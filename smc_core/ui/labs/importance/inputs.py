"""Controls for a target, a quantity and a proposal, and the editor that drags the proposal."""

from typing import Any

import numpy as np
import streamlit as st

from smc_core.models.importance import TARGETS, Density, Problem, normal, student
from smc_core.ui import browser, controls, settings
from smc_core.ui import figures as fig

REACH = 6
_TARGETS = {"modes": "Two modes", "normal": "Normal", "heavy": "Heavy tails (t, 5 d.f.)"}
_FAMILIES = {"t": "Student t (3 d.f.)", "normal": "Normal", "target": "The target itself"}
_QUANTITIES = {"mean": "The mean, E[X]", "square": "E[X²]", "tail": "A tail chance, P(X > c)"}
_RANGES = {"centre": (-5.0, 5.0), "width": (0.2, 4.0)}
_EXAMPLES: dict[str, tuple[str, dict[str, Any]]] = {
    "Plain": ("Plain Monte Carlo: every weight is 1.", {"proposal": "target"}),
    "Weighted": ("A wide proposal with heavy tails, which is always safe.", {}),
    "Rare event": (
        "A chance of 3 in 100,000, found by drawing where it happens.",
        {"target": "normal", "quantity": "tail", "proposal": "normal", "centre": 4.0, "width": 1.0},
    ),
    "Thin tails": (
        "A proposal that looks right, and has infinite variance.",
        {"target": "heavy", "quantity": "square", "proposal": "normal", "width": 1.0},
    ),
}


def offer_examples() -> None:
    defaults = dict.fromkeys(["target", "quantity", "level", "proposal", *_RANGES])
    # One tooltip for all, since each button's own would cover its neighbour.
    lines = [f"- **{label}.** {about}" for label, (about, _) in _EXAMPLES.items()]
    st.caption("Examples", help="\n".join(lines))
    with st.container(horizontal=True, gap="xsmall"):
        for label, (_, values) in _EXAMPLES.items():
            st.button(label, on_click=settings.update, kwargs=defaults | values, width=112)


def choose_problem(editor_box: Any, with_quantity: bool) -> Problem:
    """Draw the menus here, and the editor in `editor_box`."""
    text = "The distribution p that we want to learn about."
    target = TARGETS[controls.choice("Target", "target", _TARGETS, help=text)]
    quantity, level = "mean", 0.0
    if with_quantity:
        text = "The expectation under the target that the draws estimate."
        quantity = controls.choice("Quantity", "quantity", _QUANTITIES, help=text)
    if quantity == "tail":
        level = controls.slider("Level c", "level", 0.0, 5.0, 4.0, 0.25, help="Higher is rarer.")
    text = "The distribution q that the draws really come from."
    family = controls.choice("Proposal", "proposal", _FAMILIES, help=text)
    proposal, shape, place = target, None, {"centre": 0.0, "width": 1.0}
    if family != "target":
        with st.expander("Place the proposal"):
            place = {
                name: controls.slider(
                    name.title(), name, *_RANGES[name], default, 0.05, help="Or drag the curve."
                )
                for name, default in (("centre", 0.0), ("width", 2.0))
            }
        make: Any = student if family == "t" else normal
        proposal, shape = make(**place), _curve(make(), _STANDARD_PLACES)
    data = {
        "value": place,
        "target": _curve(target, np.linspace(-REACH, REACH, 121)),
        "shape": shape,
        "level": level if quantity == "tail" else None,
        "reach": REACH,
        "ranges": _RANGES,
        "colors": {"target": fig.TRUTH, "proposal": fig.ESTIMATE},
    }
    with editor_box:
        browser.editor("proposal_editor", "proposal-editor", data, _keep_place)
    return Problem(target, proposal, quantity, level)


_STANDARD_PLACES = np.r_[-60, -12, -8, np.arange(-48, 49) / 8, 8, 12, 60]


def _curve(density: Density, x: np.ndarray) -> dict[str, np.ndarray]:
    # Without the compiler, because a page's own script must never wait for it.
    return {"x": x, "y": density.at(x).round(5)}


def _keep_place(place: dict[str, float]) -> None:
    settings.update(centre=place["centre"], width=place["width"])
