"""The sheet of a workbook that holds the table."""

import warnings
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from rockburst.errors import UserError
from rockburst.tables.formats import sheet_xml
from rockburst.tables.formats.cells import HEAD, MAX_BYTES, MAX_CELLS, TABLE, Score, grid_of, limit
from rockburst.tables.formats.sheet_cells import completed
from rockburst.task.questions import Question

Rows = Iterator[list[str]]
SPARE_CELLS = 1_000_000
SPARE_TEXT = 100_000_000
"""How many empty cells, and how many bytes of text, a sheet may be loaded with."""
_DAMAGE = (CalamineError, BadZipFile, SyntaxError, KeyError, EOFError, zlib.error)


def read_workbook(path: Path, score: Score, name: str | None) -> pd.DataFrame:
    try:
        with ExitStack() as stack:
            archive = stack.enter_context(ZipFile(path)) if is_zipfile(path) else None
            unpacked = sum(member.file_size for member in archive.infolist()) if archive else 0
            limit(path, unpacked, MAX_BYTES, "bytes when unpacked")
            file = stack.enter_context(path.open("rb"))
            book = stack.enter_context(CalamineWorkbook.from_filelike(file))
            longest = sheet_xml.longest_shared_text(archive) if archive else 0
            rows = partial(_rows, path, book, archive, longest)
            return grid_of(path, _chosen_sheet(path, book, rows, score, name)).fillna("")
    except _DAMAGE as error:
        raise UserError(f"{path} is not a workbook that can be read ({error}).") from None


def _chosen_sheet(
    path: Path, book: Any, rows_of: Callable[[str], Rows], score: Score, name: str | None
) -> Rows:
    shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
    if name and name not in book.sheet_names:
        raise _which_sheet(f"{path.name} has no sheet {name!r}, only", book.sheet_names)
    tables, chosen = [], None
    for title in [name] if name else shown:
        head = list(islice(rows := rows_of(title), HEAD))
        if max(map(score, head), default=0) >= TABLE:
            tables.append(title)
            chosen = chain(head, rows)
        elif chosen is None and any(head):
            chosen = chain(head, rows)
    if len(tables) > 1:
        raise _which_sheet(f"{path.name} has tables on the sheets", tables)
    return chosen or iter([])


def _which_sheet(cause: str, names: list[str]) -> Question:
    question = f"{cause} {', '.join(map(repr, names))}. Which one should be read?"
    return Question("sheet", question, {name: name for name in names})


def _rows(path: Path, book: Any, archive: ZipFile | None, longest_text: int, title: str) -> Rows:
    """Calamine is ten times as fast as openpyxl, but holds every cell of a sheet's rectangle and
    a copy of each cell's text. A sheet for which that is far too much is streamed instead."""
    outline = sheet_xml.outline(archive, title) if archive else sheet_xml.Outline()
    sparse = outline.area > 4 * outline.cells + SPARE_CELLS
    if sparse or outline.shared_cells * longest_text > SPARE_TEXT:
        return completed(_streamed(path, title), outline.merged, outline.uncalculated)
    limit(path, outline.area, MAX_CELLS, "cells")
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    return completed(_loaded(sheet), sheet.merged_cell_ranges, outline.uncalculated)


def _loaded(sheet: Any) -> Iterator[Sequence[Any]]:
    # The head comes first, as the rest is not needed unless this sheet is chosen.
    yield from sheet.to_python(skip_empty_area=False, nrows=HEAD, preserve_errors=True)[:HEAD]
    yield from sheet.to_python(skip_empty_area=False, preserve_errors=True)[HEAD:]


def _streamed(path: Path, title: str) -> Iterator[Sequence[Any]]:
    import openpyxl

    with path.open("rb") as file:
        with warnings.catch_warnings(action="ignore"):  # about styles, which are not read
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        with closing(book):
            book[title].reset_dimensions()
            yield from book[title].iter_rows(values_only=True)
