"""One column of cells as numbers, each with its range or its deviation."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.task.cells.categories import categories_in
from rockburst.task.cells.numerals import PLAIN, estimate, quoted
from rockburst.task.definition import Input
from rockburst.task.language import _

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
        """Make a column whose values have no uncertainty."""
        zeros = np.broadcast_to(0.0, values.shape)
        return cls(values, zeros, zeros, {})

    @classmethod
    def blank(cls, count: int) -> Self:
        """Make a column of this many missing values."""
        return cls.exact(np.broadcast_to(np.nan, count))

    @property
    def uncertain(self) -> bool:
        """Whether any row has a range or a deviation."""
        return bool(self.half_ranges.any() or self.deviations.any())

    def __getitem__(self, rows: np.ndarray) -> Self:
        """Take the rows at these positions, which may repeat."""
        faulty = np.flatnonzero(np.isin(rows, list(self.faults))).tolist()
        faults = {at: self.faults[int(rows[at])] for at in faulty}
        return type(self)(self.values[rows], self.half_ranges[rows], self.deviations[rows], faults)

    def scaled(self, factor: float | np.ndarray) -> Self:
        """Multiply the values and their uncertainty by one factor, or by one for each row."""
        if not self.uncertain:
            return replace(self, values=self.values * factor)
        spreads = self.half_ranges * abs(factor), self.deviations * abs(factor)
        return type(self)(self.values * factor, *spreads, self.faults)

    @property
    def filled(self) -> np.ndarray:
        """The rows that have a value, or a fault in place of one."""
        filled = ~np.isnan(self.values)
        filled[list(self.faults)] = True
        return filled

    def updated(self, rows: np.ndarray, other: Column) -> Self:
        """Take the other column's values in the rows where the mask `rows` is true."""
        values = np.where(rows, other.values, self.values)
        if not (self.uncertain or other.uncertain):
            return replace(self, values=values)
        half_ranges = np.where(rows, other.half_ranges, self.half_ranges)
        deviations = np.where(rows, other.deviations, self.deviations)
        return type(self)(values, half_ranges, deviations, self.faults)

    def refusing(self, reasons: dict[int, str]) -> Self:
        """Put these faults in place of values, by position. An earlier fault stays."""
        if not reasons:
            return self
        values = self.values.copy()
        values[list(reasons)] = np.nan
        return replace(self, values=values, faults=reasons | self.faults)


def read_numbers(cells: pd.Series, decimal: str | None = None) -> Column:
    """Read cells as numbers, ranges or means. `decimal` is the table's mark, if it is known."""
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


def settled(each: Input, cells: pd.Series, decimal: str | None = None) -> Input:
    """Decide from the cases whether an input is a number or a category, and list its categories.

    It is a number if at least half of the filled cells are, so that a stray word is an error in
    its row and does not turn the column into categories.
    """
    if each.kind == "number" or each.categories:
        return replace(each, kind=each.kind or "category")
    if each.kind is None and not isinstance(cells.dtype, pd.CategoricalDtype):
        column = read_numbers(cells, decimal)
        if len(column.faults) <= np.count_nonzero(~np.isnan(column.values)):
            return replace(each, kind="number")
    categories = categories_in(cells)
    if len(categories) > MAX_CATEGORIES:
        raise UserError(
            _(
                "{name} has {count} texts, such as {example}. An input is a number, or one of up "
                "to {limit} categories."
            ).format(
                name=each.name,
                count=f"{len(categories):,}",
                example=quoted(categories[0]),
                limit=f"{MAX_CATEGORIES:,}",
            )
        )
    return replace(each, kind="category", categories=categories)
