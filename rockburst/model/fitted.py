"""The model that engineers use: measurements in, a grade and its uncertainty out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rockburst.cases.rows import Rows
from rockburst.learning.imputer import Imputer
from rockburst.learning.recipe import Recipe
from rockburst.model.answer import GRADED, Answer
from rockburst.model.caution import Caution, check_risk
from rockburst.model.caveats import caveats
from rockburst.model.flags import Flags
from rockburst.model.forecaster import Forecasts
from rockburst.model.held_out import HeldOut
from rockburst.model.local.learning import Learning, Site, with_rows
from rockburst.model.local.log import graded_rows, observed_in
from rockburst.model.local.terms import Terms
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements
from rockburst.task.validation import measure

ROWS_AT_ONCE = 100_000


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
    site: Site | None = None
    """The graded stretches that it has learned from."""

    @classmethod
    def unlogged(
        cls, task: Task, recipe: Recipe, forecaster: Forecasts, cases: pd.DataFrame, seen: HeldOut
    ) -> Self:
        """A model that has no run, with its caution calibrated on these held-out answers."""
        card = {"features": recipe.members[0].features, "params": {}, "caution": recipe.caution}
        return cls(task, forecaster, seen.calibrated(**recipe.caution), cases, seen, card)

    def at_risk(self, risk: float | None) -> Self:
        """The same model with another plan. Nothing is refitted."""
        if risk is not None:
            check_risk(risk)
        return self._with(risk=risk)

    def learning_from(self, observed: Measurements, grades: ArrayLike) -> Self:
        """The model for one site, in the light of its graded stretches and of no earlier log.

        Args:
            observed: The stretches, in the order in which they were excavated.
            grades: The grade of each, from 0. A stretch whose grade is NaN is passed over.
        """
        observed, grades = graded_rows(observed, grades, self.task)
        if not len(grades):
            return self._with(site=None)
        site = Site(self.learning, observed.values, self._unlearned(observed), grades)
        return self._with(site=site)

    def predict(self, table: pd.DataFrame, scale: str | None = None) -> pd.DataFrame:
        """`describe` for a data frame, or a `UserError` that lists the rows that are wrong.

        The model learns from the rows that have a grade in a column `observed`. If those grades
        are numerals, `scale` says how they count, as `--grades` does.
        """
        measured, grades = measure(self.reading, table), observed_in(table, self.task, scale)
        if np.isnan(grades).all():
            return self.describe(measured, table.index)
        learned = self.learning_from(measured, grades)
        return learned.describe(measured, table.index, logged=~np.isnan(grades))

    def describe(
        self, measured: Measurements, index: pd.Index, logged: np.ndarray | None = None
    ) -> pd.DataFrame:
        """The `answer_columns` for rows that have passed validation. See `answer` for `logged`."""
        task, answer = self.task, self.answer(measured, logged)
        names, features = np.array([*task.grade_names, ""], object), task.features(measured.values)
        columns = answer.columns(task) | {name: names[getattr(answer, name)] for name in GRADED}
        for criterion in task.criteria:
            values = features[:, task.feature_names.index(criterion.feature)]
            columns[criterion.name] = names[criterion.grade(values)]
        always = [caveat.flag for caveat in caveats(self.card["params"])]
        columns["flags"] = self.flags(measured, answer.grade, always)
        columns["model"] = self.card.get("uri", "")
        return pd.DataFrame({name: columns[name] for name in answer_columns(task)}, index)

    def answer(self, measured: Measurements, logged: np.ndarray | None = None) -> Answer:
        """The answer in numbers. The range of a row that lacks an input is never one grade.

        `logged` marks the rows that are the site's log itself. Each of those gets the answer from
        before it was seen, so that its own grade cannot reach it.
        """
        caution = self.learning.informed if self.site else self.caution
        answer = caution.answer(self.probabilities(measured), self.risk)
        if self.site and logged is not None:
            answer = with_rows(answer, logged, self.site.in_turn(self.risk))
        return answer.widened(self.learning.terms.lacking(measured.values))

    def probabilities(self, measured: Measurements) -> np.ndarray:
        unlearned = self._unlearned(measured)
        return self.site.probabilities(measured.values, unlearned) if self.site else unlearned

    def _unlearned(self, measured: Measurements) -> np.ndarray:
        predict, stated = self.forecaster.predict_proba, np.flatnonzero(measured.uncertain.any(1))
        probabilities = np.empty((len(measured), len(self.task.grades)))
        probabilities[stated] = self.imputer.average(predict, measured[stated], self.used)
        others = np.delete(np.arange(len(measured)), stated)
        for start in range(0, len(others), ROWS_AT_ONCE):
            rows = others[start : start + ROWS_AT_ONCE]
            probabilities[rows] = predict(measured.values[rows])
        return probabilities

    def _with(self, **changes: Any) -> Self:
        """A changed copy, which shares what is slow to work out."""
        model = replace(self, **changes)
        shared = ("reading", "training", "imputer", "flags", "learning")
        vars(model).update({name: getattr(self, name) for name in shared})
        return model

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
    def imputer(self) -> Imputer:
        return Imputer.of(self.task, self.training.inputs)

    @cached_property
    def flags(self) -> Flags:
        return Flags(self.task, self.training, self.imputer, self.used)

    @cached_property
    def learning(self) -> Learning:
        terms = Terms(self.task, self.training.inputs, self.used)
        return Learning(terms, self.caution, self.held_out)


def answer_columns(task: Task) -> tuple[str, ...]:
    criteria = (criterion.name for criterion in task.criteria)
    return (*GRADED, *task.probability_names, *criteria, "flags", "model")
