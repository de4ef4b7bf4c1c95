"""Read the sheets of a workbook. Calamine gives the values, once an outline has shown the size."""

import struct
import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from rockburst.errors import UserError
from rockburst.tables.formats.archive import Archive
from rockburst.tables.formats.cells import HEAD_ROWS, TABLE_SCORE, Score, Sheet, grid_of, trimmed
from rockburst.tables.formats.ods import ods_outlines
from rockburst.tables.formats.outline import Outline, is_wasteful
from rockburst.tables.formats.sheet_cells import rows_as_text
from rockburst.tables.formats.xlsb import XlsbOutlines
from rockburst.tables.formats.xlsx import XlsxOutlines
from rockburst.tables.limits import Limits, TooLarge
from rockburst.task.language import _
from rockburst.task.questions import Question

_ZIP = b"PK"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DAMAGE = (
    *(CalamineError, BadZipFile, SyntaxError, EOFError, zlib.error, struct.error),
    *(LookupError, ValueError),
)


def read_workbook(path: Path, score: Score, name: str | None, limits: Limits) -> list[Sheet]:
    """Read the named sheet, or each visible one that looks like a table, or else the first."""
    try:
        with ExitStack() as stack:
            return _Workbook(path, limits, stack).tables(score, name)
    except PasswordError:
        raise _has_password(path) from None
    except _DAMAGE as error:
        raise UserError(
            _("{file} is not a workbook that can be read ({reason}).").format(
                file=path, reason=error
            )
        ) from None


class _Workbook:
    """An open workbook of any format. The format is told by the content, and not by the name."""

    def __init__(self, path: Path, limits: Limits, stack: ExitStack) -> None:
        self.path, self.limits = path, limits
        file = stack.enter_context(path.open("rb"))
        self.outline: Callable[[str], Outline]
        if file.read(len(_ZIP)) == _ZIP:
            archive = Archive(path, stack.enter_context(ZipFile(path)), limits)
            if "content.xml" in archive:
                if b"encryption-data" in archive.read("META-INF/manifest.xml"):
                    raise _has_password(path)
                self._use(ods_outlines(archive))
            elif "encrypted-package" in archive:
                raise _has_password(path)
            elif archive.workbook.endswith(".bin"):
                self.outline = XlsbOutlines(archive)
            else:
                self.outline = XlsxOutlines(archive)
        else:
            from rockburst.tables.formats.xls import xls_outlines

            if _ENCRYPTED in file.read():
                raise _has_password(path)
            self._use(xls_outlines(path, limits))
        file.seek(0)
        self.book = stack.enter_context(CalamineWorkbook.from_filelike(file))

    def _use(self, outlines: dict[str, Outline]) -> None:
        """Keep each sheet's extent, or refuse a file whose sheets are too large to load at once."""
        if is_wasteful(outlines.values()):
            raise _wasteful(self.path)
        self.outline = lambda name: outlines.get(name, Outline(has_formatting=False))

    def tables(self, score: Score, name: str | None) -> list[Sheet]:
        """Read the sheets that hold tables. One over a limit is skipped if another will do."""
        tables: list[Sheet] = []
        too_large: dict[str, TooLarge] = {}
        first_filled = None
        for title in self._titles(name):
            try:
                outline = self.outline(title)
                outline.check(self.path, self.limits)
                rows = rows_as_text(self._values(title, outline), outline)
                head = list(islice(rows, HEAD_ROWS))
                if max(map(score, head), default=0) >= TABLE_SCORE:
                    tables.append(self._sheet(title, outline, chain(head, rows)))
                elif first_filled is None and any(head):
                    first_filled = title, outline, chain(head, rows)
            except TooLarge as error:
                too_large[title] = error
        if not tables and too_large:
            raise next(iter(too_large.values()))
        if not tables and first_filled:
            return [self._sheet(*first_filled)]
        message = _("The sheet {sheet} is over the limits on size, and was not looked at.")
        skipped = [message.format(sheet=repr(title)) for title in too_large]
        return [replace(sheet, warnings=[*sheet.warnings, *skipped]) for sheet in tables]

    def _titles(self, name: str | None) -> list[str]:
        """List the sheets to read: the named one, or all visible ones. Ask if it is absent."""
        sheets = [each for each in self.book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets]
        if name and name not in names:
            question = _("{file} has no sheet {sheet}, only {sheets}. Which one should be read?")
            listed = _(", ").join(map(repr, names))
            question = question.format(file=self.path.name, sheet=repr(name), sheets=listed)
            raise Question("sheet", question, {each: each for each in names})
        return [name] if name else [s.name for s in sheets if s.visible == SheetVisibleEnum.Visible]

    def _values(self, title: str, outline: Outline) -> Iterator[Sequence[Any]]:
        """The rows of a sheet. Calamine is ten times as fast as openpyxl, which can stream."""
        if is_wasteful([outline]):
            if not isinstance(self.outline, XlsxOutlines):
                raise _wasteful(self.path)
            return _streamed(self.path, title)
        sheet = self.book.get_sheet_by_name(title, load_merged_cells=outline.merged is None)
        if outline.merged is None:
            outline.merged = sheet.merged_cell_ranges
        return _loaded(sheet)

    def _sheet(self, title: str, outline: Outline, rows: Iterator[list[str]]) -> Sheet:
        """Collect rows of text into a `Sheet`, which notes the hidden and struck-out ones."""
        cells = trimmed(grid_of(self.path, rows, self.limits).fillna(""))
        hidden = [row + 1 for row in outline.hidden_rows]
        struck = [row + 1 for row in outline.struck_rows]
        if outline.has_formatting:
            return Sheet(self.path, cells, title, hidden, struck)
        warning = _(
            "The formatting of {file} cannot be read. If it shows units, footnote marks or struck "
            "rows, save the file as .xlsx."
        ).format(file=self.path.name)
        return Sheet(self.path, cells, title, hidden, struck, [warning])


def _has_password(path: Path) -> UserError:
    """Make the error that refuses a workbook which is protected by a password."""
    return UserError(
        _("{file} is protected by a password. Save a copy without one.").format(file=path.name)
    )


def _wasteful(path: Path) -> TooLarge:
    """Make the error for a workbook that would take far more memory than its contents."""
    return TooLarge(
        _(
            "{file} is over the limit on size: it has a cell far from all the others, or a long "
            "text in very many cells. Copy the table to a new workbook."
        ).format(file=path.name)
    )


def _loaded(sheet: Any) -> Iterator[Sequence[Any]]:
    """Yield the rows of a calamine sheet. Those past the head are converted on demand."""
    # The head comes first, as the rest is not needed unless this sheet is chosen.
    yield from sheet.to_python(skip_empty_area=False, nrows=HEAD_ROWS, preserve_errors=True)[
        :HEAD_ROWS
    ]
    yield from sheet.to_python(skip_empty_area=False, preserve_errors=True)[HEAD_ROWS:]


def _streamed(path: Path, title: str) -> Iterator[Sequence[Any]]:
    """Yield the rows of an .xlsx sheet one by one with openpyxl, to spare memory."""
    import openpyxl

    with path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            book[title].reset_dimensions()
            yield from book[title].iter_rows(values_only=True)
