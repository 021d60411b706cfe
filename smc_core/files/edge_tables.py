"""Tables with an edge on each line: plain, SNAP, KONECT, Gephi, STRING and SIF."""

import re
from collections import Counter
from itertools import chain

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.grid import ROW_LABEL_NAME, SUMMARY_LABEL, is_prose
from smc_core.files.network import Network
from smc_core.files.numbers import is_missing, is_number_like
from smc_core.files.reading import Columns, column_names, find_columns, listed, quoted
from smc_core.files.separators import SPACES
from smc_core.files.table import Row, Table

EDGE_SUFFIXES = {".edges", ".edgelist", ".el", ".ncol", ".sif", ".adjlist"}

_SOURCE = re.compile(r"(source|from|src)([ _.]?(node|id|name))*|bait|tail", re.I)
_TARGET = re.compile(r"(target|to|dst|dest(ination)?)([ _.]?(node|id|name))*|prey|head", re.I)
_FIRST_OF_PAIR = re.compile(
    r"(.*(?:node|protein|gene|interactor|vertex|name|symbol|id)[ _.]?|v)([1a])", re.I
)
_SIF_RELATIONS = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp", "interacts", "--", "->", "-"}
_LINES_ABOVE_HEADER = 20


def has_edge_header(table: Table) -> bool:
    return _named_header(table.rows) is not None


def is_plainly_edges(table: Table) -> bool:
    """Whether a table can only be an edge list, and not a matrix with labels."""
    sample = table.rows[-50:]
    labels = [cell for row in sample if len(row) > 1 for cell in row[:2]]
    has_words = any(label[:1].isalpha() for label in labels)
    is_all_text = has_words and not any(is_number_like(c) or is_missing(c) for c in labels)
    header = _named_header(table.rows)
    names_a_source = header is not None and any(map(_SOURCE.fullmatch, table.rows[header]))
    is_narrow = header is not None or max(map(len, sample)) <= 3
    return names_a_source or (is_narrow and is_all_text)


def read_edge_table(table: Table, suffix: str, wanted: Columns) -> Network:
    """Each row is an edge, or a node by itself."""
    if suffix == ".adjlist" or (wanted is None and _is_sif(table, suffix)):
        return _read_neighbour_lists(table, first_neighbour=1 if suffix == ".adjlist" else 2)

    widths = Counter(map(len, table.rows))
    width = max(widths, key=lambda cells: (cells > 1, widths[cells], -cells))
    start, stop, header, notes = _frame(table, width, wanted)
    width = max(width, len(header))
    names = column_names(header, width)
    ends = _end_columns(header) if wanted is None else find_columns(wanted, names)
    if len(ends) != 2:
        raise InputError(f"An edge needs two columns, not {len(ends)}.")

    network = Network(notes=notes)
    nodes: dict[str, None] = {}
    first, second = ends
    for index in range(start, stop):
        row = table.rows[index]
        if len(row) == 1:
            source, target = row[0], ""
        elif len(row) == width or (header and max(ends) < len(row) < width):
            source, target = row[first], row[second]
        else:
            raise table.ragged(index, width)
        nodes[source] = nodes[target] = None
        if source and target:
            network.edges.append((source, target))
        if len(nodes) > limits.MAX_NODES + 1:
            raise InputError(f"The graph is past the limit of {limits.MAX_NODES:,} nodes.")
    network.nodes = list(filter(None, nodes))
    _refuse_mixed_separators(table, range(start, stop), network)

    if width > 1:
        network.chosen = (names[first], names[second])
    if width > 2:
        network.columns = tuple(names)
        others = [name for name in names if name not in network.chosen]
        notes.append(f"Read edges from {listed(network.chosen)}, and ignored {listed(others)}.")
    if not header and len(network.edges) > 2:
        uses = Counter(chain.from_iterable(network.edges))
        if all(uses[end] == 1 and not end.isdecimal() for end in network.edges[0]):
            notes.append(
                f"Read {listed(network.edges[0])} as an edge. If it is a header, put # before it."
            )
    return network


def _frame(table: Table, width: int, wanted: Columns) -> tuple[int, int, Row, list[str]]:
    """The range of rows that hold edges, their header, and notes on the other rows."""
    rows = table.rows
    start, stop = 0, len(rows)
    while stop > 1 and _is_remark(table, stop - 1, width):
        stop -= 1
    header_row = _named_header(rows)
    if header_row is None:
        while start < stop - 1 and _is_remark(table, start, width):
            start += 1
        is_asked_for = isinstance(wanted, list | tuple) and set(wanted) <= set(rows[start])
        if is_asked_for or _stands_over_numbers(rows[start:stop]):
            header_row = start

    notes = table.notes + table.skipped(
        0, start if header_row is None else header_row, "title line"
    )
    if header_row is None:
        header = table.commented_header(start, width)
        header = header if _named_ends(header) else ()
    else:
        header, start = rows[header_row], header_row + 1
        notes.append(f"Took line {table.lines[header_row]} as the header.")
        if table.has_quotes and len(header) == width - 1:  # R gives its row names no name.
            header = ("", *header)
    return start, stop, header, notes + table.skipped(stop, len(rows), "footer line")


