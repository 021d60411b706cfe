"""What a reader hands back, and the wording that its notes and errors share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from smc_core.errors import InputError

Value = TypeVar("Value")

# One column or several, each by its name or by its position counted from 0.
Columns = str | int | Sequence[str | int] | None


@dataclass(frozen=True)
class Reading(Generic[Value]):
    """A value read from a file, with an account of how it was read.

    Attributes:
        value: The graph or array.
        notes: Plain sentences on what was skipped or changed. They quote the file, so they
            must be shown as text and not as Markdown.
        columns: The columns on offer. Empty when there is no choice.
        chosen: The columns that were read.
        guessed: Whether other columns would have done as well as the chosen ones.
    """

    value: Value
    notes: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    chosen: tuple[str, ...] = ()
    guessed: bool = False


def column_names(header: Sequence[str], width: int) -> list[str]:
    """Give every column a name of its own, also where the header has none or repeats one."""
    names: dict[str, None] = {}
    for position in range(width):
        name = " ".join(header[position].split()) if position < len(header) else ""
        name = name or f"column {position + 1}"
        while name in names:
            name += f" ({position + 1})"
        names[name] = None
    return list(names)


def find_columns(wanted: str | int | Sequence[str | int], names: Sequence[str]) -> list[int]:
    """The positions of the `wanted` columns."""
    positions = []
    for column in (
        wanted if isinstance(wanted, Sequence) and not isinstance(wanted, str) else [wanted]
    ):
        if column in names:
            positions.append(names.index(column))
        elif column in range(len(names)):
            positions.append(int(column))
        else:
            raise InputError(f"There is no column {quoted(column)}. The file has {listed(names)}.")
    return positions


def quoted(text: object) -> str:
    """Text from a file, cut short enough for a message."""
    words = " ".join(str(text)[:200].split())
    return f"“{words[:40]}…”" if len(words) > 40 else f"“{words}”"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(map(quoted, names[:8]))
    return f"{shown} and {len(names) - 8:,} more" if len(names) > 8 else shown


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}" + ("" if amount == 1 else "s")
