"""CSV and its kin, whatever their separator."""

import csv
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.formats.cells import HEAD, MAX_ROWS, Score, grid_of, limit
from rockburst.task.questions import Question

SEPARATORS = ",;\t|"
ENCODINGS = {
    "gbk": "simplified Chinese",
    "big5": "traditional Chinese",
    "cp1252": "Western European",
    "cp1251": "Cyrillic",
    "shift_jis": "Japanese",
    "utf-16": "Excel's Unicode text",
}
_STRAY = "Remove it, or write out the value that a ditto mark stands for."


def read_text(path: Path, score: Score, encoding: str | None) -> pd.DataFrame:
    content = path.read_bytes()
    limit(path, max(content.count(b"\n"), content.count(b"\r")), MAX_ROWS + HEAD, "lines")
    try:
        lines = io.TextIOWrapper(io.BytesIO(content), encoding or "utf-8", newline="")
    except LookupError:
        raise _which_encoding(f"There is no encoding {encoding!r}.") from None
    try:
        head = lines.read(csv.field_size_limit())
        if "\0" in head[:4]:
            raise UnicodeError
        lines.seek(0)
        lines.read(head.startswith("\ufeff"))
        separator = _separator(head.removeprefix("\ufeff").splitlines()[:HEAD], score)
        grid = grid_of(path, _rows(path, lines, separator))
    except UnicodeError:
        cause = f"{path.name} is not text in the {encoding or 'UTF-8'} encoding."
        raise _which_encoding(cause) from None
    if b'"' in content:
        _refuse_swallowed_rows(path, grid, separator)
    return grid


def _which_encoding(cause: str) -> Question:
    return Question("encoding", f"{cause} Which encoding does the file have?", ENCODINGS)


def _separator(head: list[str], score: Score) -> str:
    def fitness(separator: str) -> tuple[int, int]:
        # Each line alone, so that a stray quotation mark cannot hide the header.
        lines = (line for line in head if separator in line)
        rows = [row for line in lines for row in csv.reader([line], delimiter=separator)]
        return max(((score(row), len(row)) for row in rows), default=(0, 0))

    return max(SEPARATORS, key=fitness)


def _rows(path: Path, lines: TextIO, separator: str) -> Iterator[list[str]]:
    # Strict, or a quote that is never closed would swallow the rows below it.
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    whole = 0
    try:
        for row in rows:
            whole += 1
            yield row
    except csv.Error as error:
        raise UserError(
            f"{path}, row {whole + 1}: a cell has a stray quotation mark, or is too long "
            f"({error}). {_STRAY}"
        ) from None


def _refuse_swallowed_rows(path: Path, grid: pd.DataFrame, separator: str) -> None:
    """Two stray quotation marks are valid CSV: they make one cell of all that lies between."""
    mark = "\t" if separator == "\t" else re.escape(separator)
    number = rf" *-?[0-9][0-9.{',' * (separator != ',')}]* *"
    for _, cells in grid.items():
        cells = cells[cells.str.contains(rf"[\r\n]|^ *{mark}")]
        many = cells.str.count(mark) >= max(len(grid.columns) // 2, 1)
        opened_alone = cells.str.contains(rf"^ *[{mark}\r\n]")
        has_numbers = cells.str.contains(rf"(?s)[{mark}\n]{number}{mark}(?:.*{mark})?{number}")
        only_marks = cells.str.fullmatch(rf" *{mark}(?:{number}{mark})* *")
        for row in cells.index[(many & (opened_alone | has_numbers)) | only_marks][:1]:
            raise UserError(
                f"{path}, row {row}: a stray quotation mark turns the cells after it into one "
                f"text. {_STRAY}"
            )
