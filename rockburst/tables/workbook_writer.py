"""Writing an Excel workbook. A user's text stays text, and is never a formula or a link."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO

from rockburst.errors import UserError

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

XLSX_ROWS = 1_048_575
XLSX_TEXT = 32_767


@contextmanager
def workbook(file: BinaryIO) -> Iterator[Workbook]:
    """Open a workbook to write. Fill each sheet from the top: only one row is held in memory."""
    import xlsxwriter

    # The archive is made in memory: one left half written would complain as Python exits.
    content = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": scratch})
        yield book
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    file.write(content.getbuffer())


def write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Any = None) -> None:
    """Write a number or a text. NaN and "" leave the cell empty."""
    if not isinstance(value, str):
        if value == value:
            sheet.write_number(row, column, value, style)
    elif len(value) > XLSX_TEXT:
        raise UserError(f"A cell of a workbook holds {XLSX_TEXT:,} characters. Write .csv instead.")
    elif value.startswith("<r>") and value.endswith("</r>"):
        # XlsxWriter would take this for its own XML, unless it comes in pieces.
        styles = [style] if style else []
        sheet.write_rich_string(row, column, "<", "r", value[2:], *styles)
    elif value:
        sheet.write_string(row, column, value, style)
