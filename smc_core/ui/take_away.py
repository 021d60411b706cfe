"""What a visitor leaves with: a link, a file for what a link cannot hold, and a script."""

import json
from collections.abc import Callable, Collection
from functools import partial
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from smc_core import limits
from smc_core.errors import InputError
from smc_core.ui import settings
from smc_core.ui.controls import plain

FORMAT, VERSION = "smc-lab", 1


def offer_script(write: Callable[..., str], *arguments: Any) -> None:
    """`write(*arguments)` is called only if the visitor asks for the script."""
    st.session_state["script"] = partial(write, *arguments)


def menu(labs: Collection[str]) -> None:
    """Drawn after the page, when its settings are known."""
    script = st.session_state.pop("script", None)
    box = st.popover("Share", width="stretch", key=settings.widget_key("share"), on_change="rerun")
    if not box.open:
        return
    with box:
        query = urlencode(settings.link())
        if settings.fits_link():
            st.caption("This link restores the page as it is.")
        else:
            st.caption("Your data is too large for this link. The saved file holds all of it.")
        st.code(f"{st.context.url}{'?' * bool(query)}{query}", None, width=420)
        name = settings.page()
        with st.container(horizontal=True):
            saved = partial(dump_saved, name, settings.everything())
            text = "The settings and the data, to open here later."
            st.download_button(
                "Save to a file", saved, f"{name}.json", on_click="ignore", help=text
            )
            if script:
                text = "A short program that gives this run's numbers."
                file_name = f"run_{name}.py"
                st.download_button("Python script", script, file_name, on_click="ignore", help=text)
        if not script:
            st.caption("This view has no script. The lab's first view does.")
        st.caption("The player's CSV button saves its numbers. Hover over a chart for PNG and SVG.")
        key = settings.widget_key("saved")
        if upload := st.file_uploader("Open a saved file", key=key, help="From any lab."):
            try:
                _open(upload.getvalue(), labs)
            except InputError as error:
                st.error(plain(error))


def _open(data: bytes, labs: Collection[str]) -> None:
    name, texts = load_saved(data, labs)
    settings.restore(name, texts)
    st.switch_page(f"pages/{name}.py")


def dump_saved(name: str, everything: Callable[[], dict[str, str]]) -> str:
    saved = {"format": FORMAT, "version": VERSION, "lab": name, "settings": everything()}
    return json.dumps(saved, indent=1)


def load_saved(data: bytes, labs: Collection[str]) -> tuple[str, dict[str, str]]:
    """The lab and its settings, which go on to the same checks as those of a link."""
    limits.require_at_most(len(data), limits.MAX_FILE_BYTES, "bytes")
    try:
        saved = json.loads(data)
    except (ValueError, RecursionError):
        saved = None
    if not isinstance(saved, dict) or saved.get("format") != FORMAT:
        raise InputError("This file was not saved from SMC Lab. Load data from a lab's own menu.")
    if saved.get("version") != VERSION:
        raise InputError("This file comes from a newer SMC Lab. Upgrade to open it.")
    name, texts = saved.get("lab"), saved.get("settings")
    whole = isinstance(texts, dict) and all(isinstance(text, str) for text in texts.values())
    if not whole or not isinstance(name, str) or name not in labs:
        raise InputError("This saved file is damaged: its lab or its settings cannot be read.")
    return name, saved["settings"]
