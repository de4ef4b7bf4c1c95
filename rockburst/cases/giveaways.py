"""Inputs that fool a model: an id, a row number, or a copy of the grade."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.task.definition import Input, Task

FEWEST_ROWS = 20
"""In a smaller table, a real measurement could look like any of these by chance."""
NEARLY_ALL = 0.9
COPY_ERRORS = 0.05
"""A copy of the grade makes at most this share of the errors of guessing the commonest grade."""
FEWEST_RARER_CASES = 5
_ID_HEADER = re.compile(r"(?i)(^|[\s_.-])(id|no|nr|index|row|serial)\.?$|序号|编号|^#$")


def giveaways(task: Task, cases: pd.DataFrame) -> dict[str, str]:
    """Find the inputs that would fool a model, and say why each would.

    Args:
        task: What the columns mean. An input to which it gives a symbol is a known measurement,
            and is not examined.
        cases: The inputs, and `grade`.
    """
    reasons = {}
    for each in task.inputs:
        known = cases[cases[each.name].notna()]
        if each.symbol or len(known) < FEWEST_ROWS:
            continue
        values, grades = known[each.name], known["grade"].to_numpy(int)
        if _is_id(each, values):
            reasons[each.name] = "only names or numbers the rows, as an id does"
        elif _is_copy(each, values, grades):
            reasons[each.name] = "gives the grade away, as a copy of the target does"
    return reasons


def refuse_giveaways(task: Task, cases: pd.DataFrame, allowed: Collection[str] = ()) -> None:
    """Raise a `UserError` that names each input that would fool a model, unless it is allowed."""
    for name in allowed:
        if name not in task.input_names:
            inputs = ", ".join(task.input_names)
            raise UserError(f"data.allow names {name}, which is none of {inputs}.")
    reasons = giveaways(task, cases)
    refused = [f"The input {name!r} {why}." for name, why in reasons.items() if name not in allowed]
    if refused:
        insist = f"'data.allow=[{','.join(reasons)}]' (in Python, allow={list(reasons)})"
        raise UserError(
            f"{' '.join(refused)} A model would score well here, and fail on new rows. Leave it "
            f"out of the inputs. If it is really measured before the grade is known, give {insist}."
        )


def _is_id(column: Input, values: pd.Series) -> bool:
    """Whether nearly every row has its own label, or its own number in a count of the rows."""
    if values.nunique() < NEARLY_ALL * len(values):
        return False
    if column.kind == "category":
        return True
    if (values % 1 != 0).any():
        return False
    counts_up = np.mean(np.diff(np.unique(values)) == 1) >= NEARLY_ALL
    return bool(counts_up or _ID_HEADER.search(column.name))


def _is_copy(column: Input, values: pd.Series, grades: np.ndarray) -> bool:
    """Whether this one column gives nearly every grade: as another code, or by thresholds."""
    counts = np.bincount(grades)
    rarer_cases = len(grades) - counts.max()
    if rarer_cases < FEWEST_RARER_CASES:
        return False
    errors = []
    if values.nunique() <= 3 * len(counts):
        errors.append(len(grades) - pd.crosstab(values.to_numpy(), grades).max(axis=1).sum())
    if column.kind != "category":
        for ascending in (True, False):
            ranks = values.rank(ascending=ascending).to_numpy(int) - 1
            errors.append(np.sum(np.sort(grades)[ranks] != grades))
    return bool(errors) and min(errors) <= COPY_ERRORS * rarer_cases
