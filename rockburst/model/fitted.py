"""The model that engineers use: measurements in, a grade and its uncertainty out."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rockburst.cases.groups import equal_rows
from rockburst.cases.rows import Rows
from rockburst.errors import UserError
from rockburst.learning.imputer import Imputer
from rockburst.learning.recipe import Recipe
from rockburst.model.answer import GRADED, Answer
from rockburst.model.caution import Caution, check_risk
from rockburst.model.caveats import caveats
from rockburst.model.flags import Flags
from rockburst.model.forecaster import Forecasts
from rockburst.model.held_out import HeldOut
from rockburst.model.local.learning import Learning, Site
from rockburst.model.local.terms import Terms
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements
from rockburst.task.validation import measure

ROWS_AT_ONCE = 100_000
MAX_LOGGED = 5_000


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted forecaster, with all that turns its probabilities into an answer."""

    task: Task
    forecaster: Forecasts
    caution: Caution
    cases: pd.DataFrame
    """The training cases: the inputs, `grade` (from 0), `site` and `source`."""
    held_out: HeldOut
    """Its answers for cases that it had not seen. A model of format 1 kept none."""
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
        """Make a model that has no run, with its caution calibrated on these held-out answers."""
        card = {"features": recipe.members[0].features, "params": {}, "caution": recipe.caution}
        return cls(task, forecaster, seen.calibrated(**recipe.caution), cases, seen, card)

    def at_risk(self, risk: float | None) -> Self:
        """Give the same model with a plan for another risk. Nothing is refitted."""
        if risk is not None:
            check_risk(risk)
        return self._with(risk=risk)

    def learning_from(
        self, observed: Measurements, grades: ArrayLike, metres: np.ndarray | None = None
    ) -> Self:
        """Give the model for one site, in the light of its cases and of no earlier log.

        A log that records every round must first be made into cases: see `rockburst.site`.

        Args:
            observed: The inputs of the cases, in the order in which they were excavated.
            grades: The grade of each, from 0. A case whose grade is NaN is passed over.
            metres: The length of each, if some are shorter than the 50 m that a grade refers to.
        """
        grades = _checked_grades(grades, len(observed), self.task)
        graded = ~np.isnan(grades)
        if not graded.any():
            return self._with(site=None)
        observed, metres = observed[graded], None if metres is None else metres[graded]
        unlearned = self.design_probabilities(observed)
        site = Site(self.learning, observed.values, unlearned, grades[graded].astype(int), metres)
        return self._with(site=site)

    def predict(self, table: pd.DataFrame) -> pd.DataFrame:
        """Check the inputs in a data frame, and `describe` its rows.

        It looks for no log in the frame, as `rockburst.site.frames.answer_frame` does.

        Raises:
            UserError: Some rows are wrong. It lists them.
        """
        return self.describe(measure(self.reading, table), table.index)

    def describe(
        self, measured: Measurements, index: pd.Index, answer: Answer | None = None
    ) -> pd.DataFrame:
        """Give the `answer_columns` for rows that have passed validation.

        Args:
            measured: The rows' inputs.
            index: The index of the result.
            answer: The rows' answer, if it has been worked out already.
        """
        task, answer = self.task, answer or self.answer(measured)
        names, features = np.array([*task.grade_names, ""], object), task.features(measured.values)
        columns = answer.columns(task) | {name: names[getattr(answer, name)] for name in GRADED}
        for criterion in task.criteria:
            values = features[:, task.feature_names.index(criterion.feature)]
            columns[criterion.name] = names[criterion.grade(values)]
        always = [_(caveat.flag) for caveat in caveats(self.card["params"])]
        columns["flags"] = self.flags(measured, answer, always)
        columns["model"] = self.card.get("uri", "")
        return pd.DataFrame({name: columns[name] for name in answer_columns(task)}, index)

    def answer(
        self,
        measured: Measurements,
        seen: np.ndarray | None = None,
        unlearned: np.ndarray | None = None,
    ) -> Answer:
        """Give the answer in numbers. The range of a row that lacks an input is never one grade.

        Args:
            measured: The rows' inputs.
            seen: For each row, how many of the site's first cases it may learn from. By default,
                all of them.
            unlearned: The rows' `design_probabilities`, if they have been worked out already.
        """
        if unlearned is None:
            unlearned = self.design_probabilities(measured)
        if self.site:
            answer = self.site.answer(measured.values, unlearned, self.risk, seen)
        else:
            answer = self.caution.answer(unlearned, self.risk)
        return answer.widened(self.learning.terms.lacking(measured.values))

    def probabilities(self, measured: Measurements) -> np.ndarray:
        """Give the probability of each grade, as (rows, grades), in the light of any log."""
        unlearned = self.design_probabilities(measured)
        return self.site.probabilities(measured.values, unlearned) if self.site else unlearned

    def design_probabilities(self, measured: Measurements) -> np.ndarray:
        """Give the probabilities without any log, averaged over each row's uncertain inputs."""
        predict, stated = self.forecaster.predict_proba, np.flatnonzero(measured.uncertain.any(1))
        probabilities = np.empty((len(measured), len(self.task.grades)))
        if len(stated):
            # An uncertain row takes dozens of predictions, and neighbours are often equal.
            rows = measured[stated]
            kinds = equal_rows(np.hstack([rows.values, rows.half_ranges, rows.deviations]))
            firsts, kinds = np.unique(kinds, return_index=True, return_inverse=True)[1:]
            probabilities[stated] = self.imputer.average(predict, rows[firsts], self.used)[kinds]
        others = np.delete(np.arange(len(measured)), stated)
        for start in range(0, len(others), ROWS_AT_ONCE):
            block = others[start : start + ROWS_AT_ONCE]
            probabilities[block] = predict(measured.values[block])
        return probabilities

    def _with(self, **changes: Any) -> Self:
        """Make a changed copy, which shares what is slow to work out."""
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
        """The training cases as arrays."""
        sites = pd.factorize(self.cases["site"])[0]
        return Rows(self.task.encode(self.cases), self.cases["grade"].to_numpy(int), sites)

    @cached_property
    def imputer(self) -> Imputer:
        """What fills in a missing input, from the training cases."""
        return Imputer.of(self.task, self.training.inputs)

    @cached_property
    def flags(self) -> Flags:
        """The `Flags` that write, for each row, the reasons to doubt its answer."""
        return Flags(self.task, self.training, self.imputer, self.used)

    @cached_property
    def learning(self) -> Learning:
        """What lets this model learn a site from its log."""
        terms = Terms(self.task, self.training.inputs, self.used)
        return Learning(terms, self.caution, self.held_out)


def _checked_grades(grades: ArrayLike, count: int, task: Task) -> np.ndarray:
    """Refuse grades that cannot be those of a log of `count` cases. NaN is a blank."""
    grades, levels = np.asarray(grades, float), len(task.grades)
    if grades.shape != (count,):
        raise UserError(f"There are {count} stretches, but {grades.size} grades.")
    given = grades[~np.isnan(grades)]
    if not np.isin(given, range(levels)).all():
        raise UserError(f"A grade is a whole number from 0 to {levels - 1}.")
    if len(given) > MAX_LOGGED:
        message = _(
            "A log may have {limit:,} cases, and this one has {count:,}. Keep its latest part."
        )
        raise UserError(message.format(limit=MAX_LOGGED, count=len(given)))
    return grades


def answer_columns(task: Task) -> tuple[str, ...]:
    """Name the columns of a model's answer, in their order."""
    criteria = (criterion.name for criterion in task.criteria)
    return (*GRADED, *task.probability_names, *criteria, "flags", "model")
