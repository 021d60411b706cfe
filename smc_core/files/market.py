"""Matrix Market files, checked for what SciPy's fast parser would pass over."""

import io
import re
from typing import Any

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.reading import Reading, quoted
from smc_core.files.source import Source, parsing

_BANNER = re.compile(r"\s*%+ ?MatrixMarket[ \t]+(.*)", re.IGNORECASE)
_SIZE_LINE = re.compile(r"^[ \t]*[^%\s].*", re.MULTILINE)
_PATTERN_START = re.compile(r"\s*\d+ +\d+ +\d+ *\n( *\d+ +\d+ *\n){5}")
_INTEGER = r"-?\d+"
_REAL = r"-?(?:\d++\.?\d*+|\.\d+)(?:[eE][-+]?\d+)?"


def is_market(source: Source) -> bool:
    text = source.text
    return bool(
        _BANNER.match(text) or _PATTERN_START.match(text) or (text and source.suffix == ".mtx")
    )


def read_market(text: str, most_rows: int, what: str) -> Reading[Any]:
    """The matrix, as a SciPy COO array. It may have at most `most_rows` `what` on a side."""
    from scipy.io import mmread
    from scipy.sparse import coo_array

    size_line = _SIZE_LINE.search(text)
    if not size_line or not re.fullmatch(r"(\s*\d{1,30}\b){2,3}\s*", size_line[0]):
        raise InputError("A Matrix Market file needs a line with its numbers of rows and columns.")
    n_rows, n_columns, *n_entries = map(int, size_line[0].split())
    limits.require_at_most(max(n_rows, n_columns), most_rows, what)
    limits.require_at_most(
        sum(n_entries) if n_entries else n_rows * n_columns, limits.MAX_CELLS, "entries"
    )
    if not n_rows or not n_columns:
        raise InputError("The matrix has no rows or no columns.")
    body = text[size_line.end() :]

    banner = _BANNER.match(text)
    kind = banner[1].lower().split() if banner else _kind_without_banner(body)
    if len(kind) != 4 or kind[2] not in ("real", "double", "integer", "pattern"):
        raise InputError(
            f"Line 1: {quoted(' '.join(kind))} is not a real, integer or pattern matrix."
        )
    if kind[3] != "general" and n_rows != n_columns:
        raise InputError(f"A {n_rows} × {n_columns} matrix cannot be {quoted(kind[3])}.")
    size_line_number = text.count("\n", 0, size_line.end()) + 1
    body = _checked_entries(body, size_line_number, kind)

    # Comments give way to bare marks, so that the parser's messages count lines as the file does.
    lines = ["%%MatrixMarket " + " ".join(kind), *"%" * (size_line_number - 2), size_line[0]]
    with parsing("Matrix Market"):
        matrix = coo_array(mmread(io.BytesIO(("\n".join(lines) + body + "\n").encode())))
    if not np.isfinite(matrix.data).all():
        raise InputError("The matrix has an entry too large for a floating-point number.")
    if banner:
        return Reading(matrix)
    if not ((matrix.row < matrix.col).any() and (matrix.row > matrix.col).any()):
        raise InputError(
            "Line 1: the %%MatrixMarket banner is missing, "
            "and only it can say whether this triangle is half of a symmetric matrix."
        )
    return Reading(matrix, ("The %%MatrixMarket banner is missing. Read the entries as listed.",))


def _kind_without_banner(body: str) -> list[str]:
    first_entry = body.lstrip().partition("\n")[0].split()
    return ["matrix", "coordinate", "pattern" if len(first_entry) == 2 else "real", "general"]


def _checked_entries(body: str, first_line: int, kind: list[str]) -> str:
    """Refuse a line that is not one entry: SciPy would read 1,5 as 1 and say nothing."""
    _, layout, field, _ = kind
    if "%" in body or "+" in body:
        body = re.sub(r"%.*|(?<![eE])\+", "", body)
    parts = [r"\d+", r"\d+"] if layout == "coordinate" else []
    if field != "pattern":
        parts.append(_INTEGER if field == "integer" else _REAL)
    entry = r"[ \t]+".join(parts)
    if faulty := re.search(rf"\n(?![ \t]*+(?:{entry}[ \t]*)?$)(.*)", body, re.MULTILINE | re.ASCII):
        line = first_line + body.count("\n", 0, faulty.end())
        raise InputError(f"Line {line}: {quoted(faulty[1])} is not an entry of a {field} matrix.")
    return body
