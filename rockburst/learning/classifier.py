"""Fitting any estimator so that it gives a probability for every grade, even one it never saw."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import StandardScaler

from rockburst.cases.rows import Rows
from rockburst.errors import UserError
from rockburst.learning.forests import fit_forest, is_plain_forest
from rockburst.learning.libraries import explaining_missing_libraries
from rockburst.learning.recipe import Learner
from rockburst.learning.weights import case_weights, weights_keyword


@dataclass(frozen=True, eq=False)
class Classifier:
    """A fitted estimator, with the scaling of its columns and the grades that it has seen."""

    estimator: Any
    scaler: StandardScaler | None
    grades: np.ndarray
    """The grades that the estimator's columns stand for."""
    levels: int
    """How many grades the task has."""

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        """Return probabilities of shape (rows, levels). A grade that it never saw gets 0."""
        if self.scaler:
            values = (values - self.scaler.mean_) / self.scaler.scale_
        known = np.asarray(self.estimator.predict_proba(values), float)
        probabilities = np.zeros((len(values), self.levels))
        probabilities[:, self.grades] = known / known.sum(axis=1, keepdims=True)
        return probabilities


@explaining_missing_libraries()  # A learner may import its library only when it is fitted.
def fit_classifier(
    learner: Learner, rows: Rows, levels: int, seed: int, **context: Any
) -> Classifier:
    """Fit a learner on rows whose inputs are its columns.

    The estimator is given the rows' groups if its `fit` takes `sites`. Its labels run from 0
    without a gap, unless it has `knows_grades`.

    Args:
        learner: What to fit.
        rows: The training rows.
        levels: How many grades the task has.
        seed: The value of the learner's `seed_param`, unless its parameters give one.
        context: Values such as the `task`, or the columns' names as `features`. Each is set if the
            estimator has a parameter of that name.
    """
    seeded = {learner.seed_param: seed} if learner.seed_param else {}
    estimator = learner.build(**{**seeded, **learner.params})
    for name in context.keys() - learner.params.keys():
        if hasattr(estimator, name):
            setattr(estimator, name, context[name])
    weighted = learner.site_weights or learner.balanced or rows.weights is not None
    if weighted and not weights_keyword(estimator):
        raise UserError(f"{learner.name} takes no sample_weight.")
    if getattr(estimator, "knows_grades", False):
        estimator.fit(rows.inputs, rows.grades)
        return Classifier(estimator, None, estimator.classes_, levels)

    enough = np.bincount(rows.grades)[rows.grades] >= learner.min_per_grade
    if len(np.unique(rows.grades[enough])) < 2:
        prior = DummyClassifier().fit(rows.inputs, rows.grades, rows.weights)
        return Classifier(prior, None, prior.classes_, levels)
    rows = rows[enough]
    grades, labels = np.unique(rows.grades, return_inverse=True)
    if getattr(estimator, "n_neighbors", 0) > len(rows):
        estimator.set_params(n_neighbors=len(rows))
    extras: dict[Any, np.ndarray] = {}
    if "sites" in inspect.signature(estimator.fit).parameters:
        extras["sites"] = rows.groups
    if weighted:
        extras[weights_keyword(estimator)] = case_weights(
            rows, by_site=learner.site_weights, balanced=learner.balanced
        )
    scaler = StandardScaler() if learner.scale else None
    values = scaler.fit_transform(rows.inputs) if scaler else rows.inputs
    if not extras and is_plain_forest(estimator, values):
        fit_forest(estimator, values, labels)
    else:
        estimator.fit(values, labels, **extras)
    return Classifier(estimator, scaler, grades, levels)
