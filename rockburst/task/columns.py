"""One column of cells as numbers or as categories."""

from dataclasses import dataclass, replace
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.task.definition import UNKNOWN_CATEGORY, Input
from rockburst.task.numerals import PLAIN, estimate, is_blank, quoted
from rockburst.task.spelling import folded

MAX_CATEGORIES = 1_000


@dataclass(frozen=True, eq=False)
class Column:
    """One quantity in every row, laid out as `Measurements` are."""

    values: np.ndarray
    half_ranges: np.ndarray
    deviations: np.ndarray
    faults: dict[int, str]
    """Why a cell has no value although it is not blank, by the row's position."""

    @classmethod
    def exact(cls, values: np.ndarray) -> Self:
        zeros = np.broadcast_to(0.0, values.shape)
        return cls(values, zeros, zeros, {})

    @classmethod
    def blank(cls, count: int) -> Self:
        return cls.exact(np.broadcast_to(np.nan, count))

    @property
    def uncertain(self) -> bool:
        return bool(self.half_ranges.any() or self.deviations.any())

    def scaled(self, factor: float) -> Self:
        if not self.uncertain:
            return replace(self, values=self.values * factor)
        spreads = self.half_ranges * factor, self.deviations * factor
        return type(self)(self.values * factor, *spreads, self.faults)

    @property
    def filled(self) -> np.ndarray:
        """The rows that have a value, or a fault in place of one."""
        filled = ~np.isnan(self.values)
        filled[list(self.faults)] = True
        return filled

    def updated(self, rows: np.ndarray, other: "Column") -> Self:
        """This column, with the other's values in the chosen rows."""
        values = np.where(rows, other.values, self.values)
        if not (self.uncertain or other.uncertain):
            return replace(self, values=values)
        half_ranges = np.where(rows, other.half_ranges, self.half_ranges)
        deviations = np.where(rows, other.deviations, self.deviations)
        return type(self)(values, half_ranges, deviations, self.faults)

    def refusing(self, reasons: dict[int, str]) -> Self:
        """This column, with these faults in place of values. An earlier fault stays."""
        if not reasons:
            return self
        values = self.values.copy()
        values[list(reasons)] = np.nan
        return replace(self, values=values, faults=reasons | self.faults)


def read_numbers(cells: pd.Series, decimal: str | None = None) -> Column:
    """`decimal` is the mark that the table is known to use."""
    if cells.dtype.kind in "iuf":
        return Column.exact(cells.to_numpy(float, na_value=np.nan))
    values, others = np.empty(len(cells)), np.arange(len(cells))
    if cells.dtype == "str" and len(cells) > 100:
        # Plain numbers are converted at once, and every other spelling only once.
        plain = cells.str.fullmatch(PLAIN).to_numpy(bool) & (decimal != ",")
        values[plain] = cells[plain].astype("double[pyarrow]").to_numpy(float)
        others = np.flatnonzero(~plain)
        kinds, distinct = pd.factorize(cells.iloc[others], use_na_sentinel=False)
    else:
        kinds, distinct = others, cells
    parsed, reasons = np.zeros((len(distinct), 3)), {}
    for kind, cell in enumerate(distinct.tolist()):
        try:
            parsed[kind] = estimate(cell, decimal)
        except ValueError as error:
            parsed[kind, 0], reasons[kind] = np.nan, str(error)
    values[others] = parsed[kinds, 0]
    bad = np.isin(kinds, list(reasons)) if reasons else np.zeros(len(kinds), bool)
    pairs = zip(others[bad].tolist(), kinds[bad].tolist(), strict=True)
    column = replace(Column.exact(values), faults={row: reasons[kind] for row, kind in pairs})
    if not parsed[:, 1:].any():
        return column
    spreads = np.zeros((2, len(cells)))
    spreads[:, others] = parsed[kinds, 1:].T
    return replace(column, half_ranges=spreads[0], deviations=spreads[1])


def read_categories(cells: pd.Series, categories: tuple[str, ...]) -> Column:
    """Each cell's position among the categories, whatever its case and spacing."""
    kinds, names = _names(cells)
    positions = {_plain(name): position for position, name in enumerate(categories)}
    positions |= {name: position for position, name in enumerate(categories)}

    def position(name: str) -> float:
        unknown = np.nan if is_blank(name) else UNKNOWN_CATEGORY
        return positions.get(name, positions.get(_plain(name), unknown))

    return Column.exact(np.array([*map(position, names), np.nan], float)[kinds])


def settled(each: Input, cells: pd.Series, decimal: str | None = None) -> Input:
    """The input with the kind, and the categories, that these cells of cases show.

    It is a number if at least half of the filled cells are, so that a stray word is an error in
    its row and does not turn the column into categories.
    """
    if each.kind == "number" or each.categories:
        return replace(each, kind=each.kind or "category")
    if each.kind is None and not isinstance(cells.dtype, pd.CategoricalDtype):
        column = read_numbers(cells, decimal)
        if len(column.faults) <= np.count_nonzero(~np.isnan(column.values)):
            return replace(each, kind="number")
    names = sorted(name for name in _names(cells)[1] if not is_blank(name))
    categories = tuple(sorted({_plain(name): name for name in names}.values()))
    if len(categories) > MAX_CATEGORIES:
        raise UserError(
            f"{each.name} has {len(categories):,} different texts, such as {quoted(names[0])}. "
            f"An input is a number, or one of up to {MAX_CATEGORIES:,} categories."
        )
    return replace(each, kind="category", categories=categories)


def as_text(cell: Any) -> str:
    """A cell as a file would hold it, so that 2, 2.0 and "2" are one name."""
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
    return " ".join(folded(name).split())
