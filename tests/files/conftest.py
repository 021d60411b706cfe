import io

import openpyxl
import pytest


@pytest.fixture
def workbook():
    """Build the bytes of an .xlsx file, from the rows of each sheet."""

    def build(*sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for rows in sheets:
            sheet = book.create_sheet()
            for row in rows:
                sheet.append(row)
        stream = io.BytesIO()
        book.save(stream)
        return stream.getvalue()

    return build
