"""A user's table and a model's answer for every row of it."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rockburst.app.observed import Log
from rockburst.model.fitted import Model
from rockburst.site.forecast import Forecast
from rockburst.site.log import Design
from rockburst.site.reaches import Alignment
from rockburst.tables.names import distinct
from rockburst.tables.table import Table
from rockburst.task.criteria import Criterion
from rockburst.task.language import _
from rockburst.task.remarks import joined, remark


def site_forecast(model: Model, table: Table, log: Log | None = None) -> Forecast:
    """Set up a model's forecast for a table, in the light of the site's log if there is one."""
    judged = np.where(table.problems == "", table.judged, np.nan)
    design = Design(table.measured, Alignment(table.locations), table.good, judged)
    return Forecast(model, design, log.entries(table) if log else None)


def answer_rows(forecast: Forecast, table: Table, criteria: Sequence[Criterion]) -> pd.DataFrame:
    """Give all the columns that the answer adds to a table, by row number.

    They are those that say where the row lies and whether it is driven, the model's own, the
    further criteria, and `problem`.
    """
    good, index = table.good, table.cells.index
    answers = forecast.described(index)
    if (table.assumptions != "").any():
        answers["flags"] = joined(table.assumptions[good], answers["flags"].to_numpy(object))
    answers = answers.reindex(index)
    judged = ~good & (forecast.plans >= 0)
    if judged.any():
        answers.loc[judged, "plan_for"] = np.array(table.task.grade_names)[forecast.plans[judged]]
        raised = remark(forecast.plans > table.judged, _("a burst nearby raises the plan"))
        answers.loc[judged, "flags"] = joined(table.assumptions, raised)[judged]
    for name, values in table.criteria(criteria).items():
        answers.insert(answers.columns.get_loc("flags"), name, values)
    places, lengths = pd.DataFrame(index=index), table.locations.lengths
    if any(forecast.design.alignment.drive_names):
        places["drive"] = table.drives
    if lengths.any():
        places["length"] = np.where(lengths > 0, lengths, np.nan)
        places["length_ahead"] = forecast.lengths_ahead
    if forecast.finished.any():
        names = dict(enumerate(forecast.model.task.grade_names))
        places["observed"] = pd.Series(forecast.observed, index).map(names)
    return pd.concat([places, answers], axis=1).assign(problem=table.problems)


def combined(table: Table, answers: pd.DataFrame) -> pd.DataFrame:
    """Join the user's columns, the inputs that are not as the user wrote them, and the answers."""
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
