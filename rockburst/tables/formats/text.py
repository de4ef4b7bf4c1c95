"""Read CSV and similar text files, whatever their separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TextIO

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.formats.cells import HEAD_ROWS, Score, grid_of, trimmed
from rockburst.tables.limits import Limits
from rockburst.task.language import N_, _
from rockburst.task.questions import Question

SEPARATORS = ",;\t|"
ENCODINGS = {
    "gbk": N_("simplified Chinese"),
    "big5": N_("traditional Chinese"),
    "cp1252": N_("Western European"),
    "cp1251": N_("Cyrillic"),
    "shift_jis": N_("Japanese"),
    "utf-16": N_("Excel's Unicode text"),
}
_BLOCK = 1 << 22


def read_text(path: Path, score: Score, encoding: str | None, limits: Limits) -> pd.DataFrame:
    """Read a text file as `Sheet.cells`. Its separator is the one that gives the best header."""
    try:
        with path.open(encoding=encoding or "utf-8", newline="") as lines:
            head = lines.read(csv.field_size_limit())
            if "\0" in head[:4]:
                raise UnicodeError
            separator = _separator(
                head.removeprefix("\ufeff").splitlines()[:HEAD_ROWS], score, limits
            )
            has_quotes = _check_size(path, separator, limits)
            lines.seek(0)
            if head.startswith("\ufeff"):
                lines.read(1)
            grid = grid_of(path, _rows(path, lines, separator), limits)
    except LookupError:
        question = _("There is no encoding {encoding}. Which encoding does the file have?")
        raise _which_encoding(question.format(encoding=repr(encoding))) from None
    except UnicodeError:
        question = _(
            "{file} is not text in the {encoding} encoding. Which encoding does the file have?"
        ).format(file=path.name, encoding=encoding or "UTF-8")
        raise _which_encoding(question) from None
    if has_quotes:
        _refuse_swallowed_rows(path, grid, separator)
    return trimmed(grid)


def _which_encoding(question: str) -> Question:
    """Make the question that asks for a file's encoding, and offers the usual ones."""
    return Question("encoding", question, {name: _(use) for name, use in ENCODINGS.items()})


def _separator(head: list[str], score: Score, limits: Limits) -> str:
    """Choose the separator that splits one of these first lines into the best header."""

    def fitness(separator: str) -> tuple[int, int]:
        # Each line alone, so that a stray quotation mark cannot hide the header.
        lines = (line for line in head if separator in line)
        rows = [row for line in lines for row in csv.reader([line], delimiter=separator)]
        return max(((score(row[: limits.columns]), len(row)) for row in rows), default=(0, 0))

    return max(SEPARATORS, key=fitness)


def _check_size(path: Path, separator: str, limits: Limits) -> bool:
    """Count lines and separators before any is parsed. Tell whether there are quotation marks."""
    counts: Counter[str] = Counter()
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            for mark in ("\n", "\r", '"', separator):
                counts[mark] += block.count(mark.encode())
            lines = max(counts["\n"], counts["\r"])
            # A line may be blank, or part of a cell, so lines are held to the highest limit only.
            Limits().check(path, rows=lines)
            limits.check(path, cells=counts[separator], columns=counts[separator] // (lines + 2))
    return counts['"'] > 0


def _rows(path: Path, lines: TextIO, separator: str) -> Iterator[list[str]]:
    """Yield the cells of each CSV row. Name the row if a quotation mark breaks it."""
    # Strict, or a quote that is never closed would swallow the rows below it.
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    finished = 0
    try:
        for row in rows:
            finished += 1
            yield row
    except csv.Error as error:
        raise UserError(
            _(
                "{file}, row {row}: a cell has a stray quotation mark, or is too long ({reason}). "
                "Remove it, or write out the value that a ditto mark stands for."
            ).format(file=path, row=finished + 1, reason=error)
        ) from None


def _refuse_swallowed_rows(path: Path, grid: pd.DataFrame, separator: str) -> None:
    """Refuse a file in which two stray quotation marks have made one cell of many."""
    mark = "\t" if separator == "\t" else re.escape(separator)
    number = r" *-?[0-9][0-9.]* *" if separator == "," else r" *-?[0-9][0-9.,]* *"
    for column in grid:
        cells = grid[column][grid[column].str.contains(rf"[\r\n]|^ *{mark}")]
        many = cells.str.count(mark) >= max(len(grid.columns) // 2, 1)
        opened_alone = cells.str.contains(rf"^ *[{mark}\r\n]")
        has_numbers = cells.str.contains(rf"(?s)[{mark}\n]{number}{mark}(?:.*{mark})?{number}")
        only_marks = cells.str.fullmatch(rf" *{mark}(?:{number}{mark})* *")
        swallowing = cells.index[(many & (opened_alone | has_numbers)) | only_marks]
        if len(swallowing):
            raise UserError(
                _(
                    "{file}, row {row}: a stray quotation mark turns the cells after it into one "
                    "text. Remove it, or write out the value that a ditto mark stands for."
                ).format(file=path, row=swallowing[0])
            )
