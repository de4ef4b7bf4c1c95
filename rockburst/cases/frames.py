"""Graded cases as data frames, for use with scikit-learn."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path

import pandas as pd

from rockburst.cases.files import file_rows
from rockburst.cases.published import published_rows
from rockburst.cases.table import Cases, assemble
from rockburst.task.definition import Task
from rockburst.task.loading import shipped_task


def load_cases(task: str | Task = "design") -> pd.DataFrame:
    task = shipped_task(task) if isinstance(task, str) else task
    return _frame(assemble("published", task, published_rows(task)))


def read_cases(
    path: str | PathLike[str],
    task: str | Task = "design",
    *,
    columns: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    grades: str | None = None,
) -> pd.DataFrame:
    task = shipped_task(task) if isinstance(task, str) else task
    path = Path(path).expanduser()
    return _frame(assemble(path.name, task, file_rows(path, dict(columns or {}), grades, sheet)))


def _frame(cases: Cases) -> pd.DataFrame:
    return cases.distinct[[*cases.columns, "site"]]
