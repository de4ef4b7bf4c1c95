"""Fitting one member: impute, resample, derive the features, encode them, and learn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.learning.classifier import Classifier, fit_classifier
from rockburst.learning.columns import Columns
from rockburst.learning.imputer import Imputer
from rockburst.learning.recipe import Component, MemberRecipe
from rockburst.learning.samplers import resample
from rockburst.task.definition import Task
from rockburst.task.measurements import Measurements


@dataclass(frozen=True, eq=False)
class Member:
    task: Task
    features: tuple[str, ...]
    imputer: Imputer
    columns: Columns
    classifier: Classifier

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """A row that lacks a number gets the mean over the values that it could have."""
        return self.imputer.average(
            lambda rows: self.from_features(self.task.features(rows, self.features)),
            Measurements.exact(inputs),
            self._used,
        )

    @cached_property
    def _used(self) -> tuple[str, ...]:
        return self.task.sources(self.features)

    def from_features(self, values: np.ndarray) -> np.ndarray:
        return self.classifier.predict_proba(self.columns(values))


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows, imputed and resampled. They are the same for any learner and features."""

    imputer: Imputer
    rows: Rows
    notes: list[str]


def fit_member(task: Task, recipe: MemberRecipe, rows: Rows) -> tuple[Member, list[str]]:
    """The member fitted on these rows alone, and notes on what was adapted to them."""
    return learn(task, recipe, prepare(task, rows, recipe.sampler, recipe.seed))


def prepare(task: Task, rows: Rows, sampler: Component | None, seed: int) -> Prepared:
    imputer = Imputer.of(task, rows.inputs)
    rows = Rows(imputer.imputed(rows.inputs), rows.grades, rows.groups)
    rows, _, notes = resample(task, rows, sampler, seed)
    return Prepared(imputer, rows, notes)


def learn(task: Task, recipe: MemberRecipe, prepared: Prepared) -> tuple[Member, list[str]]:
    rows = prepared.rows
    values = task.features(rows.inputs, recipe.features)
    columns = Columns.of(task, recipe.features, values)
    encoded = Rows(columns(values), rows.grades, rows.groups)
    classifier = fit_classifier(
        recipe.learner, encoded, len(task.grades), recipe.seed, task=task, features=columns.names
    )
    notes = prepared.notes + [
        f"grade {task.grade_names[grade]} had too few rows to learn"
        for grade in np.setdiff1d(rows.grades, classifier.grades)
    ]
    return Member(task, recipe.features, prepared.imputer, columns, classifier), notes
