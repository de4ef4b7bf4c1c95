"""The cells of a sheet as text, as someone who looks at the sheet would read them."""

import datetime
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any

from rockburst.tables.formats.cells import HEAD_ROWS
from rockburst.tables.formats.outline import Outline, formatted
from rockburst.task.language import _

LONG_TEXT = 300


def rows_as_text(rows: Iterable[Sequence[Any]], outline: Outline) -> Iterator[list[str]]:
    """Turn the values of a sheet into text, with its formatting applied and its merges filled."""
    texts, merges = defaultdict[int, dict[int, str]](dict), defaultdict(list)
    for (number, column), text in outline.texts.items():
        texts[number][column] = text
    for (top, left), (bottom, right) in outline.merged or ():
        merges[top].append((left, right, bottom))
    open_merges: dict[int, tuple[int, str]] = {}  # by column: the last row, and the text
    first_rows: dict[str, int] = {}
    for number, values in enumerate(_at_least(rows, max(texts, default=-1) + 1)):
        row = [_text(value) for value in values] if values.count("") < len(values) else []
        if outline.formats:
            for column, value in enumerate(values):
                if (number, column) in outline.formats and isinstance(value, int | float):
                    row[column] = formatted(value, outline.formats[number, column])
        for column, text in texts.get(number, {}).items():
            _put(row, column, text)
        for left, right, bottom in merges.get(number, ()):
            if left < len(row) and row[left]:
                # A cell that is merged sideways is repeated only as a header above its columns.
                is_header = number < HEAD_ROWS and not any(cell[:1].isdigit() for cell in row)
                columns = range(left, min(right + 1, len(row)) if is_header else left + 1)
                open_merges |= dict.fromkeys(columns, (bottom, row[left]))
        if open_merges:
            open_merges = {at: each for at, each in open_merges.items() if each[0] >= number}
            for column, (_bottom, text) in open_merges.items():
                _put(row, column, text)
        if row and max(map(len, row)) > LONG_TEXT:
            row = [_shortened_if_seen(text, number + 1, first_rows) for text in row]
        yield row if any(row) else []


def _at_least(rows: Iterable[Sequence[Any]], count: int) -> Iterator[Sequence[Any]]:
    """Yield the rows, then empty ones up to `count`, to make room for valueless formulas."""
    for row in rows:
        count -= 1
        yield row
    yield from repeat((), count)


def _put(row: list[str], column: int, text: str) -> None:
    """Set one cell of a row, after padding the row with blanks if it is too short."""
    row += [""] * (column + 1 - len(row))
    row[column] = text


def _shortened_if_seen(text: str, number: int, first_rows: dict[str, int]) -> str:
    """Shorten a long text that an earlier row has too, and refer to that row."""
    if len(text) <= LONG_TEXT or first_rows.setdefault(text, number) == number:
        return text
    return _("{start}… (as in row {row})").format(start=text[:60], row=first_rows[text])


def _text(value: Any) -> str:
    """Write a cell's value as text: a number to 15 digits, and a date in ISO form."""
    if isinstance(value, float):
        return f"{value:.15g}"
    if isinstance(value, datetime.date):
        return value.isoformat()
    return "" if value is None else str(getattr(value, "value", value))
