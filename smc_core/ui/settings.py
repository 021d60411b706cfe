"""Each page's settings, as text: mirrored in the URL, and kept while the visitor is elsewhere.

A link holds only what differs from the defaults. Data goes in as its gzipped download, when that
is short enough, and comes out through the same readers as an upload.
"""

import base64
import gzip
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import streamlit as st

from smc_core.errors import InputError

MAX_LINK_VALUE = 6000  # characters; proxies commonly refuse a request line past 8 KB
_MAX_LINK_ITEMS = 20_000  # more than this cannot fit, so it is not even tried


@dataclass(frozen=True)
class _Data:
    value: Any
    dump: Callable[[Any], bytes]

    def text(self) -> str:
        packed = gzip.compress(self.dump(self.value), mtime=0)
        return base64.urlsafe_b64encode(packed).decode().rstrip("=")


@dataclass
class _Page:
    texts: dict[str, str] = field(default_factory=dict)
    data: dict[str, _Data] = field(default_factory=dict)
    # A widget is rebuilt, under a new key, when something else changes its setting.
    revisions: dict[str, int] = field(default_factory=dict)
    visit: int = 0
    consulted: set[str] = field(default_factory=set)


def page() -> str:
    return st.session_state["page"]


def _of(name: str | None = None) -> _Page:
    return st.session_state.setdefault("settings", {}).setdefault(name or page(), _Page())


def enter(name: str) -> bool:
    """Whether the visitor has just arrived. If so, the link's settings replace those remembered."""
    st.session_state["drawn"] = None
    if arrived := st.session_state.get("page") != name:
        st.session_state["page"] = name
        state = _of()
        state.visit += 1
        linked = st.query_params.to_dict()
        if linked and linked != link():
            state.texts, state.data = linked, {}
    return arrived


def leave() -> None:
    """After a page's script: write its link, and note the widget values that it was drawn for."""
    st.session_state["drawn"] = _widget_values()
    if st.query_params.to_dict() != link():
        st.query_params.from_dict(link())


def outdated() -> bool:
    """Whether a setting has changed since the page was drawn.

    Streamlit's front end sends changes that coincide as one request. If a fragment's is among them,
    only that fragment reruns, so a fragment that reruns often must ask this.
    """
    return st.session_state.get("drawn") not in (None, _widget_values())


def touch() -> None:
    """Count a change that is not a widget's value as one that `outdated` notices."""
    st.session_state["widget-touches"] = st.session_state.get("widget-touches", 0) + 1


def _widget_values() -> dict[Any, Any]:
    state = st.session_state
    return {key: state[key] for key in state if str(key).startswith("widget-")}


def get(key: str) -> str | None:
    _of().consulted.add(key)
    return _of().texts.get(key)


def consulted() -> set[str]:
    """The keys that this page has looked up. Any other key means nothing to it."""
    return _of().consulted


def texts() -> dict[str, str]:
    return dict(_of().texts)


def remember(key: str, text: str | None) -> None:
    """Record what a widget shows. None stands for its default."""
    if text is None:
        _of().texts.pop(key, None)
    else:
        _of().texts[key] = text


def update(on_page: str | None = None, /, **values: object) -> None:
    """Change settings from a callback, as a preset does. None restores a default."""
    touch()
    state = _of(on_page)
    for key, value in values.items():
        state.data.pop(key, None)
        state.texts.pop(key, None)
        if value is not None:
            state.texts[key] = as_text(value)
        state.revisions[key] = state.revisions.get(key, 0) + 1


def copy_to(on_page: str) -> None:
    """Replace another page's settings and data with this page's."""
    _of(on_page).texts, _of(on_page).data = dict(_of().texts), dict(_of().data)


def as_text(value: object) -> str:
    if isinstance(value, list | tuple):
        return ",".join(map(as_text, value))
    return str(int(value)) if isinstance(value, bool) else str(value)


def widget_key(key: str) -> str:
    return f"widget-{page()}-{key}-{_of().visit}-{_of().revisions.get(key, 0)}"


def keep(key: str, value: Any, dump: Callable[[Any], bytes], on_page: str | None = None) -> None:
    """Keep an array or a graph for a page, and put it in that page's link if it fits."""
    touch()
    state = _of(on_page)
    state.data[key] = _Data(value, dump)
    state.texts.pop(key, None)
    items = value.size if isinstance(value, np.ndarray) else len(value) + len(value.edges)
    if items <= _MAX_LINK_ITEMS:
        state.texts[key] = state.data[key].text()


def kept(key: str, load: Callable[[bytes], Any], dump: Callable[[Any], bytes]) -> Any:
    """What was kept or came in the link, or None. `load` is one of `smc_core.files.load_*`."""
    state = _of()
    if key not in state.data and key in state.texts:
        try:
            value = load(base64.urlsafe_b64decode(state.texts[key] + "===")).value
        except ValueError as error:
            del state.texts[key]
            raise InputError(f"The link's {key} is damaged, perhaps cut short. {error}") from None
        state.data[key] = _Data(value, dump)
    return state.data[key].value if key in state.data else None


def link(on_page: str | None = None) -> dict[str, str]:
    """Data goes last, so that a link which is cut short is seen to be damaged."""
    state = _of(on_page)
    ordered = sorted(state.texts.items(), key=lambda item: item[0] in state.data)
    return {key: text for key, text in ordered if len(text) <= MAX_LINK_VALUE}


def fits_link() -> bool:
    return {*_of().texts, *_of().data} == set(link())


def everything() -> Callable[[], dict[str, str]]:
    """A way to get this page's settings, with data of any size, later and from any thread."""
    texts, data = dict(_of().texts), dict(_of().data)
    return lambda: texts | {key: data[key].text() for key in data if key not in texts}


def restore(name: str, texts: dict[str, str]) -> None:
    """Replace all of a page's settings. Its next run counts as an arrival."""
    _of(name).texts, _of(name).data = dict(texts), {}
    st.session_state["page"] = None
