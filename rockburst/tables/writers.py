"""A table as CSV, JSON or xlsx. A user's text stays text in each."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from rockburst import files
from rockburst.errors import UserError

XLSX_ROWS = 1_048_575
XLSX_TEXT = 32_767
_EXACT = r"-?(?:0|[1-9][0-9]*)(?:\.(?:0|[0-9]*[1-9]))?"
"""A number that loses nothing when stored as one, unlike the labels 007 and 1.10."""


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only once it is whole, with its permissions."""
    target = path.resolve()
    try:
        mode = target.stat().st_mode if target.exists() else None
        if mode and not (mode & stat.S_IWUSR and os.access(target, os.W_OK)):
            raise UserError(f"{path} is read-only. Choose another name.")
        with files.atomic(target) as file:
            if mode:
                Path(file.name).chmod(mode)
            yield file
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from None


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    from pyarrow import csv

    columns = [_defused(c) if c.dtype == "str" else c for _, c in _typed(table).items()]
    names = _defused(table.columns.to_series().astype("str")).tolist()
    csv.write_csv(pa.table([pa.array(column) for column in columns], names), file)


def write_json(table: pd.DataFrame, file: BinaryIO) -> None:
    table, step = _typed(table), 50_000
    for start in range(0, len(table), step):
        part = table.iloc[start : start + step]
        lines = part.to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
        file.write(b",\n" if start else b"[\n")
        file.write(lines.rstrip("\n").replace("\n", ",\n").encode())
    file.write(b"\n]\n")


def write_xlsx(table: pd.DataFrame, file: BinaryIO) -> None:
    import xlsxwriter

    texts = [cells for _, cells in table.items() if cells.dtype == "str"]
    if any(cells.str.len().max() > XLSX_TEXT for cells in texts):
        raise UserError(f"A cell of a workbook holds {XLSX_TEXT:,} characters. Write .csv instead.")
    exact = pd.DataFrame(
        {n: _exact(c) if c.dtype == "str" else c.notna() for n, c in table.items()}
    )
    with xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, bold = book.add_worksheet("grades"), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for column, name in enumerate(table):
            sheet.set_column(column, column, min(max(len(name) + 2, 11), 40))
            sheet.write_string(0, column, name, bold)
        rows = zip(table.itertuples(index=False), exact.to_numpy(bool), strict=True)
        for row, (cells, numeric) in enumerate(rows, 1):
            for column, cell in enumerate(cells):
                if numeric[column]:
                    sheet.write_number(row, column, float(cell))
                elif isinstance(cell, str) and cell:
                    sheet.write_string(row, column, cell)


WRITERS = {"csv": write_csv, "json": write_json, "xlsx": write_xlsx}


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Columns of text that hold nothing but numbers, as numbers."""
    columns = dict(table.items())
    for name, cells in columns.items():
        if cells.dtype != "str":
            continue
        given = cells.mask(cells == "")
        first = given.first_valid_index()
        if first is not None and _exact(given.loc[[first]]).all() and _exact(given.dropna()).all():
            whole = not given.str.contains(".", regex=False).any()
            columns[name] = given.astype("int64[pyarrow]" if whole else "double[pyarrow]")
    return pd.DataFrame(columns)


def _exact(cells: pd.Series) -> pd.Series:
    return cells.str.fullmatch(_EXACT) & (cells.str.count("[0-9]") <= 15)


def _defused(cells: pd.Series) -> pd.Series:
    """An apostrophe before whatever a spreadsheet would run as a formula."""
    formulas = cells.str.contains(r"^[=+\-@\t\r]")
    if not formulas.any():
        return cells
    return cells.mask(formulas & ~cells.str.fullmatch(r"[+-][0-9.,]*"), "'" + cells)
