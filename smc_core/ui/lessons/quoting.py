"""How a lesson speaks of a run's numbers, in its text and in its claims. Nothing is evaluated.

`{{sis: ESS}}` quotes the stat "ESS" from the last frame of the run named "sis". A claim compares
two or more sides with <, > or =. A side is a number, or a quote with an optional factor before it
and an optional offset after it: `2 * {{sis: ESS}} + 1 < {{smc: ESS}} < 200`.
"""

import math
import operator
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import pairwise

from smc_core.errors import InputError

Outcomes = Mapping[str, Mapping[str, str]]  # each run's stats, by its name

_NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_QUOTE = re.compile(r"\{\{\s*(?:(?P<run>\w+):)?(?P<stat>[^{}]+)\}\}")
_SIDE = re.compile(
    rf"(?:(?P<factor>-?{_NUMBER})\s*\*\s*)?{_QUOTE.pattern}\s*(?P<offset>[-+]\s*{_NUMBER})?"
)
_SIGNS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}


@dataclass(frozen=True)
class Quote:
    run: str  # empty in a lesson of one run
    stat: str

    def text(self, outcomes: Outcomes) -> str:
        """A label's ending after a comma, as in "Block filter, N = 667", may be left off."""
        stats = outcomes[self.run]
        alike = [label for label in stats if label.startswith(f"{self.stat},")]
        label = alike[0] if len(alike) == 1 and self.stat not in stats else self.stat
        if label not in stats:
            shown = ", ".join(f"“{label}”" for label in stats) or "none"
            raise InputError(f"The lesson quotes “{self.stat}”, but the run's numbers are {shown}.")
        return stats[label]

    def number(self, outcomes: Outcomes) -> float:
        """The first number in the stat as it is shown, so 40 for "40%". NaN if there is none."""
        text = self.text(outcomes).replace(",", "").replace("−", "-").replace("∞", "inf")
        found = re.search(rf"(10\^)?(-?(?:{_NUMBER}|inf\b))", text)
        if not found:
            return math.nan
        return 10 ** min(float(found[2]), 300) if found[1] else float(found[2])


def _quote(match: re.Match[str]) -> Quote:
    return Quote(match["run"] or "", match["stat"].strip())


def quotes(text: str) -> list[Quote]:
    return [_quote(match) for match in _QUOTE.finditer(text)]


def filled(text: str, outcomes: Outcomes, dress: Callable[[str], str] = str) -> str:
    return _QUOTE.sub(lambda match: dress(_quote(match).text(outcomes)), text)


class Claim:
    def __init__(self, text: str) -> None:
        self.text = text
        parts = re.split(r"([<>=])(?![^{}]*\}\})", text)  # a sign inside a quote is part of a label
        self._signs = [_SIGNS[sign] for sign in parts[1::2]]
        self._sides = [self._side(part.strip()) for part in parts[::2]]
        if not self._signs or not quotes(text):
            raise InputError(f"The claim “{text}” must compare a run's number, with <, > or =.")

    def _side(self, text: str) -> tuple[float, Quote | None, float]:
        if re.fullmatch(f"-?{_NUMBER}", text):
            return 0, None, float(text)
        if match := _SIDE.fullmatch(text):
            offset = "".join((match["offset"] or "0").split())
            return float(match["factor"] or 1), _quote(match), float(offset)
        raise InputError(
            f"In the claim “{self.text}”, “{text}” should be like 3, {{{{ESS}}}} or "
            "2 * {{ESS}} + 1."
        )

    def holds(self, outcomes: Outcomes) -> bool:
        values = [
            (factor * quote.number(outcomes) if quote else 0) + offset
            for factor, quote, offset in self._sides
        ]
        return all(sign(*pair) for sign, pair in zip(self._signs, pairwise(values), strict=True))
