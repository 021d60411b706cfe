"""A square matrix from a generator, a file or the editor."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from smc_core import files
from smc_core.errors import InputError
from smc_core.models.permanent import generators
from smc_core.ui import browser, controls, data_input, settings
from smc_core.ui.data_input import Source

MAX_EDITED_SIDE = 40
SQUARE_MATRIX = replace(data_input.MATRIX, load=partial(files.load_matrix, square=True))


def _size() -> int:
    return controls.slider("Size", "size", 1, 100, 12, 1, help="The number of rows and of columns.")


def _random() -> np.ndarray:
    size = _size()
    density = controls.slider("Density", "density", 0.05, 1.0, 0.5, 0.05, help="The share of ones.")
    return generators.random(size, density, controls.data_seed())


def _banded() -> np.ndarray:
    text = "How far the ones reach from the diagonal. Width 1 gives the Fibonacci numbers."
    return generators.banded(_size(), controls.slider("Width", "width", 0, 20, 2, 1, help=text))


def _board() -> np.ndarray:
    text = "The permanent counts the ways to tile this board with dominoes."
    return generators.board(
        controls.slider("Board rows", "rows", 2, 30, 8, 2, help=text),
        controls.slider("Board columns", "columns", 1, 30, 8, 1, help=text),
    )


GENERATORS = {
    "random": Source("Random 0/1", _random),
    "banded": Source("Banded", _banded),
    "staircase": Source("Staircase", lambda: generators.staircase(_size())),
    "derangements": Source("Derangements", lambda: generators.derangements(_size())),
    "board": Source("Domino board", _board),
    "k100": Source("K100, from the thesis", generators.k100),
}


def matrix_input(editor_box: Any, sources: Mapping[str, Source] = GENERATORS) -> np.ndarray:
    """Draw the menu here and the editor in `editor_box`. An edit makes the matrix the visitor's."""
    matrix = data_input.from_menu(SQUARE_MATRIX, sources, lambda: generators.derangements(5))
    if box := data_input.editing(SQUARE_MATRIX, editor_box):
        with box:
            _editor(matrix)
            data_input.download(SQUARE_MATRIX, matrix)
    return matrix


def _editor(matrix: np.ndarray) -> None:
    if len(matrix) > MAX_EDITED_SIDE:
        st.caption(f"Up to {MAX_EDITED_SIDE} rows can be edited here. Edit the download instead.")
        return
    # Entries travel as text, which JavaScript cannot round.
    cells = [[str(entry).removesuffix(".0") for entry in row] for row in matrix.tolist()]
    data = {"value": cells, "most": MAX_EDITED_SIDE}
    browser.editor("matrix_editor", f"matrix-editor-{settings.page()}", data, _keep_edit)
    if problem := st.session_state.pop("matrix problem", None):
        st.error(controls.plain(problem))


def _keep_edit(cells: list[list[str]]) -> None:
    try:
        SQUARE_MATRIX.adopt(SQUARE_MATRIX.load("\n".join(map("\t".join, cells)).encode()).value)
    except InputError as error:
        st.session_state["matrix problem"] = str(error)
