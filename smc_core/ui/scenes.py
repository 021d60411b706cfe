"""What Python sends to the player: one scene, and then frames that change it.

A *show* is a generator that yields a `Scene` and then `Frame`s. It runs on a worker thread, only
as far as the browser asks, and must not call Streamlit. Its arguments fix its frames, so that it
can be rebuilt after a lost connection.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

Trace = dict[str, Any]


@dataclass
class Panel:
    """One plotly chart. Traces are drawn in order, and those with a name enter the legend."""

    title: str
    traces: dict[str, Trace]
    x: dict[str, Any] = field(default_factory=dict)  # from figures.axis
    y: dict[str, Any] = field(default_factory=dict)
    width: int = 6  # in twelfths of the page
    height: int = 230  # in pixels
    layout: dict[str, Any] = field(default_factory=dict)  # anything else for plotly
    timeline: bool = False  # x is the run's clock: it shows the cursor, and zooms with its kin
    pinned: tuple[str, ...] = ()  # the traces that "Pin" keeps
    help: str = ""
    rows: int = 1  # of the grid, to stand beside a stack of panels


@dataclass
class Scene:
    """`play` is a run to step through. `fill` shows each frame as it comes, as a study's results
    do. `still` is the same without the buttons, for a picture that is ready at once."""

    panels: dict[str, Panel]
    kind: Literal["play", "fill", "still"] = "play"
    n_frames: int | None = None  # at most; None if unknown
    rate: float = 20  # frames a second, when played
    label: str = ""  # names this run in legends once it is pinned


@dataclass
class Frame:
    """Changes to the scene, which last until a later frame changes them again.

    `replace` and `extend` map "panel.trace" to attributes, such as {"x": …, "marker.size": …}.
    `replace` also takes "panel.layout", with attributes such as "yaxis.range".
    """

    caption: str = ""  # plain text, but for **bold**
    stats: dict[str, str] = field(default_factory=dict)  # headline numbers, by label
    replace: dict[str, dict[str, Any]] = field(default_factory=dict)
    extend: dict[str, dict[str, Any]] = field(default_factory=dict)
    cursor: float | None = None  # on the timelines
    position: str = ""  # beside the scrubber, such as "step 3 of 50"
    warning: bool = False  # draws the caption as a warning
    hold: bool = False  # pauses here; "Play" goes on


Show = Iterator[Scene | Frame]


def still(panels: dict[str, Panel], frame: Frame) -> Show:
    yield Scene(panels, "still")
    yield frame


def rearranged(show: Show, arrange: Callable[[dict[str, Panel]], dict[str, Panel]]) -> Show:
    """The show with `arrange(panels)` for its panels, which may leave some out."""
    scene = next(show)
    assert isinstance(scene, Scene)
    panels = arrange(scene.panels)
    yield replace(scene, panels=panels)
    for frame in show:
        assert isinstance(frame, Frame)
        for changes in (frame.replace, frame.extend):
            for target in [name for name in changes if name.split(".")[0] not in panels]:
                del changes[target]
        yield frame
