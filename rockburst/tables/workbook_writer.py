"""Writing an Excel workbook. A user's text stays text, and is never a formula or a link."""

import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from math import ceil
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, BinaryIO

from rich.cells import cell_len

from rockburst.errors import UserError

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

XLSX_ROWS = 1_048_575
XLSX_TEXT = 32_767
WRAP = {"text_wrap": True, "valign": "top", "align": "left"}
HEADER = WRAP | {"bold": True, "font_color": "#ffffff", "bg_color": "#1d2630"}
PAGE_WIDTH = 280
"""This many characters can still be read when they are printed across one page."""
LINE_HEIGHT, MAX_ROW_HEIGHT = 15, 409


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


@dataclass
class SheetWriter:
    """Writes a sheet from the top down, and sets it up to be printed on A4."""

    book: Any
    name: str
    widths: Sequence[int]
    row: int = 0
    sheet: Any = field(init=False)

    def __post_init__(self) -> None:
        self.sheet = self.book.add_worksheet(self.name)
        self.sheet.set_paper(9)  # A4
        self.sheet.set_landscape()
        self.sheet.fit_to_pages(ceil(sum(self.widths) / PAGE_WIDTH), 0)
        for column, width in enumerate(self.widths):
            self.sheet.set_column(column, column, width)

    def cells(self, values: Iterable[Any], styles: Iterable[Any]) -> None:
        """Write the next row, each value in its own style."""
        for column, (value, style) in enumerate(zip(values, styles, strict=False)):
            _write_cell(self.sheet, self.row, column, value, style)
        self.row += 1

    def wrapped(self, values: Sequence[Any], styles: Iterable[Any]) -> None:
        """Write the next row, and make it tall enough for its longest text."""
        self._make_room(values, self.widths)
        self.cells(values, styles)

    def header(self, names: Sequence[str], rows: int = 0) -> None:
        """Write a row of headings, with a filter over the next `rows` rows if there are any."""
        if rows:
            self.sheet.autofilter(self.row, 0, self.row + rows, len(names) - 1)
            self.sheet.freeze_panes(self.row + 1, 0)
            self.sheet.repeat_rows(self.row)
        self.wrapped(names, [self.book.add_format(HEADER)] * len(names))

    def paragraphs(self, title: str, texts: Sequence[str], size: int = 12) -> None:
        """Write a title, and texts that run across all the columns."""
        if self.row:
            self.row += 1
        self.cells([title], [self.book.add_format({"bold": True, "font_size": size})])
        self.texts(texts, WRAP)

    def texts(self, texts: Sequence[str], properties: dict[str, Any]) -> None:
        """Write texts that run across all the columns, in a format with these properties."""
        style = self.book.add_format(properties)
        for text in texts:
            self._make_room([text], [sum(self.widths)])
            self.sheet.merge_range(self.row, 0, self.row, len(self.widths) - 1, "", style)
            self.cells([text], [style])

    def _make_room(self, values: Sequence[Any], widths: Sequence[int]) -> None:
        """Set the next row's height, which not every spreadsheet fits to wrapped text itself."""
        lines = (
            sum(ceil(cell_len(line) / width) for line in value.splitlines())
            for value, width in zip(values, widths, strict=False)
            if isinstance(value, str)
        )
        self.sheet.set_row(self.row, min(LINE_HEIGHT * max([1, *lines]) + 2, MAX_ROW_HEIGHT))


def _write_cell(sheet: Worksheet, row: int, column: int, value: Any, style: Any) -> None:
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
