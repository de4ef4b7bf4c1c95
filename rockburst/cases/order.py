"""The order of a table's rows: in time, or along each drive."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.chainage import read_chainages
from rockburst.tables.dates import read_dates
from rockburst.tables.names import its_headers
from rockburst.tables.table import Table
from rockburst.task.cells.columns import read_numbers
from rockburst.task.cells.numerals import decimal_mark
from rockburst.task.remarks import row_list

FEWEST_DATES = 10
"""A column with fewer dates names campaigns or reports, and is not taken for the order unasked."""
_LIKE_A_DATE = r"\w+\W+\w+\W+\d|\d+ ?年"
"""A quick first test, which spares most columns from being read as dates."""
_SAMPLED_ROWS = 50


@dataclass(frozen=True, eq=False)
class Order:
    """Which rows come before which. Each array has one item for each row."""

    description: str
    """What the rows are ordered by, such as "the dates in 'time'"."""
    values: np.ndarray
    """Numbers that rise from earlier to later along each drive."""
    drives: np.ndarray
    """Only rows with the same name here are earlier or later than each other."""
    labels: np.ndarray
    """Each row's date or chainage, as the table writes it."""
    header: str | None = None
    """The column that gives the order, if it is not simply that of the rows."""
    problem: str = ""
    """Why the rows cannot be put in this order. It matters only to a test that needs the order."""

    @classmethod
    def of_file(cls, count: int) -> Self:
        """Take `count` rows to be in order as they stand."""
        numbers = np.arange(1, count + 1)
        unnamed = np.full(count, "", object)
        return cls("their place in the file", numbers, unnamed, numbers.astype(str))

    def __getitem__(self, rows: np.ndarray) -> Self:
        return replace(
            self, values=self.values[rows], drives=self.drives[rows], labels=self.labels[rows]
        )

    def steps(self) -> np.ndarray:
        """Count, for each row, the earlier rows of its drive. Rows that tie have the same count."""
        if self.problem:
            raise UserError(self.problem)
        return pd.Series(self.values).groupby(self.drives).rank("min").to_numpy(int) - 1


def find_order(table: Table, kept: np.ndarray, header: str | None = None) -> Order | None:
    """Find the order of some rows of a table, from a column of dates or else of chainages.

    Args:
        table: A table that was read with its chainage.
        kept: Marks the rows that are wanted.
        header: The column that the user named. It may also hold plain numbers.

    Returns:
        None if no column was named, and none is plainly one of dates or chainages.
    """
    cells = table.cells[kept]
    if header is not None and header not in cells:
        raise UserError(f"data.order names {header!r}, which is no header. {its_headers(cells)}")
    if header is None:
        dated = [name for name in cells if _holds_dates(cells[name])]
        dated = [name for name in dated if cells[name].nunique() >= FEWEST_DATES]
        if dated:
            return _agreed([_checked(_by_date(cells[name]), cells[name]) for name in dated])
        # A column that is headed as dates may hold a spreadsheet's day numbers, or be unreadable.
        header = table.headers.get("date")
        if header is None or cells[header].nunique() < FEWEST_DATES:
            header = _chainage_header(table, kept)
    if header is None:
        return None
    if _holds_dates(cells[header]):
        return _checked(_by_date(cells[header]), cells[header])
    return _checked(_along_drives(table, kept, header), cells[header])


