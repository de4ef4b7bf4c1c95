"""Where in a grid the table is, and which column holds which quantity."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.cells import HEAD, Score, read_grid
from rockburst.tables.headers import OPTION, STRESSES, Meaning, choices, meaning, unit_in
from rockburst.tables.units import UNIT_HEADERS, common_unit, holds_units, row_units
from rockburst.task.numerals import quoted

LABELS = ("grade", "site", "chainage")
"""The columns that are not measurements."""


@dataclass(frozen=True, eq=False)
class Layout:
    cells: pd.DataFrame
    """The rows that are not blank, by row number, under distinct headers."""
    headers: dict[str, str]
    """The header of each quantity that the table has."""
    units: dict[str, str]
    """The unit of each stress."""
    ragged: pd.Series
    """By row number, why a line's cells cannot be matched to the headers."""


def read_layout(
    path: Path, columns: Mapping[str, str], sheet: str | None, labels: Collection[str]
) -> Layout:
    """Of `LABELS`, only `labels` are looked for: a column that a command ignores cannot stop it."""
    chosen = choices(columns)

    def score(row: Iterable[str]) -> int:
        return len({found.name for cell in row if (found := meaning(cell, chosen))})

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
    meanings = {c: found for c, title in titles.items() if (found := meaning(title, chosen))}
    for name in {m.name for m in chosen.values()} - {m.name for m in meanings.values() if m.chosen}:
        raise UserError(
            f"{path} lacks the header that {OPTION} gives for {name}. {seen(titles.values())}"
        )
    places = _places(path, titles, meanings, labels)

    measured = {name: column for name, column in places.items() if name not in LABELS}
    stresses = {name: column for name, column in places.items() if name in STRESSES}
    units = {name: unit for name, column in stresses.items() if (unit := meanings[column].unit)}
    body, heading = grid.loc[top + 1 :], [head[top]]
    while len(body) and holds_units(
        (row := body.iloc[0].fillna(""))[[*measured.values()]].tolist()
    ):
        units |= row_units(path, row, measured, units)
        heading.append(row.tolist())
        body = body.iloc[1:]
    if "sigma_c" in places:
        body = body.drop(_repeated_headings(path, body, places["sigma_c"], heading, score))
    if body.empty:
        raise UserError(f"{path} has no rows below its header. {seen(titles.values())}")
    if stresses.keys() - units.keys():
        units = _units_around(path, grid, top, titles, stresses) | units

    kept = [column for column in grid if titles[column] or filled.loc[top + 1 :, column].any()]
    headers = distinct([titles[column] or f"column_{column + 1}" for column in kept])
    beyond = grid.columns[grid.loc[top].isna()]
    ragged = pd.Series("", body.index, object)
    ragged[body[[*measured.values()]].isna().any(axis=1)] = (
        "the line has fewer cells than the header"
    )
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


def _units_around(
    path: Path, grid: pd.DataFrame, top: int, titles: dict[int, str], stresses: dict[str, int]
) -> dict[str, str]:
    """Units from outside the header: the row above it, a title, a footnote or a column of units."""
    above = grid.reindex([top - 1]).fillna("").iloc[0]
    upper = {name: above[column] for name, column in stresses.items()}
    if sum(map(bool, above)) > 1 and all(map(unit_in, upper.values())):
        return {name: str(unit_in(cell)) for name, cell in upper.items()}
    lines = pd.concat([grid.loc[: top - 1], grid.loc[top + 1 :].tail(HEAD)]).fillna("")
    remarks = [
        " ".join(cells)
        for row, cells in lines.T.to_dict("list").items()
        if row < top - 1 or sum(map(bool, cells)) <= 2
    ]
    cells = [cell for column, cell in above.items() if column in stresses.values()]
    if sum(map(bool, above)) == 1 and above.iloc[0]:
        cells = []  # A title, which only happens to stand over the first column.
    for column in (column for column in grid if titles[column].casefold() in UNIT_HEADERS):
        given = [cell for cell in grid.loc[top + 1 :, column].dropna().unique()[:HEAD] if cell]
        if all(map(unit_in, given)):  # Else they are units of rock.
            cells += given
    return dict.fromkeys(stresses, common_unit(path, remarks, cells))


def _repeated_headings(
    path: Path, body: pd.DataFrame, strength: int, heading: list[list[str]], score: Score
) -> list[int]:
    """The rows that only repeat the header, as at a page break.

    Any other header is refused: the rows below it may have other columns or units.
    """
    worded, repeats = body[body[strength].str.contains(r"^[^0-9+\-.]")].fillna(""), []
    for cells in heading:
        repeats += worded.index[worded.eq(cells).all(axis=1)].tolist()
    others = worded.drop(repeats).drop_duplicates().head(1000)
    for row, cells in others.T.to_dict("list").items():
        cell = others.at[row, strength]
        if score(cells) > 2 or (unit_in(cell) and holds_units([cell])):
            raise UserError(
                f"{path}, row {row}: a second table starts here. Give each a file or a sheet."
            )
    return repeats
