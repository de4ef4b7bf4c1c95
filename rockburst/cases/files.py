"""A user's own graded cases."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.schema import INPUTS
from rockburst.tables.headers import OPTION
from rockburst.tables.labels import graded
from rockburst.tables.layout import seen
from rockburst.tables.reader import read_table
from rockburst.task.validation import listing, row_list


def file_rows(
    path: Path, columns: dict[str, str], grades: str | None, sheet: str | None = None
) -> pd.DataFrame:
    """The inputs, `grade` (0 to 3), `site` and `source` of each complete row of a file.

    A graded row with a wrong value stops the reading. Rows that only lack a grade, σt or Wet
    are not wrong, but teach nothing: they are left out, and listed on standard error.
    """
    table = read_table(path, columns, sheet, labels=("grade", "site"))
    if "grade" not in table.headers:
        raise UserError(
            f"{path} has no column for grade. {seen(table.cells)} Name it with {OPTION}."
        )
    labels, problems = graded(table, grades)
    ungraded = labels["grade"].isna().to_numpy() & (problems == table.problems)
    problems = np.where(ungraded, "", problems)
    if problems.any():
        raise UserError(
            f"{path} has rows that cannot be learned from. Correct or remove them:\n"
            + listing(table.rows, problems)
        )
    rows = pd.DataFrame(table.inputs, table.cells.index, list(INPUTS)).join(labels)
    gaps = rows[[*INPUTS, "grade"]].isna()
    gaps.loc[ungraded, list(INPUTS)] = False
    lacking = [f"no {n} in {row_list(table.rows[gaps[n]])}" for n in gaps if gaps[n].any()]
    rows = rows[~gaps.any(axis=1)].reset_index(drop=True)
    if rows.empty:
        raise UserError(f"{path} has no complete case: {'; '.join(lacking)}. {seen(table.cells)}")
    notes = table.notes()
    if (header := table.headers["grade"]).casefold() != "grade":
        notes.append(f"Grades were read from the column {header!r}.")
    if table.derived.any():
        notes.append(f"Inputs were derived in {row_list(table.rows[table.derived != ''])}.")
    if lacking:
        count = f"{len(gaps) - len(rows):,} of {len(gaps):,}"
        notes.append(f"{count} rows of {path.name} are left out: {'; '.join(lacking)}.")
    for note in notes:
        print(note, file=sys.stderr)
    return rows.astype({"grade": int, "site": object}).assign(source=path.name)
