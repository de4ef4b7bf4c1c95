"""Cells that name categories. Case and spacing do not make another category."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from rockburst.task.cells.numerals import is_blank


def categories_in(cells: pd.Series) -> tuple[str, ...]:
    """List one spelling of each category, sorted. The order of the rows does not decide which."""
    names = sorted(name for name in _names(cells)[1] if not is_blank(name))
    return tuple(sorted({_plain(name): name for name in names}.values()))


def positions(cells: pd.Series, categories: tuple[str, ...], unknown: int) -> np.ndarray:
    """Give each cell's position among the categories, or `unknown`, or NaN if it is blank."""
    kinds, names = _names(cells)
    known = {_plain(name): position for position, name in enumerate(categories)}
    known |= {name: position for position, name in enumerate(categories)}

    def position(name: str) -> float:
        return known.get(name, known.get(_plain(name), np.nan if is_blank(name) else unknown))

    return np.array([*map(position, names), np.nan], float)[kinds]


def as_text(cell: Any) -> str:
    """Write a cell as a file would hold it, so that 2, 2.0 and "2" are one name."""
    if isinstance(cell, Real) and not isinstance(cell, int):
        return f"{float(cell):.15g}"
    return str(cell).strip()


def _names(cells: pd.Series) -> tuple[np.ndarray, list[str]]:
    """The distinct cells, and which of them each row has: -1 where it has none."""
    if cells.dtype == object:
        cells = cells.map(as_text, na_action="ignore")
    kinds, distinct = pd.factorize(cells)
    return kinds, [as_text(cell) for cell in distinct.tolist()]


def _plain(name: str) -> str:
    """Reduce a category's name for comparison: in lower case, with single spaces."""
    return " ".join(name.casefold().split())
