"""Where in a grid the table is, and which column holds which quantity."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.numerals import BLANKS, quoted
from rockburst.tables.grid import HEAD, Score, read_grid
from rockburst.tables.headers import (
    MEGAPASCALS,
    OPTION,
    STRESSES,
    Meaning,
    choices,
    meaning,
    unit_in,
)

LABELS = ("grade", "site", "chainage")
"""The columns that are not measurements."""


@dataclass(frozen=True, eq=False)
class Layout:
    cells: pd.DataFrame
    """The rows that are not blank, by row number, under distinct headers."""
    headers: dict[str, str]
    """The header of each quantity that the table has."""
    units: dict[str, str]
    """The stated unit of each stress."""
    ragged: pd.Series
    """By row number, why a line's cells cannot be matched to the headers."""


def read_layout(
    path: Path, columns: Mapping[str, str], sheet: str | None, labels: Collection[str]
) -> Layout:
    """Of `LABELS`, only `labels` are looked for: a column that a command ignores cannot stop it."""
    chosen = choices(columns)

    def score(row: Iterable[str]) -> int:
        return len({found.name for cell in row if (found := meaning(cell[:200], chosen))})

    grid = read_grid(path, score, sheet)
    filled = grid.notna() & grid.ne("")
    grid = grid.loc[filled.any(axis=1), filled.any()]
    if grid.empty:
        raise UserError(f"{path} is empty.")
    head = grid.head(HEAD).fillna("").T.to_dict("list")
    top = max(
        head, key=lambda row: (score(head[row]), score(head[row]) or sum(map(bool, head[row])))
    )
    titles = dict(zip(grid.columns, head[top], strict=True))
    above = head.get(top - 1, [])
    if sum(map(bool, above)) > 1:
        # A header of two rows names some columns in its upper row only.
        titles = {
            c: title or upper for (c, title), upper in zip(titles.items(), above, strict=True)
        }
    meanings = {c: found for c, title in titles.items() if (found := meaning(title[:200], chosen))}
    for name in {m.name for m in chosen.values()} - {m.name for m in meanings.values() if m.chosen}:
        raise UserError(
            f"{path} lacks the header that {OPTION} gives for {name}. {seen(titles.values())}"
        )
    places = _places(path, titles, meanings, labels)

    body = grid.loc[top + 1 :]
    units = {
        name: unit for name in STRESSES if name in places if (unit := meanings[places[name]].unit)
    }
    while len(body) and _continues_header(body.iloc[0].fillna(""), places):
        units |= _stated_units(path, body.iloc[0].fillna(""), places, units)
        body = body.iloc[1:]
    if body.empty:
        raise UserError(f"{path} has no rows below its header. {seen(titles.values())}")
    _refuse_second_table(path, body, places, head[top], score)

    kept = [column for column in grid if titles[column] or filled.loc[top + 1 :, column].any()]
    headers = distinct([titles[column] or f"column_{column + 1}" for column in kept])
    beyond = grid.columns[grid.loc[top].isna()]
    ragged = pd.Series("", body.index, object)
    measured = [column for name, column in places.items() if name not in LABELS]
    ragged[body[measured].isna().any(axis=1)] = "the line has fewer cells than the header"
    ragged[filled.loc[body.index, beyond].any(axis=1)] = (
        "the line has more cells than the header (a decimal comma or a separator outside quotes?)"
    )
    return Layout(
        body[kept].fillna("").set_axis(headers, axis=1),
        {name: headers[kept.index(column)] for name, column in places.items()},
        units,
        ragged[ragged != ""],
    )


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number on each repeat."""
    taken: dict[str, None] = {}
    for name in names:
        candidate, count = name, 1
        while candidate in taken:
            count += 1
            candidate = f"{name}_{count}"
        taken[candidate] = None
    return list(taken)


def seen(headers: Iterable[str]) -> str:
    shown = [quoted(header) for header in headers if header]
    return f"Its headers are {', '.join(shown[:30])}{', ...' if len(shown) > 30 else ''}."


def _places(
    path: Path, titles: dict[int, str], meanings: dict[int, Meaning], labels: Collection[str]
) -> dict[str, int]:
    places = {}
    for name in dict.fromkeys(found.name for found in meanings.values()):
        rivals = [column for column, found in meanings.items() if found.name == name]
        rivals = [column for column in rivals if meanings[column].chosen] or rivals
        if name in LABELS:
            if name not in labels:
                continue
            # In a mine, `Level` beside `Grade` is a depth.
            rivals = [column for column in rivals if titles[column].casefold() == name] or rivals
        if len(rivals) > 1 and name != "chainage":
            raise UserError(
                f"{path} has several columns for {name}: "
                f"{', '.join(quoted(titles[column]) for column in rivals)}. "
                f"Choose one by a header of its own, with {OPTION}."
            )
        places[name] = rivals[0]
    return places


def _continues_header(row: pd.Series, places: dict[str, int]) -> bool:
    """Whether a row holds units or symbols, and no measurement."""
    cells = [row[column] for name, column in places.items() if name not in LABELS]
    if any(cell.lstrip("+-.")[:1].isdigit() for cell in cells):
        return False
    return any(unit_in(cell) or meaning(cell[:200], {}) for cell in cells)


def _stated_units(
    path: Path, row: pd.Series, places: dict[str, int], before: dict[str, str]
) -> dict[str, str]:
    units = {}
    for name in (name for name in STRESSES if name in places):
        cell = row[places[name]]
        where = f"{path}, row {row.name}: {quoted(cell)}, under {name},"
        if unit := unit_in(cell):
            if MEGAPASCALS[before.get(name, unit)] != MEGAPASCALS[unit]:
                raise UserError(f"{where} contradicts the unit {before[name]} above it.")
            units[name] = unit
        elif cell.casefold() not in BLANKS and meaning(cell[:200], {}) != Meaning(name):
            raise UserError(f"{where} is not one of the units {', '.join(MEGAPASCALS)}.")
    return units


def _refuse_second_table(
    path: Path, body: pd.DataFrame, places: dict[str, int], header: list[str], score: Score
) -> None:
    """Rows below another header may have other columns or units, and would be misread."""
    if "sigma_c" not in places:
        return
    worded = body[body[places["sigma_c"]].str.contains(r"^[^0-9+\-.]")]
    for row, cells in worded.drop_duplicates().head(1000).fillna("").T.to_dict("list").items():
        if cells != header and score(cells) > 2:
            raise UserError(
                f"{path}, row {row}: a second table starts here. Give each a file or a sheet."
            )
