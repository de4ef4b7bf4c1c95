"""A site's log of observed grades, as it was read from a file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.site.log import Entries
from rockburst.tables.table import Table, graded
from rockburst.task.measurements import Measurements


@dataclass(frozen=True, eq=False)
class Log:
    """A table of stretches that have been driven. A row with a blank grade was not observed."""

    table: Table

    def __post_init__(self) -> None:
        self.table.require("grade")

    @cached_property
    def grades(self) -> np.ndarray:
        """Each row's grade from 0, or NaN where it is blank or cannot be read."""
        return graded(self.table)[0]["grade"].to_numpy(float)

    @cached_property
    def problems(self) -> np.ndarray:
        """For each row, what is wrong with its cells, or ""."""
        return graded(self.table)[1]

    def entries(self, design: Table) -> Entries:
        """Give the graded rows' inputs, places and grades, to be matched to the design table.

        A row with a wrong input keeps its grade and its place, so that its burst is not lost.
        """
        own, good = self.table.measured, self.table.good[:, None]
        measured = Measurements(
            np.where(good, own.values, np.nan),
            np.where(good, own.half_ranges, 0),
            np.where(good, own.deviations, 0),
        )
        return Entries.of(measured, self.table.locations, self.grades, self.copies_in(design))

    def copies_in(self, design: Table) -> np.ndarray:
        """For each row, give the position of the same row in another table, or -1.

        Rows are the same if they agree in every column of the log, its grade included.
        """
        own = self.table.cells
        if not own.columns.isin(design.cells.columns).all():
            return np.full(len(own), -1)
        return _numbered(design.cells[own.columns]).get_indexer(_numbered(own))


def _numbered(cells: pd.DataFrame) -> pd.MultiIndex:
    """Give each row a key of its cells and of how many equal rows stand above it."""
    repeats = cells.groupby(list(cells), sort=False).cumcount()
    return pd.MultiIndex.from_arrays([*(column for _, column in cells.items()), repeats])
