"""A matrix, from a table of numbers, Matrix Market, .npy or a graph."""

import re
from dataclasses import replace

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.arrays import read_npy, require_numbers
from smc_core.files.edge_tables import EDGE_SUFFIXES, is_plainly_edges
from smc_core.files.graph_formats import declared_format
from smc_core.files.graphs import read_network
from smc_core.files.grid import Grid, find_grid
from smc_core.files.market import is_market, read_market
from smc_core.files.numbers import is_number_like, is_whole
from smc_core.files.reading import Columns, Reading, find_columns
from smc_core.files.source import Source, unpack
from smc_core.files.table import read_table

_OTHER_NUMBER = re.compile(r"-?\d+/\d+|\(?-?[\d.]+[-+][\d.]+[ij]\)?")  # a fraction, or complex


def load_matrix(
    data: bytes, name: str = "", columns: Columns = None, *, square: bool = False
) -> Reading[np.ndarray]:
    """Read a 2-D array: int64 if every entry is whole, else float64.

    A graph file gives the 0/1 adjacency matrix of its simple undirected graph. With `square`,
    any other shape is refused, except that two columns of integers are read as an edge list.
    """
    source = unpack(data, name)
    if source.is_npy:
        reading = Reading(read_npy(source.data))
        require_numbers(reading.value, gaps=False)
    elif is_market(source):
        reading = _from_market(source)
    elif declared_format(source) or source.suffix in EDGE_SUFFIXES:
        reading = _from_graph(source, columns)
    else:
        reading = _from_table(source, columns, square)
    n_rows, n_columns = reading.value.shape
    if n_rows == n_columns:
        limits.require_at_most(n_rows, limits.MAX_MATRIX_SIDE, "rows")
    elif square:
        raise InputError(f"The matrix must be square, but it is {n_rows:,} × {n_columns:,}.")
    return replace(reading, value=_as_int64_or_float64(reading.value))


def _from_table(source: Source, columns: Columns, square: bool) -> Reading[np.ndarray]:
    table = read_table(source, "matrix")
    if is_plainly_edges(table):
        return _from_graph(source, columns)
    grid = find_grid(table, square=square)
    notes = grid.notes
    if columns is None:
        positions = sorted(grid.numeric + [c for c in grid.textual if _is_faulty(grid, c)])
        matched = grid.columns_in_row_order()
        if matched != positions == sorted(matched):
            positions = matched
            notes += ("Put the columns in the order of the rows, whose labels they share.",)
    elif not (positions := find_columns(columns, grid.names)):
        raise InputError("Choose a column.")
    if len(grid.rows) == len(positions):
        limits.require_at_most(len(positions), limits.MAX_MATRIX_SIDE, "rows")
    limits.require_at_most(len(grid.rows) * len(positions), limits.MAX_CELLS, "cells")
    matrix = grid.values(positions, gaps=False, exact=True)
    if square and len(matrix) > len(positions) == 2 and matrix.dtype == np.int64:
        return _from_graph(source, columns)
    return Reading(matrix, notes)


def _is_faulty(grid: Grid, column: int) -> bool:
    """Whether a column of text is numbers gone wrong, to be reported, rather than labels."""
    has_numbers = any(is_number_like(c) or _OTHER_NUMBER.fullmatch(c) for c in grid.cells(column))
    if column > grid.numeric[0]:
        return has_numbers or not grid.header
    return has_numbers and not grid.header


def _from_market(source: Source) -> Reading[np.ndarray]:
    reading = read_market(source.text, limits.MAX_MATRIX_SIDE, "rows or columns")
    entries = reading.value
    places = np.sort(entries.row.astype(np.int64) * entries.shape[1] + entries.col)
    for repeated in places[1:][np.diff(places) == 0][:1]:
        row, column = divmod(int(repeated), entries.shape[1])
        raise InputError(f"The entry ({row + 1}, {column + 1}) is given more than once.")
    return replace(reading, value=entries.toarray())


def _from_graph(source: Source, columns: Columns) -> Reading[np.ndarray]:
    import networkx as nx

    reading = read_network(source, columns, limits.MAX_MATRIX_SIDE)
    nodes = list(reading.value)
    is_numbered = all(node.isdecimal() for node in nodes)
    if is_numbered:
        nodes.sort(key=lambda node: (len(node), node))
    order = "by number" if is_numbered else "in order of appearance"
    note = f"Read a graph and took its adjacency matrix, with the nodes {order}."
    adjacency = nx.to_numpy_array(reading.value, nodes, dtype=np.int64)
    return Reading(adjacency, (*reading.notes, note), reading.columns, reading.chosen)


def _as_int64_or_float64(matrix: np.ndarray) -> np.ndarray:
    if matrix.dtype.kind == "f":
        matrix = matrix.astype(np.float64, copy=False)
        if np.abs(matrix).max() >= 2**53 or not is_whole(matrix):
            return np.ascontiguousarray(matrix)
    elif int(matrix.max()) >= 2**63:
        raise InputError(f"The entry {matrix.max()} is too large to be kept exactly.")
    return np.ascontiguousarray(matrix, dtype=np.int64)
