"""Widgets whose values live in the URL. A value from a link passes the widget's own checks."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
import streamlit as st

from smc_core.engine.resampling import SCHEMES
from smc_core.errors import InputError
from smc_core.ui import settings

Number = TypeVar("Number", int, float)
Value = TypeVar("Value")
Options = Mapping[str, str] | Sequence[str]  # link text to label, or text that is both

_MAX_SEED = 2**31 - 1
_MAX_TEXT = 2000


def plain(text: object) -> str:
    """Text that Streamlit's Markdown shows as typed, with no link, image, emoji or formula."""
    # The word joiner keeps addresses and :shortcodes: from being recognised after unescaping.
    escaped = re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", str(text))
    return re.sub(r"(:|@|www)(?=\S)", "\\1\u2060", escaped)


def _setting(
    label: str,
    key: str,
    default: Value,
    parse: Callable[[str], Value],
    draw: Callable[[Value, str], Any],
) -> Value:
    """`parse` raises ValueError for a value that is not allowed. `draw` makes the widget."""
    value, linked = default, settings.get(key)
    if linked is not None:
        try:
            value = parse(linked)
        except (ValueError, OverflowError):
            st.warning(plain(f"{label} cannot be “{linked[:40]}” here, so it has its default."))
    # The default is in the widget's key so that an untouched widget follows a changing default.
    shown = draw(value, f"{settings.widget_key(key)}-{settings.as_text(default)}")
    value = parse(settings.as_text(shown))
    settings.remember(key, None if value == default else settings.as_text(value))
    return value


def _within(kind: type[Number], low: float, high: float) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        value = kind(text)
        if not (low <= value <= high and math.isfinite(value)):
            raise ValueError(text)
        return value

    return parse


def slider(
    label: str, key: str, low: Number, high: Number, default: Number, step: Number, *, help: str
) -> Number:
    def draw(value: Number, widget: str) -> Any:
        style = "%g" if isinstance(default, float) else None
        return st.slider(label, low, high, value, step, style, key=widget, help=help)

    return _setting(label, key, default, _within(type(default), low, high), draw)


def log_slider(
    label: str, key: str, low: Number, high: Number, default: Number, *, help: str
) -> Number:
    """Stops at 1, 2, 3, 5, 10, … between two positive ends. A link may give any value between."""
    kind: Any = type(default)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    rounds: list[float] = [float(f"{digit}e{power}") for power in powers for digit in (1, 2, 3, 5)]
    stops: set[Any] = {low, high, default, *(kind(stop) for stop in rounds if low < stop < high)}

    def draw(value: Number, widget: str) -> Any:
        # An odd value stays among the stops, or the slider would be rebuilt under the pointer.
        odd: Any = st.session_state.setdefault("odd stops", {}).setdefault(widget, value)
        options = sorted({*stops, value, *([odd] if low <= odd <= high else [])})
        style = "{:,}" if kind is int else "{:g}"
        return st.select_slider(label, options, value, style.format, key=widget, help=help)

    return _setting(label, key, default, _within(kind, low, high), draw)


def number(
    label: str,
    key: str,
    default: Number,
    low: Number | None = None,
    high: Number | None = None,
    *,
    help: str,
) -> Number:
    def draw(value: Number, widget: str) -> Any:
        step: Any = 1
        if isinstance(default, float):
            step = 10.0 ** math.floor(math.log10(abs(default) or 1) - 1)
        style = "%g" if isinstance(default, float) else "%d"
        return st.number_input(label, low, high, value, step, style, key=widget, help=help)

    ends = (-1e300 if low is None else low, 1e300 if high is None else high)
    return _setting(label, key, default, _within(type(default), *ends), draw)


def toggle(label: str, key: str, default: bool = False, *, help: str) -> bool:
    def draw(value: bool, widget: str) -> bool:
        return st.toggle(label, value, key=widget, help=help)

    return _setting(label, key, default, lambda text: bool(_within(int, 0, 1)(text)), draw)


