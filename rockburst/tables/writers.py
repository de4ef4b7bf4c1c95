"""A table as CSV or JSON. A user's text stays text in each."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import pandas as pd
import pyarrow as pa

from rockburst.errors import UserError
from rockburst.tables import files

_EXACT = r"-?(?:0|[1-9][0-9]*)(?:\.(?:0|[0-9]*[1-9]))?"


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written. Renaming would replace even a read-only file."""
    if not path.parent.is_dir():
        raise UserError(f"The folder {path.parent} does not exist.")
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a regular file. Choose another name.")
    if path.exists() and not (path.stat().st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise UserError(f"{path} is read-only. Choose another name.")


@contextmanager
def output_file(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole, with its permissions."""
    try:
        check_writable(path)
        with files.atomic(path.resolve()) as file:
            if path.exists():
                Path(file.name).chmod(path.stat().st_mode)
            yield file
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror or error}.") from None


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """Write a table as UTF-8 CSV, in which no text can run as a formula."""
    from pyarrow import csv

    columns = [defused(cells) for _, cells in _typed(table).items()]
    names = defused(table.columns.to_series().astype("str")).tolist()
    csv.write_csv(pa.table([pa.array(column) for column in columns], names), file)


def write_json(table: pd.DataFrame, file: BinaryIO) -> None:
    """Write a table as a JSON list, with one row on each line."""
    table, step = _typed(table), 50_000
    for start in range(0, len(table), step):
        part = table.iloc[start : start + step]
        lines = part.to_json(orient="records", lines=True, force_ascii=False, double_precision=15)
        file.write(b",\n" if start else b"[\n")
        file.write(lines.rstrip("\n").replace("\n", ",\n").encode())
    file.write(b"\n]\n")


def _typed(table: pd.DataFrame) -> pd.DataFrame:
    """Columns of text that hold nothing but numbers, as numbers."""
    columns = dict(table.items())
    for name, cells in columns.items():
        if cells.dtype != "str":
            continue
        given = cells.mask(cells == "")
        first = given.first_valid_index()
        if (
            first is not None
            and exact_numbers(given.loc[[first]]).all()
            and exact_numbers(given.dropna()).all()
        ):
            whole = not given.str.contains(".", regex=False).any()
            columns[name] = given.astype("int64[pyarrow]" if whole else "double[pyarrow]")
    return pd.DataFrame(columns)


def exact_numbers(cells: pd.Series) -> pd.Series:
    """Tell which texts lose nothing when stored as numbers, unlike the labels 007 and 1.10."""
    return cells.str.fullmatch(_EXACT) & (cells.str.count("[0-9]") <= 15)


def defused(cells: pd.Series) -> pd.Series:
    """Put an apostrophe before whatever a spreadsheet would run as a formula."""
    if cells.dtype != "str":
        return cells
    formulas = cells.str.contains(r"^[=+\-@\t\r]")
    if not formulas.any():
        return cells
    return cells.mask(formulas & ~cells.str.fullmatch(r"[+-][0-9.,]*"), "'" + cells)
