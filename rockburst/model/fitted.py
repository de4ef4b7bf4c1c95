"""The model that engineers use: measurements in, a grade and its uncertainty out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.model.answer import GRADED, Answer
from rockburst.model.caution import Caution, check_risk
from rockburst.model.caveats import caveats
from rockburst.model.flags import Flags
from rockburst.model.forecaster import Forecasts
from rockburst.model.uncertainty import Population
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements
from rockburst.task.validation import measure

ROWS_AT_ONCE = 100_000


@dataclass(frozen=True, eq=False)
class HeldOut:
    """Training rows, and what the recipe said about each when it was fitted without its fold."""

    rows: Rows
    probabilities: np.ndarray


@dataclass(frozen=True, eq=False)
class Model:
    task: Task
    forecaster: Forecasts
    caution: Caution
    cases: pd.DataFrame
    """The training cases: the inputs, `grade` (from 0), `site` and `source`."""
    held_out: HeldOut | None
    """None for a model of format 1, which did not keep them."""
    card: dict[str, Any]
    """`features`, `params` and `caution`; from a run also `uri`, `run_id`, `metrics` and `data`."""
    risk: float | None = None
    """The chance that `plan_for` may be exceeded, if it is not the one in `caution`."""

    def at_risk(self, risk: float | None) -> Self:
        """The same model with another plan. Nothing is refitted."""
        if risk is not None:
            check_risk(risk)
        return replace(self, risk=risk)

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """`describe` for a data frame, or a `UserError` that lists the rows that are wrong."""
        return self.describe(measure(self.reading, table), table.index)

    def describe(self, measured: Measurements, index: pd.Index) -> pd.DataFrame:
        """The `answer_columns` for rows that have passed validation."""
        task, answer = self.task, self.answer(measured)
        names, features = np.array([*task.grade_names, ""], object), task.features(measured.values)
        columns = answer.columns(task) | {name: names[getattr(answer, name)] for name in GRADED}
        for criterion in task.criteria:
            values = features[:, task.feature_names.index(criterion.feature)]
            columns[criterion.name] = names[criterion.grade(values)]
        always = [caveat.flag for caveat in caveats(self.card["params"])]
        columns["flags"] = self.flags(measured, answer.grade, always)
        columns["model"] = self.card.get("uri", "")
        return pd.DataFrame({name: columns[name] for name in answer_columns(task)}, index)

    def answer(self, measured: Measurements) -> Answer:
        """The answer in numbers. The range of a row that lacks an input is never one grade."""
        lacking = np.isnan(measured.values[:, np.isin(self.task.input_names, self.used)])
        answer = self.caution.answer(self.probabilities(measured), self.risk)
        return answer.widened(lacking.any(axis=1))

    def probabilities(self, measured: Measurements) -> np.ndarray:
        predict, stated = self.forecaster.predict_proba, measured.uncertain.any(axis=1)
        probabilities = np.empty((len(measured), len(self.task.grades)))
        probabilities[stated] = self.population.average(predict, measured[stated], self.used)
        others = np.flatnonzero(~stated)
        for start in range(0, len(others), ROWS_AT_ONCE):
            rows = others[start : start + ROWS_AT_ONCE]
            probabilities[rows] = predict(measured.values[rows])
        return probabilities

    @cached_property
    def used(self) -> tuple[str, ...]:
        """The inputs that its features are made of."""
        return self.task.sources(self.card["features"])

    @cached_property
    def reading(self) -> Task:
        """The task to read rows with: it requires no input that this model does not use."""
        return self.task.requiring(self.used)

    @cached_property
    def training(self) -> Rows:
        sites = pd.factorize(self.cases["site"])[0]
        return Rows(self.task.encode(self.cases), self.cases["grade"].to_numpy(int), sites)

    @cached_property
    def population(self) -> Population:
        return Population.of(self.task, self.training.inputs)

    @cached_property
    def flags(self) -> Flags:
        return Flags(self.task, self.training, self.population, self.used)


def answer_columns(task: Task) -> tuple[str, ...]:
    criteria = (criterion.name for criterion in task.criteria)
    return (*GRADED, *task.probability_names, *criteria, "flags", "model")
