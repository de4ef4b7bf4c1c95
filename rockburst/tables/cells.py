"""A file as a grid of text. Rows are numbered from 1, as a spreadsheet shows them."""

import csv
import datetime
import io
import zipfile
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from rockburst.errors import UserError

WORKBOOKS = (".xlsx", ".xlsm", ".xls")
SEPARATORS = ",;\t|"
HEAD = 50
"""The header is looked for in this many rows."""
MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000

Score = Callable[[list[str]], int]
"""How many quantities a row names."""


def read_grid(path: Path, score: Score, sheet: str | None = None) -> pd.DataFrame:
    """Stripped text, with NaN where a line of a text file has ended early."""
    try:
        _limit(path, path.stat().st_size, MAX_BYTES, "bytes")
        if path.suffix.lower() in WORKBOOKS:
            return _grid(path, _sheet_rows(path, score, sheet))
        if sheet:
            raise UserError(f"{path} is not a workbook, so it has no sheet {sheet!r}.")
        return _grid(path, _text_rows(path, score))
    except FileNotFoundError:
        raise UserError(f"{path} does not exist.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror or error}.") from None
    except UnicodeDecodeError:
        raise UserError(
            f"{path} is not text in the UTF-8 encoding. Save it as 'CSV UTF-8' or as .xlsx."
        ) from None


def _grid(path: Path, rows: Iterator[list[str]]) -> pd.DataFrame:
    # In batches, because a Python string takes ten times the room of a cell in a frame.
    parts, height, width = [], 0, 0
    while batch := list(islice(rows, 10_000)):
        height, width = height + len(batch), max(width, *map(len, batch))
        _limit(path, width, MAX_COLUMNS, "columns")
        _limit(path, height * width, MAX_CELLS, "cells")
        columns = dict(enumerate(zip_longest(*batch)))
        parts.append(pd.DataFrame(columns, range(len(batch)), dtype="str"))
    if not width:
        raise UserError(f"{path} is empty.")
    grid = pd.concat(parts).astype("str").set_axis(pd.RangeIndex(1, height + 1))
    return pd.DataFrame({column: cells.str.strip() for column, cells in grid.items()})


def _text_rows(path: Path, score: Score) -> Iterator[list[str]]:
    content = path.read_bytes()
    _limit(path, max(content.count(b"\n"), content.count(b"\r")), MAX_ROWS + HEAD, "lines")
    lines = io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", newline="")
    head = lines.read(csv.field_size_limit()).splitlines()[:HEAD]

    def fitness(separator: str) -> tuple[int, int]:
        rows = csv.reader(head, delimiter=separator, skipinitialspace=True)
        return max(((score(row), len(row)) for row in rows), default=(0, 0))

    lines.seek(0)
    # Strict, or a quote that is never closed would swallow the rows below it.
    separator = max(SEPARATORS, key=fitness)
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    whole = 0
    try:
        for row in rows:
            whole += 1
            yield row
    except csv.Error as error:
        raise UserError(
            f"{path}, row {whole + 1}: a cell has a stray quotation mark, or is too long ({error})."
        ) from None


def _sheet_rows(path: Path, score: Score, name: str | None) -> Iterator[list[str]]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            _limit(path, unpacked, MAX_BYTES, "bytes when unpacked")
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if name and name not in book.sheet_names:
                raise UserError(f"{path} has no sheet {name!r}, only {book.sheet_names}.")
            shown = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
            sheets = [
                book.get_sheet_by_name(title, load_merged_cells=True)
                for title in ([name] if name else shown)
            ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise UserError(f"{path} is not a workbook that can be read ({error}).") from None

    tables = [sheet for sheet in sheets if max(map(score, _texts(sheet, HEAD)), default=0) > 1]
    if len(tables) > 1:
        raise UserError(
            f"{path} has tables on the sheets {[sheet.name for sheet in tables]}. "
            "Choose one with --sheet (in a sweep, data.sheet)."
        )
    for sheet in (tables or sheets)[:1]:
        _limit(path, sheet.total_height * sheet.total_width, MAX_CELLS, "cells")
        yield from _texts(sheet)


def _texts(sheet: Any, count: int | None = None) -> Iterable[list[str]]:
    rows = sheet.to_python(skip_empty_area=False, nrows=count, preserve_errors=True)
    # A cell merged downwards, such as one strength for several stretches, holds for each row.
    for (top, column), (bottom, _) in sheet.merged_cell_ranges:
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return ([_text(cell) for cell in row] for row in rows)


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return str(getattr(cell, "value", cell))


def _limit(path: Path, count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UserError(f"{path} has more than {limit:,} {what}, which is the limit. Split it.")
