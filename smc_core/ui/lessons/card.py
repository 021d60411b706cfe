"""A lesson's card: the question, the runs, the explanation and something to try.

It stands at the top of the sidebar, where it takes no room from the picture. A twin above the lab
shows instead while the sidebar is shut, as it is on a phone.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import streamlit as st

from smc_core.errors import InputError
from smc_core.ui import settings
from smc_core.ui.controls import plain
from smc_core.ui.lessons import progress
from smc_core.ui.lessons.catalogue import Catalogue, Lesson, catalogue
from smc_core.ui.lessons.progress import LINK_KEY, Progress
from smc_core.ui.lessons.quoting import filled


@contextmanager
def around_page(labs: Collection[str], arrived: bool) -> Iterator[None]:
    """Set up the lesson that a link names, and draw its card once the page has run."""
    course = catalogue(labs)
    # These are made on every run, because a player that changed its place would start again.
    places = {
        "side": st.sidebar.container(key="lesson-side"),
        "top": st.container(key="lesson-top"),
    }
    if arrived:
        name = settings.get(LINK_KEY)
        progress.end()
        if name in course.lessons:
            _open(course.lessons[name])
        elif name:
            unknown = f"There is no lesson called “{name[:40]}”. The home page lists them."
            places["top"].error(plain(course.faults.get(name, unknown)))
    yield
    if now := progress.current():
        now.review()
        for place, box in places.items():
            with box.container(border=True, key=f"card-{place}"):
                _Card(now, course, place).draw()
    elif here := [each for each in course.lessons.values() if each.lab == settings.page()]:
        with st.sidebar.expander("Lessons in this lab", icon=":material/school:"):
            for lesson in here:
                if st.button(plain(lesson.title), f"open-{lesson.name}", type="tertiary"):
                    _open(lesson)
                    st.rerun()


def _open(lesson: Lesson) -> None:
    if lesson.lab != settings.page():
        st.switch_page(f"pages/{lesson.lab}.py", query_params={LINK_KEY: lesson.name})
    progress.begin(lesson)


class _Card:
    def __init__(self, now: Progress, course: Catalogue, place: str) -> None:
        self.now, self.lesson, self.place = now, now.lesson, place
        self.names, self.course = list(course.lessons), course

    def draw(self) -> None:
        now, lesson = self.now, self.lesson
        with st.container(horizontal=True, gap=None, key=f"heading-{self.place}"):
            st.markdown(f"**{plain(lesson.title)}**", width="stretch")
            st.button("Leave", f"leave-{self.place}", on_click=progress.end, type="tertiary")
        if unused := sorted(set(now.run.settings) - settings.consulted()):
            st.error(
                plain(f"The lesson sets “{unused[0]}”, which is not among this view's settings.")
            )
        try:
            if now.guess is None:
                self._question()
            elif len(now.outcomes) == len(lesson.runs):
                self._explanation()
            else:
                self._running()
        except InputError as error:
            st.error(plain(error))

    def _button(self, label: str, primary: bool = False, key: str = "") -> bool:
        kind: Any = "primary" if primary else "secondary"
        key = f"lesson-{key or label}-{self.place}"
        return st.button(label, key, type=kind, width="stretch", wrap=True)

    def _question(self) -> None:
        st.markdown(self.lesson.question)
        for number, choice in enumerate(self.lesson.choices):
            if self._button(choice, key=f"choice-{number}"):
                self.now.predict(choice)
                st.rerun()
        if st.button("Run without a prediction", f"skip-{self.place}", type="tertiary"):
            self.now.predict("")
            st.rerun()

    def _running(self) -> None:
        now, runs = self.now, self.lesson.runs
        if now.guess:
            st.markdown(f"You predicted: *{now.guess}*")
        if len(runs) > 1:
            st.markdown(f"**Run {now.stage + 1} of {len(runs)}.** {now.run.label}")
        if now.run.name in now.outcomes:
            st.markdown(self._filled(now.run.note))
            if self._button(f"Next run: {runs[now.stage + 1].label}", True, "next-run"):
                now.set_up(now.stage + 1)
                st.rerun()
        elif now.strayed:
            st.markdown("The settings are no longer the lesson's, so this run does not count.")
            if self._button("Put them back", primary=True):
                now.set_up(now.stage)
                st.rerun()
        else:
            st.caption("Watch the run. The lesson goes on when it reaches its end.")

    def _explanation(self) -> None:
        now, lesson = self.now, self.lesson
        verdict = "You were right" if now.guess == lesson.answer else "The answer"
        if now.guess and now.guess != lesson.answer:
            st.markdown(f"You predicted: *{now.guess}*")
        st.markdown(f"**{verdict}:** {lesson.answer}")
        st.markdown(self._filled(lesson.explanation))
        if not all(claim.holds(now.outcomes) for claim in lesson.claims):
            st.warning("This seed is one of the rare exceptions. Start again with another.")
        st.markdown(f"**Try this.** {self._filled(lesson.exercise)}")
        following = (
            self.names[self.names.index(lesson.name) + 1 :] if lesson.name in self.names else []
        )
        with st.container(horizontal=True, gap="xsmall"):
            if self._button("Start again"):
                _open(lesson)
                st.rerun()
            if following and self._button("Next lesson", primary=True):
                _open(self.course.lessons[following[0]])
                st.rerun()

    def _filled(self, text: str) -> str:
        return filled(text, self.now.outcomes, lambda value: f"**{plain(value)}**")
