"""Readers and writers for graphs, matrices, series and points.

`load_*` take a file's bytes and return a `Reading`: the value, with notes on what was changed.
`read_*` take a path and return only the value. `dump_*` return the bytes of a download.
Whatever cannot be read raises `InputError`.
"""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.graphs import load_graph
from smc_core.files.matrices import load_matrix
from smc_core.files.observations import load_points, load_series
from smc_core.files.reading import Columns, Reading, Value, listed
from smc_core.files.writers import dump_graph, dump_matrix, dump_points, dump_series, dump_table

if TYPE_CHECKING:
    import networkx as nx

__all__ = [
    "Reading",
    "dump_graph",
    "dump_matrix",
    "dump_points",
    "dump_series",
    "dump_table",
    "load_graph",
    "load_matrix",
    "load_points",
    "load_series",
    "read_graph",
    "read_matrix",
    "read_points",
    "read_series",
]


def read_graph(path: str | PathLike[str], columns: Columns = None) -> "nx.Graph":
    """The simple undirected graph in a file, with string labels and its isolated nodes."""
    return _read(load_graph, path, columns)


def read_matrix(path: str | PathLike[str], columns: Columns = None) -> np.ndarray:
    """The table of numbers in a file, or a graph's adjacency matrix. Integers stay int64."""
    return _read(load_matrix, path, columns)


def read_series(path: str | PathLike[str], column: str | int | None = None) -> np.ndarray:
    """One column of a file as floats, with NaN in the place of a missing observation."""
    return _read(load_series, path, column)


def read_points(path: str | PathLike[str], columns: Columns = None) -> np.ndarray:
    """The points in a file, as an (n, 1) or (n, 2) array."""
    return _read(load_points, path, columns)


def _read(
    load: Callable[[bytes, str, Columns], Reading[Value]],
    path: str | PathLike[str],
    columns: Columns,
) -> Value:
    file = Path(path)
    try:
        with file.open("rb") as stream:
            data = stream.read(limits.MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot open {file}: {error.strerror}.") from error
    reading = load(data, file.name, columns)
    if reading.guessed:  # A script shows no preview in which a wrong guess would be seen.
        raise InputError(
            f"It is not clear which numbers in {file.name} are meant. "
            f"Choose among the columns {listed(reading.columns or reading.chosen)}."
        )
    return reading.value
