"""Where a visitor is in a lesson. The player and the lesson's card meet here."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from smc_core.ui import settings
from smc_core.ui.lessons.catalogue import Lesson, LessonRun
from smc_core.ui.scenes import Frame, Scene, Show, rearranged

LINK_KEY = "lesson"
_FREE = (LINK_KEY, "seed")  # a lesson holds for any seed, so the visitor may choose it


@dataclass
class Progress:
    lesson: Lesson
    guess: str | None = None  # empty if the visitor would rather not say
    stage: int = 0
    outcomes: dict[str, dict[str, str]] = field(default_factory=dict)
    strayed: bool = False  # whether the lab's settings are no longer the lesson's
    _settled: dict[str, str] | None = None

    @property
    def run(self) -> LessonRun:
        return self.lesson.runs[self.stage]

    @property
    def cue(self) -> dict[str, Any]:
        """For the browser, which starts afresh when `stage` changes."""
        stage = -1 if self.guess is None else self.stage
        return {"stage": stage, "pin": self.stage > 0 and self.run.pin}

    def set_up(self, stage: int) -> None:
        self.stage, self._settled, self.strayed = stage, None, False
        values: dict[str, Any] = dict.fromkeys(_chosen()) | self.run.settings
        settings.update(**values)

    def predict(self, guess: str) -> None:
        self.guess = guess
        self.set_up(0)

    def review(self) -> None:
        """After the page's controls, which have dropped the settings that equal their defaults."""
        if self._settled is None:
            self._settled = _chosen()
        self.strayed = _chosen() != self._settled
        # A link to a lesson starts it afresh, so other settings travel without it.
        settings.remember(LINK_KEY, None if self.strayed else self.lesson.name)

    def hear(self, stats: dict[str, str]) -> None:
        """The player has shown the last frame of the page's run."""
        if self.guess is not None and not self.strayed:
            self.outcomes[self.run.name] = stats
            settings.touch()


def _chosen() -> dict[str, str]:
    return {key: text for key, text in settings.texts().items() if key not in _FREE}


def current() -> Progress | None:
    return st.session_state.get("lesson progress")


def begin(lesson: Lesson) -> None:
    progress = st.session_state["lesson progress"] = Progress(lesson)
    progress.set_up(0)


def end() -> None:
    st.session_state.pop("lesson progress", None)
    settings.update(**{LINK_KEY: None})


def before_the_run(show: Callable[[], Show]) -> Show:
    """The first two panels at their start, since the rest may give the answer away."""
    items = rearranged(show(), lambda panels: dict(list(panels.items())[:2]))
    scene = next(items)
    assert isinstance(scene, Scene)
    first = next(items) if scene.kind == "play" else Frame()
    assert isinstance(first, Frame)
    if scene.kind == "still":
        scene.panels = {name: replace(panel, traces={}) for name, panel in scene.panels.items()}
    yield replace(scene, kind="still", n_frames=1)
    yield replace(
        first, caption="**Make your prediction** to start the run.", stats={}, warning=False
    )
