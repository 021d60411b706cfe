"""Downloads. The readers give back what was written, unchanged."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from smc_core.errors import InputError

if TYPE_CHECKING:
    import networkx as nx

# What a spreadsheet would run as a formula, or turn into a number or a date.
_NOT_TAKEN_AS_TEXT = re.compile(r"\s*([=+\-@]|[\d.,:/\-eE% ]*\d[%. ]*$|(?i:true|false)$)|[\t\r]")


def dump_graph(graph: "nx.Graph") -> bytes:
    """GraphML, which keeps any label, the order of the nodes, and those with no edges."""
    import networkx as nx

    bare = nx.Graph()
    bare.add_nodes_from(map(str, graph))
    bare.add_edges_from((str(u), str(v)) for u, v in graph.edges())
    stream = io.BytesIO()
    nx.write_graphml_xml(bare, stream)
    return stream.getvalue()


def dump_matrix(matrix: Any) -> bytes:
    """CSV with no header, from an array-like or a SciPy sparse matrix."""
    array = np.asarray(matrix.toarray() if hasattr(matrix, "toarray") else matrix)
    if array.ndim != 2:
        raise InputError(f"A matrix has two dimensions, not {array.ndim}.")
    return _as_csv((array.astype(int) if array.dtype == bool else array).tolist())


def dump_series(series: ArrayLike) -> bytes:
    """CSV with the one column "value"."""
    values = np.asarray(series, dtype=float)
    if values.ndim != 1:
        raise InputError(f"A series has one dimension, not {values.ndim}.")
    return dump_table({"value": values})


def dump_points(points: ArrayLike) -> bytes:
    """CSV with the column "x", and "y" for points in the plane."""
    array = np.asarray(points, dtype=float)
    if array.ndim == 0 or array.shape[1:] not in ((), (1,), (2,)):
        raise InputError(f"Points have shape (n, 1) or (n, 2), not {array.shape}.")
    return dump_table(dict(zip("xy", np.atleast_2d(array.T), strict=False)))


def dump_table(columns: Mapping[str, Sequence[Any] | np.ndarray]) -> bytes:
    """CSV for a spreadsheet. Columns may differ in length, and text is marked to stay text."""
    values = [c.tolist() if isinstance(c, np.ndarray) else c for c in columns.values()]
    rows = [list(columns), *zip_longest(*values)]
    table = _as_csv(map(_kept_as_text, row) for row in rows)
    # Without a byte-order mark, Excel garbles letters such as β.
    return table if table.isascii() else table.decode().encode("utf-8-sig")


def _kept_as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _NOT_TAKEN_AS_TEXT.match(cell) else cell


def _as_csv(rows: Iterable[Iterable[Any]]) -> bytes:
    stream = io.StringIO()
    csv.writer(stream).writerows(rows)
    return stream.getvalue().encode()
