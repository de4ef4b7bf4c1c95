"""A user's table and a model's answer for every row of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rockburst.model.fitted import Model
from rockburst.tables.names import distinct
from rockburst.tables.table import Table
from rockburst.task.criteria import Criterion
from rockburst.task.remarks import joined


def answer_rows(
    model: Model, table: Table, logged: np.ndarray, criteria: Sequence[Criterion]
) -> pd.DataFrame:
    """By row number: `length`, the model's columns, the further criteria and `problem`.

    A row with a `logged` grade, which the model has learned from, gets the answer that it would
    have had before it was seen, and that grade as `observed`.
    """
    good, index, seen = table.good, table.cells.index, ~np.isnan(logged)
    answers = model.describe(table.measured[good], index[good], seen[good] if seen.any() else None)
    if (table.assumptions != "").any():
        answers["flags"] = joined(table.assumptions[good], answers["flags"].to_numpy(object))
    answers = answers.reindex(index)
    for name, values in table.criteria(criteria).items():
        answers.insert(answers.columns.get_loc("flags"), name, values)
    if seen.any():
        names = dict(enumerate(model.task.grade_names))
        answers.insert(0, "observed", pd.Series(logged, index).map(names))
    lengths = np.diff(table.spans)[:, 0].round(6)
    if (lengths > 0).any():
        answers.insert(0, "length", np.where(lengths > 0, lengths, np.nan))
    return answers.assign(problem=table.problems)


def combined(table: Table, answers: pd.DataFrame) -> pd.DataFrame:
    """The user's columns, the inputs that are not as the user wrote them, and the answers."""
    own = table.cells.copy(deep=False)
    for name, values in table.numbers.items():
        # As numbers, so that the output has one decimal mark.
        if not np.isinf(values).any():
            own[table.headers[name]] = values
    used = {
        f"used_{name}": np.where(table.good, values.round(9), np.nan)
        for name, values in zip(table.task.input_names, table.measured.values.T, strict=True)
        if name in table.converted
    }
    ours = pd.concat([pd.DataFrame(used, answers.index), answers], axis=1)
    theirs = [f"input_{header}" if header in ours else header for header in own]
    own.columns = distinct([*ours, *theirs])[len(ours.columns) :]
    return pd.concat([own, ours], axis=1)
