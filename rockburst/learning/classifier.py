"""Fitting any estimator so that it gives a probability for every grade, even one it never saw."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import StandardScaler

from rockburst.cases.rows import Rows
from rockburst.learning.libraries import explaining_missing_libraries
from rockburst.learning.recipe import Learner


@dataclass(frozen=True, eq=False)
class Classifier:
    estimator: Any
    scaler: StandardScaler | None
    grades: np.ndarray
    """The grades that the estimator's columns stand for."""
    levels: int
    """How many grades the task has."""

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        if self.scaler:
            values = (values - self.scaler.mean_) / self.scaler.scale_
        known = np.asarray(self.estimator.predict_proba(values), float)
        probabilities = np.zeros((len(values), self.levels))
        probabilities[:, self.grades] = known / known.sum(axis=1, keepdims=True)
        return probabilities


@explaining_missing_libraries()  # A learner may import its library only when it is fitted.
def fit_classifier(learner: Learner, rows: Rows, levels: int, seed: int, **told: Any) -> Classifier:
    """Fit a learner on rows whose inputs are its columns.

    The estimator is given each of `told`, such as its columns' names as `features`, for which it
    has a parameter, and the rows' groups if its `fit` takes `sites`. Its labels run from 0
    without a gap, unless it has `knows_grades`.
    """
    seeded = {learner.seed_param: seed} if learner.seed_param else {}
    estimator = learner.build(**{**seeded, **learner.params})
    for name in told.keys() - learner.params.keys():
        if hasattr(estimator, name):
            setattr(estimator, name, told[name])
    if getattr(estimator, "knows_grades", False):
        estimator.fit(rows.inputs, rows.grades)
        return Classifier(estimator, None, estimator.classes_, levels)

    enough = np.bincount(rows.grades)[rows.grades] >= learner.min_per_grade
    if len(np.unique(rows.grades[enough])) < 2:
        prior = DummyClassifier().fit(rows.inputs, rows.grades)
        return Classifier(prior, None, prior.classes_, levels)
    rows = rows[enough]
    grades, labels = np.unique(rows.grades, return_inverse=True)
    if getattr(estimator, "n_neighbors", 0) > len(rows):
        estimator.set_params(n_neighbors=len(rows))
    extras = {}
    if "sites" in inspect.signature(estimator.fit).parameters:
        extras["sites"] = rows.groups
    if learner.site_weights:
        extras["sample_weight"] = site_weights(rows.groups)
    scaler = StandardScaler() if learner.scale else None
    values = scaler.fit_transform(rows.inputs) if scaler else rows.inputs
    estimator.fit(values, labels, **extras)
    return Classifier(estimator, scaler, grades, levels)


def site_weights(sites: np.ndarray) -> np.ndarray:
    """Weights with mean 1 under which a site counts as the square root of its size."""
    weights = np.bincount(sites)[sites] ** -0.5
    return weights / weights.mean()
