"""The home page's parts: a demonstration, the path through the course, and the gallery."""

from base64 import b64encode
from dataclasses import replace
from itertools import groupby

import streamlit as st

from smc_core import LocalLevel
from smc_core.ui.controls import plain
from smc_core.ui.labs import filters
from smc_core.ui.labs.filters.inputs import Problem
from smc_core.ui.layout import LABS
from smc_core.ui.lessons.catalogue import Catalogue, Lesson
from smc_core.ui.lessons.progress import LINK_KEY
from smc_core.ui.paths import ASSETS
from smc_core.ui.scenes import Frame, Show, rearranged
from smc_core.ui.wording import counted

_CARD_WIDTH = 298


def demonstration(n_particles: int, seed: int) -> Show:
    model = LocalLevel(level_variance=1, noise_variance=4, start_mean=0, start_variance=10)
    problem = Problem(model, model.simulate(150, seed=3)[1])
    run = filters.filter_run(
        problem, {"method": "bootstrap", "n_particles": n_particles, "seed": seed}
    )
    caption = (
        f"**{counted(n_particles, 'particle')}** in pursuit of a hidden level, seen "
        "only through the grey observations. Blue is what the particles believe. Orange is the "
        "exact answer, as it is in every lab."
    )
    for item in rearranged(run, lambda panels: {name: panels[name] for name in ("series", "now")}):
        yield replace(item, caption=caption, stats={}) if isinstance(item, Frame) else item


def lesson_link(lesson: Lesson, label: str) -> None:
    st.page_link(f"pages/{lesson.lab}.py", label=label, query_params={LINK_KEY: lesson.name})


def path(course: Catalogue) -> None:
    """The lessons in order, with a card for each stretch that stays in one lab."""
    for fault in course.faults.values():
        st.warning(plain(fault))
    with st.container(key="path"):
        numbered = enumerate(course.lessons.values(), 1)
        for lab, lessons in groupby(numbered, lambda pair: pair[1].lab):
            with st.container(gap=None):
                st.caption(LABS[lab][0])
                for number, lesson in lessons:
                    lesson_link(lesson, f"**{number}**&ensp;{plain(lesson.title)}")


def gallery() -> None:
    with st.container(horizontal=True, key="gallery"):
        for name, (title, summary) in LABS.items():
            with st.container(border=True, width=_CARD_WIDTH, height="stretch"):
                picture = ASSETS / "gallery" / f"{name}.webp"
                if picture.exists():
                    # st.image would encode it again, as a PNG several times the size.
                    encoded = b64encode(picture.read_bytes()).decode()
                    st.html(f'<img alt="" src="data:image/webp;base64,{encoded}">')
                st.page_link(f"pages/{name}.py", label=f"**{title}**")
                st.caption(summary)
