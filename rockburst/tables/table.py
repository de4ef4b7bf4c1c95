"""A user's table as it was read: every row, with its inputs or the reason why it has none."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.mechanics.ground import criteria_columns
from rockburst.mechanics.stress_lines import StressLine
from rockburst.tables.names import its_headers, listed
from rockburst.tables.stretches import Locations
from rockburst.task.cells.grades import Grades, could_be_grades
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements
from rockburst.task.questions import Question
from rockburst.task.remarks import joined


@dataclass(frozen=True, eq=False)
class Table:
    """A table as it was read. Each array has an item for each row of `cells`."""

    path: Path
    sheet: str | None
    """The sheet that was read, or None for a text file."""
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
    judged: np.ndarray
    """The grade by judgement, counted from 0, of each row whose rock was not tested. Else NaN."""
    cover: np.ndarray | None
    """(rows, 2): the metres of cover at each row's lower and higher chainage, if it is given."""
    rock_units: pd.Series | None
    """The name of each row's rock unit, or NaN, if the table has a column for it."""
    warnings: list[str]
    """What the sheet does not show as it was read, such as hidden rows."""
    remarks: list[str]
    """How the file as a whole was read."""
    advice: str = ""
    """A setting under which some of the wrong rows could be used, or ""."""
    joined: bool = False
    """Whether `cells` were written by joining or splitting the user's tables."""
    stress_lines: Sequence[StressLine] = ()
    """The lines that were fitted to a project's measured stresses."""

    @property
    def rows(self) -> np.ndarray:
        """The number of each row, as a spreadsheet shows it."""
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
        """Which rows a model can grade: those with no problem and no grade by judgement."""
        return (self.problems == "") & np.isnan(self.judged)

    def require(self, name: str) -> None:
        """Ask which column holds the grade or the site, unless one was found."""
        if name in self.headers:
            return
        fitting = [
            header
            for header in self.cells
            if header in self.unused or header in map(self.headers.get, ("level", "drive"))
            if name != "grade" or could_be_grades(self.task, self.cells[header])
        ]
        if fitting:
            question = _("{file} has no column for {name}. {headers} Which is it?")
        else:
            question = _("{file} has no column for {name}. {headers} None has such values.")
        question = question.format(file=self.path.name, name=name, headers=its_headers(self.cells))
        raise Question("column", question, {f"{name}={header}": header for header in fitting})

    def notes(self) -> list[str]:
        """List what the user should know about the reading: warnings, unused columns, the rest."""
        notes = list(self.warnings)
        if self.unused:
            notes.append(_("Columns not used: {headers}.").format(headers=listed(self.unused)))
        return [*notes, *self.remarks, *filter(None, [self.advice])]

    def criteria(self, client: Iterable[Criterion] = ()) -> pd.DataFrame:
        """Work out the criteria that need more than the inputs, and the client's, by row number."""
        values = np.where(self.good[:, None], self.measured.values, np.nan)
        columns = criteria_columns(self.task, values, self.ground, client)
        return pd.DataFrame(columns, self.cells.index)


def graded(table: Table) -> tuple[pd.DataFrame, np.ndarray]:
    """Give each row's `grade` (from 0) and `site`, NaN where blank, and all its problems."""
    columns = {
        "grade": np.nan if table.grades is None else table.grades.values,
        "site": np.nan if table.sites is None else table.sites,
    }
    wrong = [] if table.grades is None else [table.grades.problems]
    return pd.DataFrame(columns, table.cells.index), joined(table.problems, *wrong)
