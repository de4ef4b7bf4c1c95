"""What scikit-learn's `X` and `y` mean: which task they are of, and which grade each label is."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import check_array, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from rockburst.cases.tasks import TaskLike, find_task
from rockburst.task.definition import Grade, Task
from rockburst.task.loading import make_task
from rockburst.task.shipped import shipped
from rockburst.task.validation import observed_grades, settle

NOT_INPUTS = ["site", "source"]
UNKNOWN_ORDER = (
    "The order of these grades is not known. Give y as whole numbers that rise with the grade, "
    "or as an ordered Categorical."
)


def is_named(X: Any) -> bool:
    """Tell whether `X` is a data frame whose columns have names."""
    return isinstance(X, pd.DataFrame) and all(isinstance(name, str) for name in X.columns)


def as_frame(X: Any, names: Any = None) -> pd.DataFrame:
    """Make `X` a data frame. An array's columns take these names, or else x0, x1 and so on."""
    if is_named(X):
        return X
    values = check_array(X, dtype=None if names is not None else float, ensure_all_finite=False)
    names = [f"x{column}" for column in range(values.shape[1])] if names is None else names
    if values.shape[1] != len(names):
        raise ValueError(
            f"X has {values.shape[1]} features, but RockburstClassifier is expecting "
            f"{len(names)} features as input."
        )
    return pd.DataFrame(values, columns=list(names))


def category_order(y: Any) -> pd.Index | None:
    """Give the categories of an ordered Categorical, or None for any other `y`."""
    dtype = getattr(y, "dtype", None)
    return dtype.categories if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered else None


def interpret(X: Any, y: Any, given_task: TaskLike | None) -> tuple[Task, pd.DataFrame, np.ndarray]:
    """Work out the task, the inputs as a data frame, and each row's grade, counted from 0."""
    order = category_order(y)
    labels = column_or_1d(y, warn=True)
    check_classification_targets(labels)
    if given_task is not None:
        task = find_task(given_task)
        frame = as_frame(X, task.input_names)
        unused = set(frame) - {*task.input_names, *NOT_INPUTS}
        if unused:
            raise ValueError(f"The task has no input {', '.join(sorted(unused))}.")
        return settle(task, frame), frame, grade_numbers(task, labels)
    frame = as_frame(X)
    task = _task_of([name for name in frame if name not in NOT_INPUTS])
    distinct = np.unique(labels)
    worded = labels.dtype.kind not in "biuf"
    if order is None and task.name != "table" and (worded or _spans(task, distinct)):
        return settle(task, frame), frame, grade_numbers(task, labels)
    if order is None and worded and len(distinct) > 2:
        raise ValueError(UNKNOWN_ORDER)
    ranked = pd.Index(distinct if order is None else order)
    if len(ranked) < 2:
        raise ValueError("There is no order to learn from one class.")
    grades = tuple(Grade(str(label)) for label in ranked)
    if task.grade_names != tuple(grade.name for grade in grades):
        task = replace(task, grades=grades, criteria=(), baseline=None)
    return settle(task, frame), frame, ranked.get_indexer(labels)


def grade_numbers(task: Task, labels: np.ndarray) -> np.ndarray:
    """Number the grades from 0, given labels that are the task's names for them or numbers."""
    named = np.isin(labels.astype(str), task.grade_names).all()
    if labels.dtype.kind in "iuf" and not named:
        if not np.isin(labels, range(len(task.grades))).all():
            raise ValueError(f"Grades that are numbers run from 0 to {len(task.grades) - 1}.")
        return labels.astype(int)
    grades = observed_grades(task, labels)
    if np.isnan(grades).any():
        raise ValueError("Some rows have no grade.")
    return grades.astype(int)


def _spans(task: Task, labels: np.ndarray) -> bool:
    """Tell whether these sorted labels run from 0 to the number of the task's worst grade."""
    return labels[0] == 0 and labels[-1] == len(task.grades) - 1


def _task_of(columns: list[str]) -> Task:
    """Choose the design task if the columns have its required inputs. Others are inputs too."""
    design = shipped("task", "design")
    required = {name for name, each in design["inputs"].items() if not each.get("optional")}
    if not required <= set(columns):
        return make_task({"name": "table", "extra": columns, "grades": [0, 1]})
    derived = set(columns) & set(design["derived"])
    if derived:
        raise ValueError(f"Leave {', '.join(sorted(derived))} out of X: it is worked out inside.")
    return make_task(design | {"extra": [name for name in columns if name not in design["inputs"]]})
