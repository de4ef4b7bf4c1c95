"""Units that are written in the cells of a column, as a spreadsheet's number format shows them."""

import re

import pandas as pd

from rockburst.tables.formats.cells import HEAD_ROWS
from rockburst.task import units
from rockburst.task.spelling import key

_SUFFIX = r"^.*[0-9] ?([^0-9\s.,+~–-][^\s0-9]*[23]?)$"


def suffixes_of(cells: pd.Series) -> dict[str, str]:
    """Find the units that follow the numbers in a column's first rows, by their spelling."""
    found = cells.head(HEAD_ROWS).str.extract(_SUFFIX, expand=False).dropna().unique()
    return {text: units.BY_KEY[key(text)] for text in found if key(text) in units.BY_KEY}


def unit_of_cells(cells: pd.Series) -> str | None:
    """Give the unit that follows every number in a column's first rows, if one does."""
    named = set(suffixes_of(cells).values())
    bare = cells.head(HEAD_ROWS).str.fullmatch(r"[-+]?[0-9.,]+").any()
    return named.pop() if len(named) == 1 and not bare else None


def without_unit(cells: pd.Series, unit: str) -> pd.Series:
    """Remove a column's own unit from the cells that repeat it."""
    spellings = {unit, *(text for text, each in suffixes_of(cells).items() if each == unit)}
    if unit == "deg":
        spellings.add("°")
    pattern = "|".join(map(re.escape, sorted(spellings)))
    repeating = cells.str.contains(f"(?:{pattern})$", case=False)
    if not repeating.any():
        return cells
    return cells.str.replace(rf"(?i)([0-9])\s*(?:{pattern})$", r"\1", regex=True)
