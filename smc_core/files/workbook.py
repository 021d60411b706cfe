"""The cells of an .xlsx workbook."""

import io
import warnings
import zipfile
from contextlib import closing
from typing import Any

from smc_core import limits
from smc_core.errors import InputError
from smc_core.files.numbers import is_number_like
from smc_core.files.reading import quoted
from smc_core.files.source import parsing, require_size


def first_sheet(data: bytes, most_rows: int) -> tuple[dict[int, tuple[str, ...]], list[str]]:
    """The filled rows, by number, of the first visible sheet that is more than a cover page."""
    with parsing(".xlsx"), warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="openpyxl")  # about styles, which do not matter
        _check_archive(data, most_rows)

        from openpyxl import load_workbook  # refuses XML entities, as defusedxml is installed

        with closing(load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as workbook:
            sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                rows = _filled_rows(sheet, most_rows)
                if len(sheets) == 1:
                    return rows, []
                if any(sum(map(bool, row)) > 1 or is_number_like(row[-1]) for row in rows.values()):
                    return rows, [f"Read the sheet {quoted(sheet.title)}, one of {len(sheets)}."]
    return {}, []


def _check_archive(data: bytes, most_rows: int) -> None:
    """Refuse an oversized workbook at once, since parsing it would take seconds."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        unpacked_size = sum(member.file_size for member in archive.infolist())
        require_size(unpacked_size, limits.MAX_UNPACKED_BYTES, "Unpacked, the workbook")
        if "[Content_Types].xml" not in archive.namelist():
            raise InputError("This is a zip archive but not .xlsx. Unzip it, or save as .xlsx.")
        for member in archive.infolist():
            with archive.open(member) as stream:  # The read is bounded, as the size may be a lie.
                if (n_rows := stream.read(member.file_size).count(b"</row>")) > most_rows:
                    raise InputError(f"A sheet of {n_rows:,} rows is past the limit on rows.")


def _filled_rows(sheet: Any, most_rows: int) -> dict[int, tuple[str, ...]]:
    sheet.reset_dimensions()  # The declared size may be wrong, or huge.
    rows = {}
    width = n_cells = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        n_cells += len(values) or 1
        row = tuple("" if value is None else str(value).strip() for value in values)
        if any(row):
            rows[number] = row
            width = max(width, len(row))
        if len(rows) > most_rows or max(n_cells, width * len(rows)) > limits.MAX_CELLS:
            raise InputError(f"At row {number:,}, the sheet is past the limit on rows or cells.")
    return {number: row + ("",) * (width - len(row)) for number, row in rows.items()}
