"""A visitor's own series, matrix, graph or points: uploaded or pasted, with what was read shown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import streamlit as st

from smc_core import files
from smc_core.errors import InputError
from smc_core.ui import controls, settings
from smc_core.ui.controls import plain
from smc_core.ui.wording import counted

_PREVIEW = 6


@dataclass(frozen=True)
class Kind:
    """`name` is also the setting that holds the data."""

    name: str
    load: Callable[..., files.Reading[Any]]
    dump: Callable[[Any], bytes]
    file_name: str
    formats: str
    example: str

    def keep(self, value: Any, on_page: str | None = None) -> None:
        settings.keep(self.name, value, self.dump, on_page)

    def adopt(self, value: Any, on_page: str | None = None) -> None:
        """Keep `value`, and turn the page's menu to it."""
        self.keep(value, on_page)
        if on_page or settings.get(f"{self.name}_source") != "own":
            settings.update(on_page, **{f"{self.name}_source": "own"})

    def kept(self) -> Any:
        return settings.kept(self.name, self.load, self.dump)


_TABLES = "CSV, TSV, aligned text, xlsx or .npy"
SERIES = Kind("series", files.load_series, files.dump_series, "series.csv", _TABLES, "1.2\n0.7\nNA")
POINTS = Kind(
    "points", files.load_points, files.dump_points, "points.csv", _TABLES, "0.1 0.4\n0.7 0.2"
)
MATRIX = Kind(
    "matrix",
    files.load_matrix,
    files.dump_matrix,
    "matrix.csv",
    f"Matrix Market, {_TABLES}, or a graph file",
    "1 2\n3 4",
)
GRAPH = Kind(
    "graph",
    files.load_graph,
    files.dump_graph,
    "graph.graphml",
    "An edge list, adjacency table, Matrix Market, GraphML, GML, GEXF, Pajek, graph6 or JSON",
    "a b\nb c",
)


@dataclass(frozen=True)
class Source:
    """An entry of a menu. `make` draws its own controls and returns the data."""

    label: str
    make: Callable[[], Any]


def from_menu(
    kind: Kind, sources: Mapping[str, Source], blank: Callable[[], Any], default: str = ""
) -> Any:
    """One of `sources`, or the visitor's own data, which starts as `blank()`."""
    labels = {name: source.label for name, source in sources.items()} | {"own": "Your own"}
    text = "Any of these can then be edited."
    name = controls.choice(kind.name.title(), f"{kind.name}_source", labels, default, help=text)
    value = own_data(kind) if name == "own" else sources[name].make()
    if value is None:
        st.info(f"Load a {kind.name}, or edit this small one.")
        return blank()
    return value


def editing(kind: Kind, place: Any) -> Any:
    """The fold in `place` that holds an editor, or None while it is shut."""
    key = settings.widget_key(f"editing-{kind.name}")
    box = place.expander(f"Edit the {kind.name}", key=key, on_change="rerun")
    return box if box.open else None


def own_data(kind: Kind, check: Callable[[Any], object] = lambda value: None) -> Any:
    """Draw the upload and paste boxes, and return the latest good data, or None.

    Bad input, or input that `check` refuses, gets its message and leaves the earlier data alone.
    """
    key = settings.widget_key(f"own-{kind.name}")
    state = st.session_state.setdefault(f"{settings.page()}-{kind.name}-reading", {})

    def read(data: bytes, name: str, *, columns: list[str] | None = None) -> None:
        state["error"] = ""
        try:
            reading = kind.load(data, name, columns)
            check(reading.value)
        except InputError as error:
            state["error"] = str(error)
        else:
            kind.keep(reading.value)
            state.update(reading=reading, source=(data, name), count=state.get("count", 0) + 1)

    def read_upload() -> None:
        if upload := st.session_state[f"{key}-file"]:
            read(upload.getvalue(), upload.name)

    def read_paste() -> None:
        if st.session_state[f"{key}-text"].strip():
            read(st.session_state[f"{key}-text"].encode(), "")

    st.file_uploader(
        f"Upload your {kind.name} file",
        key=f"{key}-file",
        on_change=read_upload,
        help=f"{kind.formats}. It may be gzipped.",
    )
    st.text_area(
        "Or paste it",
        key=f"{key}-text",
        on_change=read_paste,
        placeholder=kind.example,
        help="Type it, or paste cells from a spreadsheet. Then press Ctrl+Enter.",
    )
    if state.get("error"):
        st.error(plain(state["error"]))
    value, reading = kind.kept(), state.get("reading")
    if reading and reading.value is value:
        if reading.columns:
            box = f"{key}-columns-{state['count']}"
            _choose_columns(
                kind, reading, box, lambda chosen: read(*state["source"], columns=chosen)
            )
        st.caption(plain(" ".join([f"Read {_describe(value)}.", *reading.notes])))
    if value is not None and kind.name not in settings.link():
        st.caption("This is too large for a link. “Share” saves it to a file, with the settings.")
    return value


def download(kind: Kind, value: Any) -> None:
    st.download_button(
        f"Download the {kind.name}",
        lambda: kind.dump(value),
        kind.file_name,
        on_click="ignore",
        icon=":material/download:",
        help="A file that loads here again unchanged.",
    )


def _choose_columns(
    kind: Kind, reading: files.Reading[Any], key: str, read: Callable[[list[str]], None]
) -> None:
    if reading.guessed:
        st.warning("Several columns could be meant. Check the choice below.")
    options: dict[str, Any] = {"key": key, "help": "The columns of the file to use."}
    if kind is SERIES:
        index = list(reading.columns).index(reading.chosen[0])
        options["on_change"] = lambda: read([st.session_state[key]])
        st.selectbox("Column", reading.columns, index, **options)
    else:
        options["on_change"] = lambda: read(st.session_state[key])
        st.multiselect("Columns", reading.columns, reading.chosen, **options)


def _describe(value: Any) -> str:
    if hasattr(value, "edges"):
        names = ", ".join(str(node)[:20] for node in list(value)[:_PREVIEW])
        more = ", …" if len(value) > _PREVIEW else ""
        return (
            f"{counted(len(value), 'node')} ({names}{more}) and {counted(len(value.edges), 'edge')}"
        )
    size = " × ".join(f"{side:,}" for side in value.shape)
    first = ", ".join(f"{number:g}" for number in value.flat[:_PREVIEW])
    return f"{size} values: {first}{', …' if value.size > _PREVIEW else ''}"
