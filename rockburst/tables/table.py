"""A user's table as it was read: every row, with its inputs or the reason why it has none."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.mechanics.ground import criteria_columns
from rockburst.tables.names import listed, seen
from rockburst.tables.stretches import Locations
from rockburst.task.cells.grades import Grades
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements
from rockburst.task.questions import Question
from rockburst.task.remarks import joined


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    task: Task
    """With the kind and the categories of every input settled."""
    title: str
    """The line above the header, or ""."""
    cells: pd.DataFrame
    """The user's own columns as text, by row number."""
    headers: dict[str, str]
    """The header of each quantity that the table has."""
    unused: list[str]
    """The headers of the columns that play no part in the answer."""
    numbers: dict[str, np.ndarray]
    """The quantities whose cells are all plain numbers or blank, in the file's own units."""
    measured: Measurements
    """The task's inputs in the task's units, derived where need be."""
    converted: tuple[str, ...]
    """The inputs that are not as the file has them, because of a unit or a derivation."""
    ground: dict[str, np.ndarray]
    """What the survey says beside the inputs, such as the largest in-situ stress."""
    assumptions: np.ndarray
    """For each row, what was derived or assumed and what to beware of, or ""."""
    problems: np.ndarray
    """For each row, why it cannot be graded, or ""."""
    locations: Locations
    grades: Grades | None
    sites: pd.Series | None
    remarks: list[str]
    """How the file as a whole was read."""

    @property
    def rows(self) -> np.ndarray:
        return self.cells.index.to_numpy()

    @property
    def spans(self) -> np.ndarray:
        """Where each row starts and ends in metres, as (rows, 2). NaN is unknown."""
        return self.locations.spans

    @property
    def drives(self) -> np.ndarray:
        """The name of each row's drive, or "" where the table names none."""
        return self.locations.drives

    @property
    def good(self) -> np.ndarray:
        return self.problems == ""

    @property
    def labels(self) -> pd.Series:
        """What the user calls each row: its chainage, or else the first unused column."""
        start, end = self.column("chainage"), self.column("chainage_to")
        if start is not None and end is not None:
            return (start + "–" + end).str.strip("–").rename("Chainage")
        if start is not None:
            return start
        if self.unused:
            return self.cells[self.unused[0]]
        return pd.Series("", self.cells.index, name="")

    def column(self, name: str) -> pd.Series | None:
        return self.cells[self.headers[name]] if name in self.headers else None

    def require(self, name: str) -> None:
        """Ask which column holds the grade or the site, unless one was found."""
        if name not in self.headers:
            raise Question(
                "column",
                f"{self.path.name} has no column for {name}. {seen(self.cells)} Which is it?",
                {f"{name}={header}": header for header in self.unused},
            )

    def notes(self) -> list[str]:
        """What the user should know about how the file was read. Unused columns come first."""
        unused = [f"Columns not used: {listed(self.unused)}."] if self.unused else []
        return [*unused, *self.remarks]

    def criteria(self, client: Iterable[Criterion] = ()) -> pd.DataFrame:
        """By row number: the criteria that need more than the inputs, then the client's own."""
        values = np.where(self.good[:, None], self.measured.values, np.nan)
        columns = criteria_columns(self.task, values, self.ground, client)
        return pd.DataFrame(columns, self.cells.index)


def graded(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    """Each row's `grade`, counted from 0, and `site`, NaN where blank; and all its problems."""
    columns = {
        "grade": np.nan if table.grades is None else table.grades.values,
        "site": np.nan if table.sites is None else table.sites,
    }
    wrong = [] if table.grades is None else [table.grades.problems]
    return pd.DataFrame(columns, table.cells.index), joined(table.problems, *wrong)
