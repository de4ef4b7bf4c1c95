"""Graded cases as data frames, for use with scikit-learn."""

import logging
from collections.abc import Collection, Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from rockburst.cases.files import read_case_file
from rockburst.cases.published import published_rows
from rockburst.cases.summary import remarks
from rockburst.cases.table import Cases, assemble
from rockburst.cases.tasks import TaskLike, find_task
from rockburst.tables.options import ReadOptions


def load_cases(task: TaskLike = "design") -> pd.DataFrame:
    """The published cases, without their repeats, in the order in which a sweep uses them.

    They are downloaded on first use, unless `ROCKBURST_DATA` names a folder that holds them.

    Args:
        task: `"design"` or `"microseismic"`.

    Returns:
        One row for each case: the task's inputs, `grade` (an integer, 0 for the mildest) and
        `site`. Give `site` as `groups` to a splitter. The microseismic cases are from one
        project, so there each case is a group of its own.

    Examples:
        >>> cases = load_cases()
        >>> list(cases)
        ['sigma_theta', 'sigma_c', 'sigma_t', 'wet', 'grade', 'site']
        >>> len(cases), cases["site"].nunique()
        (320, 43)
    """
    found = find_task(task)
    return _frame(assemble("published", found, published_rows(found)))


def read_cases(
    path: str | PathLike[str],
    task: TaskLike = "design",
    *,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    grades: str | None = None,
    stresses: str | None = None,
    compression: str | None = None,
    unreadable: str | None = None,
    allow: Collection[str] = (),
) -> pd.DataFrame:
    """Your own graded cases, read as a sweep reads them with `data=file`.

    Repeats are dropped, and sites that share a rock are joined. What was left out or joined is
    logged as warnings of the logger `rockburst`.

    Args:
        path: A CSV, TSV or Excel file.
        task: The name of a shipped task, the path of a task's YAML file, or that file's values.
        columns: Headers that are not recognised, as in `{"sigma_c": "Strength"}`.
        sheet: The sheet of a workbook.
        encoding: That of a text file. UTF-8 by default.
        grades: The scale of grades that are numerals: `0-3`, `1-4`, `roman-none-first` or
            `roman-light-first`.
        stresses: Whether σ1 and σ3 are `in-situ`, or `induced` at the wall.
        compression: `negative`, if compressive stresses have a minus sign.
        unreadable: `missing`, to count a cell such as `< 5` as blank.
        allow: Inputs to accept although they look like an id or a copy of the target.

    Returns:
        The same columns as `load_cases`. If the file names no site, `site` numbers the rocks.

    Examples:
        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     path = Path(folder, "cases.csv")
        ...     _ = path.write_text("depth,burst\\n500,no\\n900,yes\\n", encoding="utf-8")
        ...     task = {"inputs": ["depth"], "target": "burst", "grades": ["no", "yes"]}
        ...     read_cases(path, task)["grade"].tolist()
        [0, 1]
    """
    path = Path(path).expanduser()
    options = ReadOptions(
        dict(columns or {}), sheet, encoding, grades, stresses, compression, unreadable
    )
    file = read_case_file(path, find_task(task), options, allow=allow)
    cases = assemble(path.name, file.task, file.rows)
    for note in (*file.notes, *remarks(cases)):
        logging.getLogger("rockburst").warning(note)
    return _frame(cases)


def _frame(cases: Cases) -> pd.DataFrame:
    """Give the cases without their repeats, as a table of inputs, grade and site."""
    return cases.distinct[[*cases.columns, "site"]]
