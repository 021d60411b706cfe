"""The block of numbers in a table, apart from its title, header, row labels and footer."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from operator import itemgetter

import numpy as np

from smc_core.errors import InputError
from smc_core.files.numbers import (
    is_counter,
    is_missing,
    is_number_like,
    keep_integers_exact,
    to_floats,
)
from smc_core.files.reading import column_names, listed, quoted
from smc_core.files.separators import SPACES
from smc_core.files.table import Row, Table

ROW_LABEL_NAME = re.compile(r"|row[ ._]?(names?)?|unnamed: 0|\.\.\.1|index|id|no\.?|#", re.I)
SUMMARY_LABEL = re.compile(r"(grand )?(totals?|sum|mean|average|count):?", re.I)
_FAULTY_NUMBER = re.compile(r"[-+]?\d[\d.,]*+\S?\d*|#[A-Z/0]+[!?]")  # such as 1O5 or #DIV/0!


@dataclass(frozen=True)
class Grid:
    """Rows of equal length. `numeric` and `textual` hold positions of columns."""

    rows: list[Row]
    lines: list[int]
    header: Row
    numeric: list[int]
    textual: list[int]
    separator: str
    notes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return column_names(self.header, len(self.rows[0]))

    def cells(self, column: int) -> list[str]:
        return list(map(itemgetter(column), self.rows))

    def columns_in_row_order(self) -> list[int]:
        """The numeric columns, matched to the rows by label. Empty unless both have the same."""
        if not self.header or not self.textual:
            return []
        labels = self.cells(self.textual[0])
        column_of = {self.header[column]: column for column in self.numeric}
        is_matched = len(labels) == len(self.numeric) > 1 and sorted(labels) == sorted(column_of)
        return [column_of[label] for label in labels] if is_matched else []

    def values(self, columns: Sequence[int], *, gaps: bool, exact: bool = False) -> np.ndarray:
        """The (rows, columns) array. `gaps` allows missing cells; `exact` keeps integers."""
        if len(columns) == 1:
            cells = self.cells(columns[0])
        else:
            cells = list(chain.from_iterable(map(itemgetter(*columns), self.rows)))

        def place(index: int) -> str:
            row, column = divmod(index, len(columns))
            return f"Line {self.lines[row]}, column {columns[column] + 1}"

        values = to_floats(cells, place, self.separator)
        if not gaps and (missing := np.isnan(values)).any():
            raise InputError(f"{place(int(missing.argmax()))}: a number is missing.")
        if exact:
            values = keep_integers_exact(values, cells, place)
        return values.reshape(len(self.rows), len(columns))


def find_grid(table: Table, *, square: bool = False) -> Grid:
    """Find the numbers. `square` says that as many rows as columns are expected."""
    rows = table.rows
    width, numeric = _layout(rows)
    start, stop = _extent(table, width, numeric)
    if stop - start > 1 and _is_numbered_header(rows[start:stop], numeric, square):
        start += 1
    for index in range(start, stop):
        if len(rows[index]) != width:
            raise table.ragged(index, width)

    body = rows[start:stop]
    header = _header_above(table, start, body, numeric)
    notes = table.notes + table.skipped(0, start - bool(header), "title line")
    if header:
        notes.append(f"Took line {table.lines[start - 1]} as the header.")
    notes += table.skipped(stop, len(rows), "footer line")
    header = header or table.commented_header(start, width)

    textual = sorted(set(range(width)) - set(numeric))
    empty = [column for column in numeric if not any(row[column] for row in body)]
    numeric = sorted(set(numeric) - set(empty))
    if header and len(numeric) > 1 and numeric[0] == 0 and _has_row_numbers(header, body):
        textual.insert(0, numeric.pop(0))
    if not numeric:
        raise InputError(f"Line {table.lines[start]}: no numbers follow the header.")
    for columns, account in [(textual, "Took {} as row labels."), (empty, "Skipped the empty {}.")]:
        if columns:
            names = column_names(header, width)
            notes.append(account.format(listed([names[column] for column in columns])))
    lines = table.lines[start:stop]
    return Grid(body, lines, header, numeric, textual, table.separator, tuple(notes))


def is_prose(cell: str) -> bool:
    """Whether a cell reads like a title or a footnote rather than a label."""
    return cell.startswith(("(", "©")) or ": " in cell or sum(map(str.isalpha, cell.split())) > 2


def _layout(rows: list[Row]) -> tuple[int, list[int]]:
    """The usual number of cells in a row of data, and the columns that mostly hold numbers."""
    sample_size = min(200, 3 + 20_000 // len(rows[len(rows) // 2]))
    spread = rows[:: len(rows) // sample_size + 1]
    sample = list(filter(_holds_number, spread)) or list(islice(filter(_holds_number, rows), 9))
    if not sample:
        start = quoted(" ".join(rows[0][:20]))
        raise InputError(f"The file holds no plain numbers. It starts with {start}.")
    # On a tie, rows of data beat a title that happens to hold a number.
    sample.sort(key=lambda row: not all(map(is_number_like, row[1:9] or row)))
    width = Counter(map(len, sample)).most_common(1)[0][0]
    columns = zip(*(row for row in sample if len(row) == width), strict=True)
    numeric = [position for position, cells in enumerate(columns) if _mostly_numbers(cells)]
    if not numeric:
        raise InputError("No column of the file is mostly numbers.")
    return width, numeric


def _holds_number(row: Row) -> bool:
    return any(map(is_number_like, row))


def _mostly_numbers(cells: Sequence[str]) -> bool:
    present = [cell for cell in cells if not is_missing(cell)]
    return 2 * sum(map(is_number_like, present)) >= len(present)


def _extent(table: Table, width: int, numeric: list[int]) -> tuple[int, int]:
    """Where the data start and stop. A faulty row at either end stays in, to be reported."""
    rows = table.rows

    def present(row: Row) -> list[str]:
        return [row[c] for c in numeric if c < len(row) and not is_missing(row[c])]

    def is_data(row: Row) -> bool:
        cells = present(row)
        numbers = sum(bool(is_number_like(c) or _FAULTY_NUMBER.fullmatch(c)) for c in cells)
        return numbers > 0 and 2 * numbers >= len(cells)

    def is_gap(row: Row) -> bool:
        return len(row) == width and not present(row) and not is_prose(row[0])

    def is_faulty_first(index: int) -> bool:
        """A row between the header and the data that has a number, or a date, among its words."""
        above = rows[index - 1] if index else ()
        is_under_header = len(above) == width and all(above[1:]) and not is_prose(above[0])
        words = " ".join(rows[index]).split()
        has_figure = any(word.lstrip("-")[:1].isdigit() for word in words)
        is_adjacent = table.lines[index] - table.lines[index - 1] == 1
        return is_under_header and is_adjacent and has_figure and len(words) <= width + 1

    def is_faulty_last(index: int) -> bool:
        row = rows[index]
        is_adjacent = table.lines[index] - table.lines[index - 1] == 1
        is_remark = is_prose(" ".join(row) if table.separator == SPACES else row[0])
        return is_adjacent and bool(present(row)) and not is_remark

    start = next((i for i, row in enumerate(rows) if is_data(row)), 0)
    stop = next((i for i in range(len(rows), start, -1) if is_data(rows[i - 1])), len(rows))
    while start > 0 and (is_gap(rows[start - 1]) or is_faulty_first(start - 1)):
        start -= 1
    while stop < len(rows) and (is_gap(rows[stop]) or is_faulty_last(stop)):
        stop += 1
    while stop - start > 1 and SUMMARY_LABEL.fullmatch(rows[stop - 1][0]):
        stop -= 1
    return start, stop


def _is_numbered_header(rows: list[Row], numeric: list[int], square: bool) -> bool:
    """Whether a first row of numbers names the columns, as in the tables that pandas writes."""
    first, below = rows[0], rows[1:]
    labels = tuple(row[0] for row in below)
    if len(first) == len(below[0]) - 1:
        return first == labels or (first[0] == "0" and is_counter(first) and is_counter(labels))
    if len(first) > 1 and ROW_LABEL_NAME.fullmatch(first[0]):
        has_labels = 0 not in numeric or is_counter(labels)
        return first[1:] == labels or (has_labels and is_counter(first[1:]))
    if len(first) > 3 and 0 not in numeric and first[1:] == labels:
        return True
    if len(first) > 1 and first[0] in ("0", "1") and is_counter(first):
        over_decimals = first[0] == "0" and all("." in cell for row in below[:9] for cell in row)
        return over_decimals or (square and len(below) == len(first) > 2)
    return False


def _header_above(table: Table, start: int, body: list[Row], numeric: list[int]) -> Row:
    """The row above the data, if it has a name for each column. R leaves out the first name."""
    if start == 0:
        return ()
    above, width = table.rows[start - 1], len(body[0])
    if width > 1 and not any(above[1:]) and (width > 2 or len(above) == 2 or is_prose(above[0])):
        return ()
    if len(above) == width:
        return above
    if len(above) == width - 1:
        is_numbered = body[0][0] in ("0", "1") and is_counter([row[0] for row in body])
        is_like_r = table.has_quotes or (table.separator != "," and len(body) != width)
        if 0 not in numeric or (is_numbered and is_like_r):
            return ("", *above)
    if table.separator in ",;" and len(above) > 1 and not any(" " in name for name in above):
        raise table.ragged(start - 1, width)
    return ()


def _has_row_numbers(header: Row, body: list[Row]) -> bool:
    labels = tuple(row[0] for row in body)
    if ROW_LABEL_NAME.fullmatch(header[0]):
        return header[0].lower() != "index" or all(map(str.isdecimal, labels))
    return header[1:] == labels
