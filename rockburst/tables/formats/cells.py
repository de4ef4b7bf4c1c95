"""A sheet or a text file as a grid of text. Rows are numbered from 1, as in a spreadsheet."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import pandas as pd

from rockburst.tables.limits import Limits

HEAD_ROWS = 50
"""The header is looked for in this many rows."""
Score = Callable[[list[str]], int]
"""How much a row looks like the header of a table."""
TABLE_SCORE = 3
"""The least score of a header that names two quantities."""
_BATCH = 200_000


@dataclass(frozen=True, eq=False)
class Sheet:
    """One sheet of a workbook, or a whole text file.

    Attributes:
        path: The file.
        cells: The rows and columns that are not blank. NaN is where a line has ended early.
        name: The sheet's name, or None for a text file.
        hidden_rows: The numbers of the rows that a spreadsheet does not show.
        struck_rows: Those of the rows in which some text is struck out.
        warnings: What could not be read of the file.
    """

    path: Path
    cells: pd.DataFrame
    name: str | None = None
    hidden_rows: Collection[int] = ()
    struck_rows: Collection[int] = ()
    warnings: Sequence[str] = ()

    @property
    def title(self) -> str:
        """What a message calls it, such as `project.xlsx (Lab)`."""
        return f"{self.path.name} ({self.name})" if self.name else self.path.name

    def best_score(self, score: Score) -> int:
        """Score the row that looks most like a header."""
        return max(map(score, self.cells.head(HEAD_ROWS).fillna("").to_numpy().tolist()), default=0)


def grid_of(path: Path, rows: Iterable[list[str]], limits: Limits) -> pd.DataFrame:
    """Collect the rows that have text, by their numbers. Stop at the first that is over a limit."""
    # In batches, because a Python string takes ten times the room of a cell in a frame.
    parts: list[pd.DataFrame] = []
    batch: dict[int, list[str]] = {}
    height = width = most_rows = 0
    for number, row in enumerate(rows, 1):
        if len(row) > width or height >= most_rows:
            width = max(width, len(row))
            limits.check(path, rows=height + 1, columns=width, cells=(height + 1) * width)
            most_rows = min(limits.rows, limits.cells // max(width, 1))
        if any(row):
            batch[number] = row
            height += 1
        if len(batch) * width >= _BATCH:
            parts.append(_frame(batch))
            batch = {}
    if batch:
        parts.append(_frame(batch))
    if not parts:
        return pd.DataFrame()
    return pd.concat([part.reindex(columns=range(width)).astype("str") for part in parts])


def trimmed(grid: pd.DataFrame) -> pd.DataFrame:
    """Strip the spaces around each cell, and drop the rows and columns that are then blank."""
    if grid.empty:
        return grid
    grid = pd.DataFrame({column: cells.str.strip() for column, cells in grid.items()})
    filled = grid.notna() & grid.ne("")
    return grid.loc[filled.any(axis=1), filled.any()]


def _frame(rows: dict[int, list[str]]) -> pd.DataFrame:
    """Make a data frame of text from rows by their numbers. Short rows end in NaN."""
    return pd.DataFrame(dict(enumerate(zip_longest(*rows.values()))), list(rows), dtype="str")
