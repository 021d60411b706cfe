"""Run a page without a browser, through the very show and script that it hands over."""

import logging
import runpy
from decimal import Decimal
from unittest.mock import patch

import pytest
import streamlit as st

from smc_core.ui import layout, player, settings, take_away
from smc_core.ui.lessons.catalogue import catalogue
from smc_core.ui.paths import APP_FOLDER

COURSE = catalogue(layout.LABS)


def open_page(lab, texts):
    """The show that a link starts, and its script's writer. Each widget keeps its first value."""
    shows, scripts = {}, []

    def complain(message, **_):
        raise AssertionError(message)

    with (
        patch.object(logging.Logger, "warning"),  # every widget remarks that there is no server
        patch.object(player, "_player", lambda show, _, key, *rest: shows.update({key: show})),
        patch.object(take_away, "menu", lambda _: scripts.append(st.session_state.get("script"))),
        patch.multiple(st, warning=complain, error=complain),
        patch.object(layout, "warming_up", bool),
    ):
        st.session_state.clear()
        st.query_params.clear()
        settings.restore(lab, texts)
        runpy.run_path(str(APP_FOLDER / "pages" / f"{lab}.py"))
        unused = set(texts) - settings.consulted()
    assert not unused, "the page has no such setting"
    return shows[f"player-{lab}-main"](), scripts[0]


def outcomes(lesson, seed):
    seeded = {"seed": str(seed)} if seed else {}
    shows = {run.name: open_page(lesson.lab, run.settings | seeded)[0] for run in lesson.runs}
    return {name: last_stats(show) for name, show in shows.items()}


def last_stats(show):
    """At the end or, for a run that has none, at its first pause."""
    next(show)
    for frame in show:
        if frame.hold:
            break
    return frame.stats


def assert_script_prints(stats, script, capsys):
    """Every number printed is the stat of that label, to the digits that the page shows."""
    capsys.readouterr()
    runpy.run_path(str(script), run_name="__main__")
    printed = dict(line.rsplit(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert printed
    for label, text in printed.items():
        shown = stats[label].split()[0].replace(",", "").replace("−", "-")
        number = Decimal(shown.rstrip("%×")).scaleb(-2 * shown.endswith("%"))
        half_digit = 0.51 * 10.0 ** number.as_tuple().exponent
        assert float(text) == pytest.approx(float(number), abs=half_digit, rel=0), label
