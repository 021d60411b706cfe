"""A series or a pattern of points, from the columns of a table that hold it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.arrays import read_npy, require_numbers
from smc_core.files.graph_formats import declared_format
from smc_core.files.grid import Grid, find_grid
from smc_core.files.market import is_market
from smc_core.files.reading import Columns, Reading, column_names, counted, find_columns, listed
from smc_core.files.source import Source, unpack
from smc_core.files.table import Table, read_table

_TIME_NAME = re.compile(r"t|n|time(stamp)?|step|date|year|quarter|month|week|day|hour|period", re.I)
_VALUE_NAME = re.compile(r"y|values?|obs(erved|ervations?)?|close", re.I)
_COORDINATE_NAMES = [("x", "y"), ("lon", "lat"), ("lng", "lat"), ("longitude", "latitude")]
_ROWS_THAT_SHOW_A_TREND = 3


@dataclass(frozen=True)
class _Sheet:
    """Numeric columns, converted only when asked for, so that a fault elsewhere is no obstacle."""

    names: list[str]
    numeric: list[int]
    column: Callable[[int], np.ndarray]
    notes: tuple[str, ...] = ()
    has_text_after_numbers: bool = False

    def steps(self, position: int) -> np.ndarray:
        try:
            return np.diff(self.column(position))
        except InputError:
            return np.array([np.nan])


def load_series(data: bytes, name: str = "", columns: Columns = None) -> Reading[np.ndarray]:
    """Read one column as a 1-D float array. A missing observation is NaN and keeps its place."""
    sheet = _read_sheet(unpack(data, name), is_series=True)
    reading = _read_columns(sheet, columns, _choose_series)
    if len(reading.chosen) != 1:
        raise InputError(f"A series is one column, not {len(reading.chosen)}.")
    series = reading.value[:, 0]
    n_missing = int(np.isnan(series).sum())
    if n_missing == len(series):
        raise InputError(f"Every value of {listed(reading.chosen)} is missing.")
    gaps = (f"Kept the place of {counted(n_missing, 'missing observation')}.",) * bool(n_missing)
    return replace(reading, value=series, notes=reading.notes + gaps)


def load_points(data: bytes, name: str = "", columns: Columns = None) -> Reading[np.ndarray]:
    """Read points on a line or in the plane, as an (n, 1) or (n, 2) float array."""
    sheet = _read_sheet(unpack(data, name), is_series=False)
    reading = _read_columns(sheet, columns, _choose_coordinates)
    if len(reading.chosen) > 2:
        raise InputError(f"Points have one or two coordinates, not {len(reading.chosen)}.")
    return reading


def _read_sheet(source: Source, *, is_series: bool) -> _Sheet:
    widest_single_row = 1 if is_series else 2
    if source.is_npy:
        array = read_npy(source.data).astype(float)
        require_numbers(array, gaps=is_series)
        is_one_row = len(array) == 1 and array.size > widest_single_row
        return _array_sheet(array.T if is_one_row else array)
    if found := "Matrix Market" if is_market(source) else declared_format(source):
        raise InputError(f"This is a {found} file, not a table of numbers.")

    table = read_table(source, "series" if is_series else "points")
    grid = find_grid(table)
    if len(grid.rows) == 1 and len(grid.numeric) > (3 if grid.header else widest_single_row):
        along = range(grid.numeric[0], grid.numeric[-1] + 1)
        sheet = _array_sheet(grid.values(along, gaps=is_series).T)
        return replace(sheet, notes=(*grid.notes, "Read the values along their one row."))
    if is_series and len(grid.rows[0]) == 1:
        _refuse_blank_lines(grid, table)
    return _Sheet(
        grid.names,
        grid.numeric,
        lambda position: grid.values([position], gaps=is_series)[:, 0],
        grid.notes,
        has_text_after_numbers=max(grid.textual, default=0) > grid.numeric[-1],
    )


def _array_sheet(array: np.ndarray) -> _Sheet:
    width = array.shape[1]
    limits.require_at_most(width, limits.MAX_OBSERVATIONS, "columns")
    return _Sheet(column_names((), width), list(range(width)), lambda position: array[:, position])


def _refuse_blank_lines(grid: Grid, table: Table) -> None:
    """In a lone column, a blank line may be an empty cell, and skipping it would shift time."""
    steps = np.diff(grid.lines)
    if len(steps) > 1 and (steps == 2).all():  # double-spaced
        return
    for row in np.flatnonzero(steps > 1):
        for line in range(grid.lines[row] + 1, grid.lines[row + 1]):
            if line not in table.comments:
                raise InputError(
                    f"Line {line} is blank. Write NA there if an observation is missing, "
                    "or else delete the line."
                )


def _read_columns(
    sheet: _Sheet, wanted: Columns, choose: Callable[[_Sheet], tuple[list[int], bool]]
) -> Reading[np.ndarray]:
    positions, guessed = (
        choose(sheet) if wanted is None else (find_columns(wanted, sheet.names), False)
    )
    if not positions:
        raise InputError("Choose a column.")
    values = np.column_stack([sheet.column(position) for position in positions])
    limits.require_at_most(len(values), limits.MAX_OBSERVATIONS, "observations")
    chosen = tuple(sheet.names[position] for position in positions)
    if len(sheet.numeric) == 1:
        return Reading(values, sheet.notes, (), chosen, guessed)
    offered = tuple(sheet.names[position] for position in sheet.numeric)
    note = f"Read {listed(chosen)}, of {len(offered):,} columns of numbers."
    return Reading(values, (*sheet.notes, note), offered, chosen, guessed)


def _choose_series(sheet: _Sheet) -> tuple[list[int], bool]:
    """The column of observations, and whether it is a guess."""
    candidates = [c for c in sheet.numeric if not _TIME_NAME.fullmatch(sheet.names[c])]
    if not candidates:
        return sheet.numeric[-1:], len(sheet.names) > 1
    named = [c for c in candidates if _VALUE_NAME.fullmatch(sheet.names[c])]
    if len(named) == 1:
        return named, False
    if candidates[0] == 0 and len(sheet.names) > 1 and _is_clock(sheet.steps(0)):
        if len(candidates) == 1:
            return candidates, sheet.has_text_after_numbers
        candidates = candidates[1:]
    return candidates[:1], len(candidates) > 1


def _is_clock(steps: np.ndarray) -> bool:
    return bool((steps > 0).all() if len(steps) >= _ROWS_THAT_SHOW_A_TREND else (steps == 1).all())


def _choose_coordinates(sheet: _Sheet) -> tuple[list[int], bool]:
    """The columns of coordinates, and whether they are a guess."""
    position = {sheet.names[column].lower(): column for column in sheet.numeric}
    for across, up in _COORDINATE_NAMES:
        if across in position and up in position:
            return [position[across], position[up]], False
    first, *others = sheet.numeric
    if others and ((steps := sheet.steps(first)) == 1).all():
        if len(others) > 1:
            return others[:2], len(others) > 2
        if len(steps) > _ROWS_THAT_SHOW_A_TREND:
            return others, True
    return sheet.numeric[:2], len(sheet.numeric) > 2
