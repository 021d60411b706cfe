"""A simple undirected graph, from any of the formats that hold one."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.arrays import read_npy, require_numbers
from smc_core.files.edge_tables import EDGE_SUFFIXES, has_edge_header, read_edge_table
from smc_core.files.graph_formats import declared_format, is_bare_graph6, read_declared
from smc_core.files.grid import Grid, find_grid
from smc_core.files.market import is_market, read_market
from smc_core.files.network import Network
from smc_core.files.numbers import is_number_like
from smc_core.files.reading import Columns, Reading, quoted
from smc_core.files.source import Source, unpack
from smc_core.files.table import Row, Table, read_table

if TYPE_CHECKING:
    import networkx as nx

# An edge list has up to this many columns of numbers: two ends, a weight and a time.
_WIDEST_EDGE_LIST = 4


def load_graph(data: bytes, name: str = "", columns: Columns = None) -> "Reading[nx.Graph]":
    """Read a simple undirected graph. Labels are strings as typed, and isolated nodes stay.

    `columns` picks the two columns of an edge table that hold the ends of an edge.
    """
    return read_network(unpack(data, name), columns, limits.MAX_NODES)


def read_network(source: Source, columns: Columns, most_nodes: int) -> "Reading[nx.Graph]":
    if source.is_npy:
        matrix = read_npy(source.data)
        require_numbers(matrix, gaps=False)
        network = _from_adjacency(matrix.astype(float))
    elif is_market(source):
        market = read_market(source.text, most_nodes, "nodes")
        network = _from_adjacency(market.value, notes=market.notes)
    elif format_name := "graph6" if is_bare_graph6(source.text) else declared_format(source):
        network = read_declared(source.text, format_name)
    else:
        table = read_table(source, "labels")
        is_edges = columns is not None or source.suffix in EDGE_SUFFIXES or has_edge_header(table)
        adjacency = None if is_edges else _from_adjacency_table(table)
        network = adjacency or read_edge_table(table, source.suffix, columns)
    return network.simplified(most_nodes)


def _from_adjacency_table(table: Table) -> Network | None:
    """The network of a square table of numbers, or None if the table is an edge list."""
    cannot_be_edges = _cannot_be_edges(table.rows)
    if len(table.rows) > len(table.rows[len(table.rows) // 2]) + 50 and not cannot_be_edges:
        return None
    try:
        grid = find_grid(table, square=True)
    except InputError:
        if cannot_be_edges:
            raise
        return None

    size = len(grid.numeric)
    if len(grid.rows) != size or (len(grid.textual) > 1 and not cannot_be_edges):
        if cannot_be_edges:
            raise InputError(
                f"An adjacency table must be square, but this one is {len(grid.rows):,} × {size:,}."
            )
        return None
    row_labels = grid.cells(grid.textual[0]) if grid.textual else []
    column_labels = [grid.header[column] for column in grid.numeric] if grid.header else []
    matched = grid.columns_in_row_order()
    if size < 3 and not matched and not (size == 2 and _is_one_link(grid)):
        return None
    limits.require_at_most(size, limits.MAX_MATRIX_SIDE, "rows")
    matrix = grid.values(matched or grid.numeric, gaps=False)
    if not matched and size <= _WIDEST_EDGE_LIST and not _looks_like_adjacency(matrix):
        table.notes.append("Read the square table as a list of edges, not as an adjacency matrix.")
        return None
    return _from_adjacency(matrix, row_labels or column_labels, grid.notes)


def _cannot_be_edges(rows: list[Row]) -> bool:
    """Whether the table is meant as an adjacency matrix, even if it is a faulty one."""
    middle = rows[len(rows) // 2]
    if len(middle) < 3 or len(rows) < 3 or not is_number_like(middle[1]):
        return False
    is_wide = len(middle) > 2 * _WIDEST_EDGE_LIST and all(map(is_number_like, middle[1:50]))
    entries = [cell for row in rows[1:50] for cell in row[1:50]]
    is_binary = set(entries) <= {"0", "1", ""} and any("0" in row[2:] for row in rows[:50])
    names = {name for name in rows[0][:50] if not is_number_like(name)}
    is_labelled_twice = len(names & {row[0] for row in rows[1:50]}) > 1
    return is_wide or is_binary or is_labelled_twice


def _is_one_link(grid: Grid) -> bool:
    return grid.rows == [("0", "1"), ("1", "0")]


def _looks_like_adjacency(matrix: np.ndarray) -> bool:
    is_binary = np.isin(matrix, (0, 1)).all()
    return bool(is_binary or (matrix == matrix.T).all() or not matrix.diagonal().any())


def _from_adjacency(matrix: Any, labels: Sequence[str] = (), notes: Sequence[str] = ()) -> Network:
    """Every entry that is not zero is an edge. Without labels, nodes are numbered from 1."""
    from scipy.sparse import coo_array, triu

    n_rows, n_columns = matrix.shape
    if n_rows != n_columns:
        raise InputError(f"An adjacency matrix must be square, not {n_rows:,} × {n_columns:,}.")
    nodes = list(labels) or [str(row + 1) for row in range(n_rows)]
    if len(set(nodes)) < n_rows:
        repeated = next(node for node in nodes if nodes.count(node) > 1)
        raise InputError(f"The label {quoted(repeated)} is on more than one row or column.")

    entries = coo_array(matrix)
    limits.require_at_most(int(np.count_nonzero(entries.data)) // 2, limits.MAX_EDGES, "edges")
    present = entries.astype(bool).tocsr()
    links = triu(present + present.T)
    ends = zip(*(end.tolist() for end in links.nonzero()), strict=True)
    return Network(
        nodes,
        [(nodes[row], nodes[column]) for row, column in ends],
        directed=(present != present.T).nnz > 0,
        weighted=not np.isin(entries.data, (0, 1)).all(),
        notes=[*notes, "Read an adjacency matrix."],
    )
