"""Cells to numbers, in the spellings that people and spreadsheets use."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from smc_core.errors import InputError
from smc_core.files.reading import quoted

_MISSING = frozenset(
    [
        "",
        "na",
        "n/a",
        "n.a.",
        "#n/a",
        "<na>",
        "nan",
        "null",
        "none",
        "missing",
        ".",
        "?",
        "-",
        "–",
        "—",
        "--",
        "..",
    ]
)
_TRUTH_VALUES = {"true": "1", "false": "0"}
_PLAIN_SPELLING = str.maketrans("−–dD’\xa0\u202f\u2009", "--ee'   ")

# Wider than what `to_floats` takes, so that "5%" is refused and not passed over as a label.
_NUMBER_LIKE = re.compile(
    r"(?!\d\d?\.\d\d?\.\d\d(\d\d)?$)"  # a date
    r"[-+−–(<>$€£ ]{0,3}[.,]?\d[\d.,'’\s]*([ed][-+−]?\d+)?[%$€£)*]?|[-+]?inf(inity)?|true|false",
    re.IGNORECASE,
)
_NOTATIONS = {
    mark: re.compile(
        rf"[-+]?([1-9]\d{{0,2}}([{grouping}' ]\d{{3}})+|\d*)([{mark}]\d*)?([eE][-+]?\d+)?"
    )
    for mark, grouping in [(".", ","), (",", ".")]
}


_DECIMAL_COMMA = re.compile(r"-?(0,\d+|\d+,(\d\d?|\d{4,}))")  # cannot be thousands
_GROUPED_BY_POINT = re.compile(r"-?[1-9]\d{0,2}\.\d{3}")
_AMBIGUOUS = (
    "may have a decimal mark or a thousands separator. "
    "Save the numbers without thousands separators, or with a fourth decimal"
)


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def is_number_like(cell: str) -> bool:
    return _NUMBER_LIKE.fullmatch(cell) is not None


def has_decimal_comma_form(cell: str) -> bool:
    """Whether `cell` could be one number that holds a comma, such as 1,5 or 1,234.5."""
    cell = cell.translate(_PLAIN_SPELLING)
    return cell[-1:].isdigit() and any(form.fullmatch(cell) for form in _NOTATIONS.values())


def is_counter(cells: Sequence[str]) -> bool:
    """Whether the cells are whole numbers that go up by one, like row numbers or years."""
    return all(cell.isdecimal() and len(cell) < 19 for cell in cells) and all(
        int(after) - int(before) == 1 for before, after in pairwise(cells)
    )


def to_floats(cells: list[str], place: Callable[[int], str], separator: str) -> np.ndarray:
    """Convert cells that share one notation. A missing cell becomes NaN.

    `place(i)` says where cell i is, for messages. `separator` is the one between the cells.
    """
    if separator == ";":
        _refuse_points_that_may_group(cells, place)
    has_decimal_commas = any(map(_DECIMAL_COMMA.fullmatch, cells[:100])) and "." not in "".join(
        cells
    )
    try:
        plain = [cell.replace(",", ".") for cell in cells] if has_decimal_commas else cells
        values = np.array(plain, dtype=float)
    except ValueError:
        values = _respelled(cells, place, separator)
    for index in np.flatnonzero(np.isinf(values))[:1]:
        raise InputError(f"{place(index)}: {quoted(cells[index])} is not a finite number.")
    return values


def _refuse_points_that_may_group(cells: list[str], place: Callable[[int], str]) -> None:
    """Semicolons come from countries where 5.000 is five thousand."""
    marked = [cell for cell in cells if "." in cell or "," in cell]
    if 0 < len(marked) < len(cells) and all(map(_GROUPED_BY_POINT.fullmatch, marked)):
        raise InputError(f"{place(cells.index(marked[0]))}: {quoted(marked[0])} {_AMBIGUOUS}.")


def _respelled(cells: list[str], place: Callable[[int], str], separator: str) -> np.ndarray:
    def refuse(cell: str, cause: str) -> InputError:
        return InputError(f"{place(cells.index(cell))}: {quoted(cell)} {cause}.")

    spelling = {
        cell: _TRUTH_VALUES.get(cell.lower()) or cell.translate(_PLAIN_SPELLING)
        for cell in dict.fromkeys(cells)
        if not is_missing(cell)
    }
    marks = set(_NOTATIONS)
    for cell, plain in spelling.items():
        fitting = {mark for mark in marks if _NOTATIONS[mark].fullmatch(plain)}
        if not fitting and has_decimal_comma_form(plain):
            raise refuse(cell, "has a different decimal mark from the numbers before it")
        if not fitting or not any(map(str.isdecimal, re.split("[eE]", plain)[0])):
            raise refuse(cell, "is not a plain number")
        marks = fitting

    with_comma = next((cell for cell in spelling if "," in cell), None)
    if len(marks) == 2 and with_comma:
        if any(re.fullmatch(r"-?\d{3}", plain) for plain in spelling.values()):
            marks = {"."}  # Beside 963, 1,120 is a thousand and more.
        elif separator == ";":
            marks = {","}
        else:
            raise refuse(with_comma, _AMBIGUOUS)
    to_python = str.maketrans(",", ".", ".' ") if marks == {","} else str.maketrans("", "", ",' ")
    value = {cell: float(plain.translate(to_python)) for cell, plain in spelling.items()}
    return np.array([value.get(cell, np.nan) for cell in cells])


def keep_integers_exact(
    values: np.ndarray, cells: list[str], place: Callable[[int], str]
) -> np.ndarray:
    """Return int64 if all `values` are whole, going back to `cells` for what a float rounds."""
    large = np.flatnonzero(np.abs(values) >= 2**53).tolist()
    typed_whole = [i for i in large if re.fullmatch(r"[-+]?[\d,' ]{1,400}", cells[i])]
    exact = {i: int(re.sub("[,' ]", "", cells[i])) for i in typed_whole}
    fits_int64 = len(exact) == len(large) and all(-(2**63) <= n < 2**63 for n in exact.values())
    if fits_int64 and is_whole(values):
        integers = np.where(np.abs(values) < 2**53, values, 0).astype(np.int64)
        integers[typed_whole] = list(exact.values())
        return integers
    for index, integer in exact.items():
        if integer != float(values[index]):
            raise InputError(
                f"{place(index)}: {quoted(cells[index])} has too many digits to be kept exactly. "
                f"Write it as {values[index]:.6e} to accept rounding."
            )
    return values


def is_whole(values: np.ndarray) -> bool:
    return bool((values == np.rint(values)).all())
