"""Fitting one member: impute, resample, derive the features, encode them, and learn."""

from dataclasses import dataclass, replace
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
    """One fitted learner, with all that turns a row of inputs into its columns."""

    task: Task
    features: tuple[str, ...]
    imputer: Imputer
    columns: Columns
    classifier: Classifier

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, grades), for inputs of shape (rows, inputs).

        A row that lacks a number gets the mean over the values that it could have.
        """
        return self.imputer.average(
            lambda rows: self.from_features(self.task.features(rows, self.features)),
            Measurements.exact(inputs),
            self._used,
        )

    @cached_property
    def _used(self) -> tuple[str, ...]:
        return self.task.sources(self.features)

    def from_features(self, values: np.ndarray) -> np.ndarray:
        """Return probabilities for rows that are given as values of the member's `features`."""
        return self.classifier.predict_proba(self.columns(values))


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows, imputed and resampled. They are the same for any learner and features."""

    imputer: Imputer
    rows: Rows
    notes: list[str]


def fit_member(task: Task, recipe: MemberRecipe, rows: Rows) -> tuple[Member, list[str]]:
    """Fit a member on these rows alone, and return it with notes on what had to be adapted."""
    return learn(task, recipe, prepare(task, rows, recipe.sampler, recipe.seed))


def prepare(task: Task, rows: Rows, sampler: Component | None, seed: int) -> Prepared:
    """Fill in the training rows' missing numbers, and resample them if there is a sampler."""
    imputer = Imputer.of(task, rows.inputs)
    rows = replace(rows, inputs=imputer.imputed(rows.inputs))
    rows, _, notes = resample(task, rows, sampler, seed)
    return Prepared(imputer, rows, notes)


def learn(task: Task, recipe: MemberRecipe, prepared: Prepared) -> tuple[Member, list[str]]:
    """Fit the recipe's learner on prepared rows, and return the member with its notes."""
    rows = prepared.rows
    values = task.features(rows.inputs, recipe.features)
    columns = Columns.of(task, recipe.features, values)
    encoded = replace(rows, inputs=columns(values))
    classifier = fit_classifier(
        recipe.learner, encoded, len(task.grades), recipe.seed, task=task, features=columns.names
    )
    notes = prepared.notes + [
        f"grade {task.grade_names[grade]} had too few rows to learn"
        for grade in np.setdiff1d(rows.grades, classifier.grades)
    ]
    notes += [
        f"the ordinal learners left out {name}, which has no direction"
        for name in getattr(classifier.estimator, "left_out_", ())
    ]
    return Member(task, recipe.features, prepared.imputer, columns, classifier), notes
