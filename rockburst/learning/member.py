"""Fitting one member: impute, preprocess, resample, derive and encode the features, and learn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.learning.classifier import Classifier, fit_classifier
from rockburst.learning.columns import Columns
from rockburst.learning.imputer import Imputer
from rockburst.learning.preprocessing import Preprocessed, fit_steps, transformed
from rockburst.learning.recipe import MemberRecipe, Preparation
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
    transformers: tuple[Any, ...] = ()
    """The fitted steps of preprocessing that stand between the columns and the classifier."""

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
        """The names of the inputs that this member's features are made of."""
        return self.task.sources(self.features)

    def from_features(self, values: np.ndarray) -> np.ndarray:
        """Return probabilities for rows that are given as values of the member's `features`."""
        return self.classifier.predict_proba(transformed(self.transformers, self.columns(values)))


@dataclass(frozen=True, eq=False)
class Prepared:
    """Training rows, imputed and resampled, with the steps that were fitted on them."""

    imputer: Imputer
    rows: Rows
    notes: list[str]
    columns: Columns | None = None
    """The encoding that the steps were fitted on. Like `steps`, it is None if there are none."""
    steps: Preprocessed | None = None


def fit_member(task: Task, recipe: MemberRecipe, rows: Rows) -> tuple[Member, list[str]]:
    """Fit a member on these rows alone, and return it with notes on what had to be adapted."""
    return learn(task, recipe, prepare(task, rows, recipe.preparation))


def prepare(task: Task, rows: Rows, recipe: Preparation) -> Prepared:
    """Fill in the training rows' missing numbers, fit the steps, and resample the rows that stay.

    The rows keep the task's inputs, so a sampler works in true units and not on components.
    """
    imputer = Imputer.of(task, rows.inputs)
    rows = replace(rows, inputs=imputer.imputed(rows.inputs))
    columns = steps = None
    if recipe.steps:
        values = task.features(rows.inputs, recipe.features)
        columns = Columns.of(task, recipe.features, values)
        steps = fit_steps(
            recipe.steps, columns(values), columns.names, rows.grades, task.grade_names, recipe.seed
        )
        rows = rows[steps.kept]
    rows, _, notes = resample(task, rows, recipe.sampler, recipe.seed)
    return Prepared(imputer, rows, notes, columns, steps)


def learn(task: Task, recipe: MemberRecipe, prepared: Prepared) -> tuple[Member, list[str]]:
    """Fit the recipe's learner on prepared rows, and return the member with its notes."""
    rows, steps = prepared.rows, prepared.steps
    values = task.features(rows.inputs, recipe.features)
    columns = prepared.columns or Columns.of(task, recipe.features, values)
    transformers, names = (steps.transformers, steps.names) if steps else ((), columns.names)
    if not set(names) <= set(columns.names) and hasattr(recipe.learner.build(), "task"):
        raise Inapplicable(
            f"{recipe.learner.name} reads the features in their own units, so it cannot follow "
            "a step that changes their values"
        )
    encoded = replace(rows, inputs=transformed(transformers, columns(values)))
    classifier = fit_classifier(
        recipe.learner, encoded, len(task.grades), recipe.seed, task=task, features=names
    )
    notes = prepared.notes + [
        f"grade {task.grade_names[grade]} had too few rows to learn"
        for grade in np.setdiff1d(rows.grades, classifier.grades)
    ]
    notes += [
        f"the ordinal learners left out {name}, which has no direction"
        for name in getattr(classifier.estimator, "left_out_", ())
    ]
    return Member(task, recipe.features, prepared.imputer, columns, classifier, transformers), notes
