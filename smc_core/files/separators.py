"""Which character separates the cells of a text table."""

import re
from typing import Literal

from smc_core.errors import InputError
from smc_core.files.numbers import has_decimal_comma_form, is_counter, is_number_like
from smc_core.files.reading import quoted

Content = Literal["labels", "matrix", "series", "points"]

SPACES = " "
_SEPARATORS = "\t;,|"
_ANY_SEPARATOR = re.compile(r"[\s;,|]+")
_QUOTED = re.compile(r'"[^"]*"')
_ROWS_THAT_SHOW_AN_INDEX = 5


def choose_separator(lines: list[str], content: Content) -> str:
    """The first of tab, semicolon, comma and bar that most data lines hold, or else `SPACES`."""
    filled = [line for line in lines if line]
    sample = filled[:20] + filled[20 :: len(filled) // 200 + 1]
    sample = [_QUOTED.sub(_stand_in, _shortened(line)).strip(" ") for line in sample]
    if content == "labels":
        data = [line for line in sample if _ANY_SEPARATOR.search(line.strip())]
    else:
        data = [line for line in sample if _holds_number(line)]

    for separator in _SEPARATORS:
        holding = [line for line in data if separator in line]
        if separator == "\t" and all(_is_only_padded(line) for line in holding):
            continue
        if not holding or 2 * len(holding) < len(data):
            continue
        above = [line for line in sample[: sample.index(holding[0])] if line not in data]
        if separator == "," and _commas_are_in_numbers(data, above, content):
            continue
        return separator
    return SPACES


def _shortened(line: str) -> str:
    return line if len(line) < 500 else line[:500].rstrip("0123456789.,+-eE") or line[:500]


def _stand_in(quoted_cell: re.Match[str]) -> str:
    """Separators inside quotes do not count."""
    return "0.0" if is_number_like(quoted_cell[0][1:-1]) else "text"


def _holds_number(line: str) -> bool:
    return any(map(is_number_like, _ANY_SEPARATOR.split(line)))


def _is_only_padded(line: str) -> bool:
    """Whether the line has tabs only at its ends, and something else between its cells."""
    return "\t" not in line.strip() and _ANY_SEPARATOR.search(line.strip()) is not None


def _commas_are_in_numbers(data: list[str], above: list[str], content: Content) -> bool:
    """Tell 1,5 the number from 1,5 the pair of cells."""
    rows = [line.split() for line in data if "," in line]
    if content == "labels":
        # Only a weight, which follows two labels, can have a decimal comma.
        return all(
            position > 1 and has_decimal_comma_form(word)
            for row in rows
            for position, word in enumerate(row)
            if "," in word
        )
    rows = [row for row in rows if any(map(has_decimal_comma_form, row))]
    words = [word for row in rows for word in row if "," in word]
    if 2 * len(rows) < sum("," in line for line in data):
        return False
    if not all(map(has_decimal_comma_form, words)) or any(
        re.search(r"\S,\S", a) for a in above[-1:]
    ):
        return False
    if all(len(row) > 1 for row in rows):
        if not above and all(any(map(str.isalpha, row)) for row in rows):  # May 2020,5
            raise _ambiguous(words[0])
        return True
    if content == "matrix" or any(word.count(",") > 1 and "." not in word for word in words):
        return False
    return _lone_commas_are_in_numbers(words, data, above, content)


def _lone_commas_are_in_numbers(
    words: list[str], data: list[str], above: list[str], content: Content
) -> bool:
    """Decide for a file whose lines are like 1,5: one column or two."""
    some_line_has_no_comma = any("," not in line and is_number_like(line) for line in data)
    if some_line_has_no_comma or any(re.search(r",0\d|^-0,", word) for word in words):
        return True
    if any("." in word for word in words):
        return False
    before_comma = [word.partition(",")[0] for word in words[: 2 * _ROWS_THAT_SHOW_AN_INDEX]]
    if len(words) > 2 and set(before_comma) == {"0"}:
        return True
    counts_up = len(words) > 1 and is_counter(before_comma)
    if counts_up and len(words) >= _ROWS_THAT_SHOW_AN_INDEX:
        return False
    if above and (content == "series" or len(above[-1].split()) == 1):
        return "," not in above[-1]
    if counts_up and content == "series":
        raise _ambiguous(words[0])
    return content == "series"


def _ambiguous(word: str) -> InputError:
    return InputError(
        f"{quoted(word)} may be one number or two. Put a header on line 1: "
        "“time,value” if the comma separates cells, or “value” if it is a decimal mark."
    )
