"""The server's half of the player: it answers the browser's requests for the next frames."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from smc_core.ui import browser, controls, settings, take_away
from smc_core.ui.lessons import progress
from smc_core.ui.scenes import Show
from smc_core.ui.streams import Stream, fingerprint

_FIRST_ITEMS = 12
_MOST_AHEAD = 400


def play(
    show: Callable[..., Show],
    *arguments: Any,
    key: str = "main",
    script: Callable[..., str] | None = None,
    **keywords: Any,
) -> None:
    """Play `show(*arguments, **keywords)`. New arguments start a new run.

    They may be numbers, text, arrays, graphs, named functions, and containers or dataclasses of
    these. A page's second player needs a `key` of its own. `script`, given the same arguments,
    writes the program that reproduces the run.
    """
    if script:
        take_away.offer_script(partial(script, **keywords), *arguments)
    bound = partial(show, *arguments, **keywords)
    lesson = progress.current()
    if lesson and lesson.guess is None:
        bound = partial(progress.before_the_run, bound)
    key, followed = f"player-{settings.page()}-{key}", lesson if key == "main" else None
    _player(bound, fingerprint(bound), key, controls.has_seed(), followed)


def stop_all() -> None:
    """Let go of this visitor's runs."""
    for stream in st.session_state.pop("streams", {}).values():
        stream.stopped = True


@st.fragment
def _player(
    show: partial[Show], identity: str, key: str, seeded: bool, lesson: progress.Progress | None
) -> None:
    if settings.outdated():
        st.rerun()
    request = st.session_state.get(key, {}).get("request") or {}
    streams, outlived = st.session_state.setdefault("streams", {}), f"{key}-outlived"
    stream = streams.get(key)
    if stream and stream.identity != identity:
        # The last request stays in the widget, and would match again if its settings came back.
        st.session_state[outlived] = request.get("number")
    if request.get("run") != identity or request["number"] == st.session_state.get(outlived):
        request = {"offset": 0, "wanted": _FIRST_ITEMS}
    offset = max(int(request["offset"]), 0)

    if not stream or stream.identity != identity or stream.stopped or offset < stream.offset:
        if stream:
            stream.stopped = True
        stream = streams[key] = Stream(show, identity, offset)
    stream.stopped = bool(request.get("cancel"))

    reply = stream.reply(offset, min(int(request["wanted"]), offset + _MOST_AHEAD))
    data = {"run": identity, "show": show.func.__name__, "seeded": seeded, **reply}
    data["answers"] = request.get("number")
    data["cue"] = lesson and lesson.cue

    def hear_the_end() -> None:
        ended = st.session_state[key]["ended"]
        if lesson and ended["run"] == identity:
            lesson.hear(ended["stats"])

    result = browser.mount(
        "player",
        key,
        data,
        on_request_change=lambda: None,
        on_reseed_change=lambda: None,
        on_ended_change=hear_the_end,
    )
    if result.reseed:
        controls.next_seed()
        st.rerun()
