"""Text or a worksheet as rows of cells, each row with its line number."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.numbers import is_number_like
from smc_core.files.reading import counted, quoted
from smc_core.files.separators import SPACES, Content, choose_separator
from smc_core.files.source import Source
from smc_core.files.workbook import first_sheet

Row = tuple[str, ...]

# Headers, labels and titles come on top of the limits on data.
_SPARE_LINES = 1_000
_MOST_CELLS = limits.MAX_CELLS + 2 * limits.MAX_OBSERVATIONS

_COMMENT = re.compile(r"(?!#N/A|#[A-Z/0]+[!?])[#%]+|//|sep=.$")  # #N/A and #REF! are cells
_UNIT = re.compile(r"|-|\([^\d].*\)|\[.*\]")
_R_INDEX = re.compile(r"\[(\d+),\]|\[,(\d+)\]")  # how R prints row and column numbers
_RULE = re.compile(r"[-=_+|: ]*[-=_]{3}[-=_+|: ]*")
_COMMENT_MARKS = ("#", "%", "//", "sep=", "---", "===", "___")


@dataclass
class Table:
    """The rows that are not blank or comments. Cells have no space around them."""

    rows: list[Row]
    lines: list[int]
    separator: str = "\t"
    has_quotes: bool = False
    comments: dict[int, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def commented_header(self, first_row: int, width: int) -> Row:
        """The names in a comment right above `first_row`, if it has one for each column."""
        comment = self.comments.get(self.lines[first_row] - 1, "")
        names = next((row for _, row in _split([comment], self.separator)), ())
        return names if len(names) == width else ()

    def skipped(self, start: int, stop: int, what: str) -> list[str]:
        """A note on the rows from `start` up to `stop`, if there are any."""
        if start >= stop:
            return []
        text = quoted(" ".join(self.rows[start][:20]))
        return [f"Skipped {counted(stop - start, what)}, from line {self.lines[start]}: {text}."]

    def ragged(self, row: int, width: int) -> InputError:
        return InputError(
            f"Line {self.lines[row]} has {counted(len(self.rows[row]), 'cell')}, "
            f"where the rest of the table has {width:,}."
        )


def read_table(source: Source, content: Content) -> Table:
    most_rows = limits.MAX_EDGES if content == "labels" else limits.MAX_OBSERVATIONS
    if source.is_workbook:
        rows, notes = first_sheet(source.data, most_rows + _SPARE_LINES)
        table = Table(list(rows.values()), list(rows), notes=notes)
    else:
        table = _from_text(source.text, content, most_rows)
    if not table.rows:
        raise InputError("The file holds no data.")
    limits.require_at_most(max(map(len, table.rows)), limits.MAX_OBSERVATIONS, "columns")
    _drop_empty_margins(table)
    _drop_units(table)
    return table


def _from_text(text: str, content: Content, most_rows: int) -> Table:
    text = _without_brackets(_R_INDEX.sub(r"V\1\2", text) if "[,1]" in text else text)
    if text.count("\n") > 2 * most_rows + _SPARE_LINES:  # twice, as a file may be double-spaced
        limits.require_at_most(text.count("\n"), most_rows, "lines")
    if " # " in text or "{" in text:
        text = "\n".join(map(_without_remark, text.split("\n")))
    if content == "labels" and ") (" in text[:200]:  # networkx names a lattice's nodes (0, 1)
        text = re.sub(r"\([\d, ]+\)", r'"\g<0>"', text)
    lines = text.split("\n")
    if (n_filled := len(lines) - lines.count("")) > most_rows + _SPARE_LINES:
        limits.require_at_most(n_filled, most_rows, "lines")

    comments = _take_comments(lines) if any(mark in text for mark in _COMMENT_MARKS) else {}
    separator = choose_separator(lines, content)
    if separator == SPACES and content != "labels" and not text.isascii():
        # A no-break space groups digits, so it must not split them.
        lines = [re.sub(r"(?<=\d)[\xa0\u202f\u2009](?=\d{3}\b)", "", line) for line in lines]

    table = Table([], [], separator, '"' in text, comments)
    if separator != SPACES and text.count(separator) > _MOST_CELLS:
        limits.require_at_most(text.count(separator) + n_filled, limits.MAX_CELLS, "cells")
    n_cells = 0
    for line_number, row in _split(lines, separator):
        table.rows.append(row)
        table.lines.append(line_number)
        if (n_cells := n_cells + len(row)) > _MOST_CELLS:
            raise InputError(f"The table is past the limit of {limits.MAX_CELLS:,} cells.")
    if comments:
        table.notes.append(f"Skipped {counted(len(comments), 'comment line')}.")
    return table


def _without_brackets(text: str) -> str:
    """Turn [[1, 2], [3, 4]], [(1, 2), (3, 4)] and [1 2; 3 4] into lines."""
    if not re.match(r"\s*\[\s*[-+.\d\[(]", text) or not text.rstrip().endswith("]"):
        return text
    inner = " ".join(text.split()) if re.match(r"\s*\[\s*[\[(]", text) else text
    return re.sub(r"[\])][ ,]*[\[(]|;\s*", "\n", inner.strip("[](), \n")).replace("'", '"')


def _without_remark(line: str) -> str:
    """Cut off a closing comment, or the {attributes} that networkx writes after an edge."""
    if '"' in line or line.startswith("#"):
        return line
    line = line.partition(" # ")[0]
    return line.partition(" {")[0] if line.endswith("}") else line


def _take_comments(lines: list[str]) -> dict[int, str]:
    """Blank out comments and ruled lines, and return the comments by line number."""
    comments = {}
    for index, line in enumerate(lines):
        line = line.lstrip(" ")
        if mark := _COMMENT.match(line):
            comments[index + 1] = line[mark.end() :]
        if mark or _RULE.fullmatch(line[:200]):
            lines[index] = ""
    return comments


def _split(lines: list[str], separator: str) -> Iterator[tuple[int, Row]]:
    """The line number and cells of each row that holds something."""
    numbered = enumerate(lines, 1)
    for number, line in numbered:
        if '"' in line:
            row = _split_quoted(line, number, numbered, separator)
        elif separator == SPACES:
            row = tuple(line.split(None, limits.MAX_OBSERVATIONS))
        else:
            row = tuple(line.split(separator, limits.MAX_OBSERVATIONS))
            if " " in line or not line.isprintable():
                row = tuple(map(str.strip, row))
        if any(row):
            yield number, row
        elif line == '""':  # how a table of one column writes an empty cell
            yield number, ("",)


def _split_quoted(line: str, number: int, rest: Iterator[tuple[int, str]], separator: str) -> Row:
    def record() -> Iterator[str]:
        """The line, and as many more as the parser asks for to close a quote."""
        yield (line.replace("\t", " ").strip() if separator == SPACES else line) + "\n"
        yield from (continued + "\n" for _, continued in rest)
        raise csv.Error

    try:
        cells = next(csv.reader(record(), delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError(f"Line {number} opens a quotation mark that is not closed.") from None
    return tuple(map(str.strip, cells))


def _drop_units(table: Table) -> None:
    """Remove a row like "-, (m)" from under a header, where it would pass for missing values."""
    for index, (above, row) in enumerate(pairwise(table.rows[:20]), 1):
        if any(map(is_number_like, above)):
            return
        if len(row) == len(above) > 1 and all(map(_UNIT.fullmatch, row)):
            table.notes += table.skipped(index, index + 1, "line of units")
            del table.rows[index], table.lines[index]
            return


def _drop_empty_margins(table: Table) -> None:
    """Remove the empty columns that a spreadsheet leaves on either side of a table."""
    width = max(map(len, table.rows))

    def is_filled(column: int) -> bool:
        return any(column < len(row) and row[column] for row in table.rows)

    if is_filled(0) and is_filled(width - 1):
        return
    filled = {column for row in table.rows for column, cell in enumerate(row) if cell} or {0}
    start, stop = min(filled), max(filled) + 1
    table.rows = [row[start:stop] or ("",) for row in table.rows]