def _labels(options: Options) -> dict[str, str]:
    return dict(options) if isinstance(options, Mapping) else {text: text for text in options}


def _among(labels: dict[str, str]) -> Callable[[str], str]:
    return lambda text: list(labels)[list(labels).index(text)]


def choice(label: str, key: str, options: Options, default: str = "", *, help: str) -> str:
    """One of the options, the first by default."""
    labels = _labels(options)

    def draw(value: str, widget: str) -> Any:
        index, widget = list(labels).index(value), f"{widget}-{'-'.join(labels)}"
        return st.selectbox(label, list(labels), index, labels.__getitem__, key=widget, help=help)

    return _setting(label, key, default or next(iter(labels)), _among(labels), draw)


def choices(label: str, key: str, options: Options, default: list[str], *, help: str) -> list[str]:
    labels = _labels(options)

    def draw(value: list[str], widget: str) -> Any:
        return st.multiselect(label, list(labels), value, labels.__getitem__, key=widget, help=help)

    def parse(text: str) -> list[str]:
        return [_among(labels)(part) for part in dict.fromkeys(text.split(",")) if part]

    return _setting(label, key, default, parse, draw)


def views(options: Options, key: str = "view") -> str:
    """The row of buttons that picks what the player shows."""
    labels = _labels(options)

    def draw(value: str, widget: str) -> Any:
        return st.segmented_control(
            "View",
            list(labels),
            default=value,
            required=True,
            format_func=labels.__getitem__,
            key=f"{widget}-{'-'.join(labels)}",
            label_visibility="collapsed",
        )

    return _setting("The view", key, next(iter(labels)), _among(labels), draw)


def table(label: str, key: str, default: str, *, help: str) -> np.ndarray:
    """A small table of numbers, typed a row to a line. Returns a two-dimensional array."""

    def draw(value: str, widget: str) -> Any:
        if "\n" in default:
            return st.text_area(label, value, "content", _MAX_TEXT, key=widget, help=help)
        return st.text_input(label, value, _MAX_TEXT, key=widget, help=help)

    typed = _setting(label, key, default, lambda text: text[:_MAX_TEXT], draw)
    rows = [row.replace(", ", " ").split() for row in re.split("[;\n]", typed) if row.strip()]
    try:
        return np.array(rows or [["none"]], float)
    except ValueError:
        raise InputError(
            f"{label} must be numbers with spaces between them, in rows of equal length."
        ) from None


def particles(default: int = 200, high: int = 100_000, low: int = 1) -> int:
    text = "More particles cost more time, and the error falls like one over their square root."
    return log_slider("Particles", "n", low, high, default, help=text)


def resampling(threshold: float = 0.5) -> dict[str, Any]:
    """The `scheme` and `threshold` options of a run."""
    when = "Resample when the ESS falls below this share of the particles: 0 is never, 1 is always."
    share = slider("Resampling threshold", "threshold", 0.0, 1.0, threshold, 0.05, help=when)
    return {"threshold": share, "scheme": scheme()}


def scheme() -> str:
    how = "All four are unbiased. They differ in how much noise they add."
    labels = {name: name.title() for name in SCHEMES}
    return choice("Resampling scheme", "scheme", labels, "systematic", help=how)


def repeats(default: int = 200, high: int = 10_000) -> int:
    return log_slider("Repeats", "repeats", 10, high, default, help="Independent runs to compare.")


def seed() -> int:
    """The algorithm's seed. A page that has one gets the player's "New seed" button."""
    st.session_state["seeded page"] = settings.page()
    return number("Seed", "seed", 0, 0, _MAX_SEED, help="The same seed gives the same run.")


def data_seed(default: int = 1) -> int:
    text = "Changes the simulated data, and leaves the algorithm's random numbers alone."
    return number("Data seed", "data_seed", default, 0, _MAX_SEED, help=text)


def has_seed() -> bool:
    return st.session_state.get("seeded page") == settings.page()


def next_seed() -> None:
    settings.update(seed=(int(settings.get("seed") or 0) + 1) % _MAX_SEED)
