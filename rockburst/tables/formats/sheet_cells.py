"""The cells of a sheet as text, as someone who looks at the sheet would read them."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rockburst.tables.formats.cells import HEAD
from rockburst.tables.formats.sheet_xml import Cell

LONG_TEXT = 300


def completed(
    rows: Iterable[Sequence[Any]],
    merged: list[tuple[Cell, Cell]],
    uncalculated: dict[Cell, str],
) -> Iterator[list[str]]:
    """Rows of text, with merged cells written out and uncalculated formulas in place of blanks."""
    formulas, merges = defaultdict[int, dict[int, str]](dict), defaultdict(list)
    for (number, column), formula in uncalculated.items():
        formulas[number][column] = formula
    for (top, left), (bottom, right) in merged:
        merges[top].append((left, right, bottom))
    held: list[tuple[int, int, str]] = []
    first_rows: dict[str, int] = {}
    rows = iter(rows)
    number, last = -1, max(formulas, default=-1)
    while (cells := next(rows, None)) is not None or number < last:
        number += 1
        row = [_text(cell) for cell in cells or ()]
        held = [each for each in held if each[1] >= number]
        for column, text in formulas.get(number, {}).items():
            _put(row, column, text)
        for left, right, bottom in merges.get(number, ()):
            if text := "".join(row[left : left + 1]):
                # A cell that is merged sideways is repeated only as a header above its columns.
                heading = number < HEAD and not any(cell[:1].isdigit() for cell in row)
                columns = range(left, min(right + 1, len(row)) if heading else left + 1)
                held += [(column, bottom, text) for column in columns]
        for column, _, text in held:
            _put(row, column, text)
        if row and max(map(len, row)) > LONG_TEXT:
            row = [_said_once(text, number + 1, first_rows) for text in row]
        yield row if any(row) else []


def _put(row: list[str], column: int, text: str) -> None:
    row += [""] * (column + 1 - len(row))
    row[column] = text


def _said_once(text: str, number: int, first_rows: dict[str, int]) -> str:
    """A long note is kept whole in the first row that has it. Later rows refer to that."""
    if len(text) <= LONG_TEXT or first_rows.setdefault(text, number) == number:
        return text
    return f"{text[:60]}… (as in row {first_rows[text]})"


def _text(cell: Any) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    return "" if cell is None else str(getattr(cell, "value", cell))
