"""Play a lesson without a browser, through the very show that its page hands to the player."""

import logging
import runpy
from unittest.mock import patch

import streamlit as st

from smc_core.ui import layout, player, settings
from smc_core.ui.lessons.catalogue import catalogue
from smc_core.ui.paths import APP_FOLDER

COURSE = catalogue(layout.LABS)


def show_of(lab, texts):
    """Run the page's script as a link would. With no server, each widget keeps its first value."""
    shows = {}

    def complain(message, **_):
        raise AssertionError(message)

    with (
        patch.object(logging.Logger, "warning"),  # every widget remarks that there is no server
        patch.object(player, "_player", lambda show, _, key, *rest: shows.update({key: show})),
        patch.multiple(st, warning=complain, error=complain),
        patch.object(layout, "warming_up", bool),
    ):
        st.session_state.clear()
        st.query_params.clear()
        settings.restore(lab, texts)
        runpy.run_path(str(APP_FOLDER / "pages" / f"{lab}.py"))
        unused = set(texts) - settings.consulted()
    assert not unused, "the page has no such setting"
    return shows[f"player-{lab}-main"]()


def outcomes(lesson, seed):
    seeded = {"seed": str(seed)} if seed else {}
    shows = {run.name: show_of(lesson.lab, run.settings | seeded) for run in lesson.runs}
    return {name: last_stats(show) for name, show in shows.items()}


def last_stats(show):
    """At the end or, for a run that has none, at its first pause."""
    next(show)
    for frame in show:
        if frame.hold:
            break
    return frame.stats
