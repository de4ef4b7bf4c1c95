"""The rows of a grid that head its table: names, and perhaps groups above and units below."""

import re
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from rockburst.tables.columns.headers import HeaderLexicon, is_subheader, unit_in
from rockburst.tables.formats.cells import HEAD_ROWS, Score
from rockburst.tables.names import distinct
from rockburst.task.cells.numerals import is_blank
from rockburst.task.spelling import key, words
from rockburst.task.units import SPELLINGS

_UNITS = "|".join(map(re.escape, ("%", *SPELLINGS)))
_VALUE = re.compile(
    # "1000 psi" is a unit, and not a value.
    rf"(?!10+ ?[A-Za-z]{{2}})[<>~+-]?[.,]?\d[\d\s.,'eE+~±–-]*(?:{_UNITS})?|[A-Za-z]*\d+\+\d.*|=.*",
)
UNIT_HEADERS = ("unit", "units", "单位")


@dataclass(frozen=True)
class HeaderRows:
    """The header of a table, which may take several rows. Columns are known by their position."""

    rows: dict[int, list[str]]
    """The cells of the header's rows, by row number."""
    main: int
    """The row that names the most."""
    parts: dict[int, tuple[str, ...]]
    """The texts above each column, from the top."""
    groups: dict[int, str]
    """The text above each column's name."""
    names: dict[int, str]
    """A distinct header for each column."""
    lines: list[str]
    """What is written above the table."""
    beyond: list[int]
    """The columns that lie past the end of the header's lines."""


def find_header_rows(grid: pd.DataFrame, lexicon: HeaderLexicon, score: Score) -> HeaderRows:
    """Find the row that looks most like a header, and the rows next to it that belong to it."""
    head: dict[int, list[str]] = grid.head(HEAD_ROWS + 10).fillna("").T.to_dict("list")
    scores = {row: score(head[row]) for row in list(head)[:HEAD_ROWS]}
    main = max(scores, key=lambda row: (scores[row], scores[row] or sum(map(bool, head[row]))))
    rows = {main: head[main]}
    above = head.get(main - 1, [])
    if _is_above(above, head[main], lexicon):
        rows = {main - 1: above} | rows
    below = [row for row in head if row > main]
    for at, row in enumerate(below[:3]):
        if not _is_below(head[row], head[main], [head[r] for r in below[at + 1 :]], lexicon):
            break
        rows[row] = head[row]

    stacks = _stacks(list(rows.values()), lexicon)
    titles = [stack[list(rows).index(main)] for stack in stacks]
    parts = [_without_repeats(stack) for stack in stacks]
    names = [
        title if title and titles.count(title) == 1 and not is_subheader(title) else " ".join(texts)
        for title, texts in zip(titles, parts, strict=True)
    ]
    unnamed = [name or f"column_{column + 1}" for column, name in zip(grid, names, strict=True)]
    lines = [line_of(cells) for row, cells in head.items() if row < min(rows)]
    return HeaderRows(
        rows,
        main,
        dict(zip(grid.columns, parts, strict=True)),
        dict(zip(grid.columns, rows.get(main - 1, []), strict=False)),
        dict(zip(grid.columns, distinct(unnamed), strict=True)),
        [line for line in lines if not line.startswith("sep=")],
        grid.columns[grid.loc[list(rows)].isna().all()].tolist(),
    )


def line_of(cells: list[str]) -> str:
    """Join a line of prose that separators or merging have spread over several cells."""
    return ", ".join(dict.fromkeys(filter(None, cells))).replace(":,", ":")


def is_value(cell: str) -> bool:
    """Tell whether a cell looks like a number, a station or a formula, and not like a header."""
    return _VALUE.fullmatch(cell[:100]) is not None


def _is_above(cells: list[str], titles: list[str], lexicon: HeaderLexicon) -> bool:
    """Whether the row above the names is part of the header, and not a title or a remark."""
    texts = list(dict.fromkeys(filter(None, cells)))
    if not texts or (len(texts) == 1 and cells[0]) or any(map(is_value, texts)):
        return False
    if texts[0].endswith((":", "：")) or (len(texts) == 2 and key(texts[0]) in UNIT_HEADERS):
        return False
    return (
        not cells[0]
        or any(left == right != "" for left, right in pairwise(cells))
        or any(cell and not title for cell, title in zip(cells, titles, strict=True))
        or any(is_subheader(text) or lexicon.sure(text) for text in texts[1:])
        or (is_subheader(titles[0]) and bool(lexicon.sure(cells[0])))
        or cells[0] == titles[0]
    )


def _is_below(
    cells: list[str], titles: list[str], later: list[list[str]], lexicon: HeaderLexicon
) -> bool:
    """Whether a row below the names holds units, symbols or sub-headers, and no measurement."""
    if any(map(is_value, cells)) or cells == titles:
        return False
    for at, (cell, title) in enumerate(zip(cells, titles, strict=True)):
        shared = at > 0 and title in ("", titles[at - 1])
        known = is_subheader(cell) or lexicon.meanings(cell) or key(cell).endswith(("pa", "si"))
        if not is_blank(cell) and (shared or known) and any(is_value(row[at]) for row in later):
            return True
    return all(cell == title or is_blank(cell) for cell, title in zip(cells, titles, strict=True))


def _without_repeats(stack: list[str]) -> tuple[str, ...]:
    """List the texts above a column without repeats, so that m above m is not read as mm."""
    kept: list[str] = []
    for text in dict.fromkeys(stack):
        repeats = (
            kept and is_subheader(text) and words(kept[-1])[-len(words(text)) :] == words(text)
        )
        if not (is_blank(text) or repeats):
            kept.append(text)
    return tuple(kept)


def _stacks(rows: list[list[str]], lexicon: HeaderLexicon) -> list[list[str]]:
    """List each column's header cells, with a spanning header copied to all its columns."""
    stacks = [list(cells) for cells in zip(*rows, strict=True)]
    for left, stack in pairwise(stacks):
        first = next((at for at, cell in enumerate(stack) if cell), 0)
        named = [each for each in lexicon.sure(stack[first]) if not each.part]
        # After the sub-header "dry", even "wet" may be one.
        follows = is_subheader(left[first]) and not unit_in(left[first], "MPa")
        if first and left[first] and (follows or not named):
            stack[:first] = left[:first]
    return stacks