def _is_remark(table: Table, index: int, width: int) -> bool:
    """Whether a row at the top or bottom is a title or a footer."""
    row = table.rows[index]
    if table.separator == SPACES:
        is_sentence = len(row) != width and sum(map(str.isalpha, row)) > 2
        return (is_sentence and any(len(word) > 3 for word in row)) or row[0].endswith(":")
    is_total = SUMMARY_LABEL.fullmatch(row[0]) and len(row) > 2 and not row[1]
    return bool(is_total) or (not any(row[1:]) and is_prose(row[0]))


def _named_header(rows: list[Row]) -> int | None:
    """The row that names both ends of an edge."""
    for index, row in enumerate(rows[:_LINES_ABOVE_HEADER]):
        if not (ends := _named_ends(row)):
            continue
        pair = _FIRST_OF_PAIR.fullmatch(row[ends[0]])
        if not pair:
            return index
        # "gene A, gene B" is an edge when it stands alone, or among labels like its own.
        alike = re.compile(re.escape(pair[1]) + r"(\d+|\w)", re.I)
        others = rows[:index] + rows[index + 1 : 200]
        if others and not any(alike.fullmatch(cell) for other in others for cell in other[:20]):
            return index
    return None


def _named_ends(header: Row) -> list[int]:
    names = [name.lower() for name in header[:50]]
    sources = [position for position, name in enumerate(names) if _SOURCE.fullmatch(name)]
    targets = [position for position, name in enumerate(names) if _TARGET.fullmatch(name)]
    if sources and targets:
        return [sources[0], targets[0]]
    for position, name in enumerate(names):
        if pair := _FIRST_OF_PAIR.fullmatch(name):
            second, third = (pair[1] + mark for mark in ("23" if pair[2] == "1" else "bc"))
            if second in names and third not in names:
                return [position, names.index(second)]
    return []


def _end_columns(header: Row) -> list[int]:
    has_row_labels = len(header) > 2 and ROW_LABEL_NAME.fullmatch(header[0])
    return _named_ends(header) or ([1, 2] if has_row_labels else [0, 1])


def _stands_over_numbers(rows: list[Row]) -> bool:
    """Whether the first row is all words, used nowhere else, with a column of numbers below."""
    first = rows[0]
    below = [row for row in rows[1:200] if len(row) == len(first)]
    if not below or len(first) < 2 or any(map(is_number_like, first)):
        return False
    if len(first) > 2 and any(cell and is_missing(cell) for cell in first[2:]):
        return False
    is_numeric = [all(map(is_number_like, column)) for column in zip(*below, strict=True)]
    is_reused = any(cell in first[:2] for row in below for cell in row[:2])
    return not is_reused and (all(is_numeric[:2]) or any(is_numeric[2:]))


def _refuse_mixed_separators(table: Table, rows: range, network: Network) -> None:
    """A lone label that holds a separator may be an edge typed in another way."""
    in_edges = "".join(set(chain.from_iterable(network.edges)))
    unexpected = [mark for mark in ",;\t " if mark not in in_edges]
    for index in rows:
        row = table.rows[index]
        if len(row) == 1 and any(mark in row[0] for mark in unexpected):
            raise InputError(
                f"Line {table.lines[index]}: {quoted(row[0])} may be one node, an edge or a title. "
                "Separate every edge in the same way, and start a title with #."
            )
        if table.has_quotes and "\n" in "".join(row[:2]):
            raise InputError(f"Line {table.lines[index]}: a quoted label runs past the line's end.")


def _is_sif(table: Table, suffix: str) -> bool:
    """Whether the second column names a relation between the first and the rest."""
    if has_edge_header(table):
        return False
    rows = [row for row in table.rows[:500] if len(row) > 1]
    if suffix == ".sif" or not rows or any(len(row) < 3 for row in rows):
        return suffix == ".sif"
    sources, relations, targets = ({row[column] for row in rows} for column in range(3))
    if any(map(is_number_like, relations)) or relations & (sources | targets):
        return False
    return relations <= _SIF_RELATIONS or bool(sources & targets)


def _read_neighbour_lists(table: Table, first_neighbour: int) -> Network:
    network = Network(notes=list(table.notes))
    nodes: list[str] = []
    for line, row in zip(table.lines, table.rows, strict=True):
        neighbours = list(filter(None, row[first_neighbour:]))
        if not row[0] or (any(row[1:]) and not neighbours):
            raise InputError(f"Line {line} lacks a node at one end of its edge.")
        nodes += [row[0], *neighbours]
        network.edges += [(row[0], neighbour) for neighbour in neighbours]
    network.nodes = list(dict.fromkeys(nodes))
    if first_neighbour == 2:
        network.notes.append("Read as SIF, and ignored the kinds of interaction in column 2.")
    return network