def block_numbers(drives: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Number blocks of neighbouring rows, which intervals resample whole since they are alike.

    A block is as long as the square root of the number of rows, so that a longer record has both
    more blocks and longer ones. Rows that tie stay in one block, and no block spans two drives.
    """
    length = round(np.sqrt(len(steps)))
    return pd.Series(steps).groupby([drives, steps // length]).ngroup().to_numpy()


def _holds_dates(cells: pd.Series) -> bool:
    """Tell whether most of a column's first filled cells are dates."""
    written = cells[cells != ""].head(_SAMPLED_ROWS)
    if not written.str.match(_LIKE_A_DATE).mean() > 0.5:
        return False
    try:
        return bool(np.mean(np.isnat(read_dates(written))) < 0.5)
    except UserError:  # They are dates, though these few do not show which part is the month.
        return True


def _by_date(cells: pd.Series) -> Order:
    """Order all rows by a column of dates, whichever drive they are on."""
    header = str(cells.name)
    order = replace(
        Order.of_file(len(cells)), description=f"the dates in {header!r}", header=header
    )
    try:
        dates = read_dates(cells)
    except UserError as error:
        return replace(order, problem=f"The column {cells.name!r} cannot be read. {error}")
    seconds = np.where(np.isnat(dates), np.nan, dates.astype(float))
    return replace(order, values=seconds, labels=cells.to_numpy(str))


def _agreed(orders: list[Order]) -> Order:
    """Give the first sound order, with a problem if another column of dates contradicts it."""
    first, *others = [order for order in orders if not order.problem] or orders[:1]
    for other in others:
        by_both = np.lexsort((other.values, first.values))
        if (np.diff(other.values[by_both]) < 0).any():
            problem = (
                f"The rows are in one order by {first.description}, and in another by "
                f"{other.description}. Choose one with data.order=HEADER."
            )
            return replace(first, problem=problem)
    return first


def _chainage_header(table: Table, kept: np.ndarray) -> str | None:
    """Find the column of chainages: by its header, or as the starts of stretches that join up."""
    if table.locations.has_chainage[kept].any():
        return table.headers["chainage"]
    if "chainage" in table.task.input_names:
        return table.headers.get("chainage")
    for start, end in pairwise(table.cells.columns):
        starts, ends = (table.cells[name][kept].head(_SAMPLED_ROWS) for name in (start, end))
        # A column that holds the previous row's measurement would also join up, but not rise.
        joins_up = np.mean(ends == starts.shift(-1)) > 0.5
        if joins_up and abs(np.sign(_numbers(ends) - _numbers(starts)).mean()) == 1:
            return start
    return None


def _along_drives(table: Table, kept: np.ndarray, header: str) -> Order:
    """Order the rows of each site, drive and face by a column of chainages or other numbers."""
    cells, places = table.cells[header][kept], table.locations[kept]
    is_chainage = header == table.headers.get("chainage") and bool(places.has_chainage.any())
    names = [places.drives, places.faces]
    if table.sites is not None:
        names.insert(0, table.sites[kept].fillna("").to_numpy(object))
    values = places.spans[:, 0] if is_chainage else _numbers(cells)
    if np.isnan(values).all():
        chainages = read_chainages(cells)
        values, is_chainage = chainages.ends[:, 0], True
        names.append(chainages.prefixes)
    drives = np.array([" ".join(filter(None, row)) for row in zip(*names, strict=True)], object)
    description = f"{header!r} along each drive" if len(set(drives)) > 1 else repr(header)
    if is_chainage:
        # A drive that is listed with falling chainage is taken to have been driven that way.
        falling = pd.Series(values).groupby(drives).transform(_falls)
        if falling.any():
            values = np.where(falling, -values, values)
            description += ", falling where the file lists it so"
    return Order(description, values, drives, cells.to_numpy(str), header)


def _falls(values: pd.Series) -> bool:
    """Tell whether these values fall at least once and never rise."""
    return values.is_monotonic_decreasing and not values.is_monotonic_increasing


def _numbers(cells: pd.Series) -> np.ndarray:
    """Read text cells as numbers, by their own decimal mark. An unreadable one is NaN."""
    return read_numbers(cells, decimal_mark(cells.drop_duplicates())).values


def _checked(order: Order, cells: pd.Series) -> Order:
    """Give the order a problem if some row has no place in it."""
    unknown = np.isnan(order.values)
    if order.problem or not unknown.any():
        return order
    problem = (
        f"The column {cells.name!r} has no date, chainage or number that can be read in "
        f"{row_list(cells.index.to_numpy()[unknown])}. Correct that, name another column with "
        "data.order=HEADER, or give protocol=case if the order does not matter."
    )
    return replace(order, problem=problem)
