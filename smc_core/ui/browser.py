"""Browser components: ES modules in `static/`, served with the installed plotly.js and no CDN.

A module's default export is a class. It is built once with its root element and Streamlit's
bridge, `update(data)` is called on every rerun, and `close()` when it leaves the page.
"""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from smc_core.ui import settings
from smc_core.ui.streams import to_json

_STATIC = Path(__file__).parent / "static"
_PLOTLY = Path(find_spec("plotly").origin).parent / "package_data"  # type: ignore[union-attr, arg-type]


@st.cache_resource(show_spinner=False)
def _component() -> Any:
    # Declaring a first-generation component is how Streamlit is made to serve a folder.
    declare_component("static", path=_STATIC)
    declare_component("plotly", path=_PLOTLY)
    loader = (_STATIC / "mount.js").read_text("utf-8")
    return st.components.v2.component("smc_lab", js=loader, isolate_styles=False)


def mount(module: str, key: str, data: dict[str, Any], **callbacks: Callable[[], None]) -> Any:
    """Draw static/<module>.js. Each state that it sets needs an `on_<state>_change` callback."""
    base = st.get_option("server.baseUrlPath").strip("/")
    folder = f"{'/' + base if base else ''}/component/{__name__}.static/"
    message = {"module": f"{folder}{module}.js", "json": to_json(data).decode()}
    return _component()(key=key, data=message, **callbacks)


def editor(module: str, key: str, data: dict[str, Any], on_edit: Callable[[Any], None]) -> None:
    """Draw a subclass of static/editor.js. `on_edit` gets each edit before the page reruns."""

    def receive() -> None:
        settings.touch()
        on_edit(st.session_state[key]["edit"]["value"])

    edit = st.session_state.get(key, {}).get("edit") or {}
    mount(module, key, {**data, "seen": edit.get("stamp", 0)}, on_edit_change=receive)
