"""Fitting one learner so that it always gives four probabilities."""

import inspect
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import StandardScaler

from rockburst.cases.rows import Rows
from rockburst.features import derive
from rockburst.members.samplers import oversample
from rockburst.recipe import Learner, MemberRecipe
from rockburst.schema import GRADES


@dataclass(frozen=True)
class Classifier:
    """A fitted estimator, and the grades that its columns stand for."""

    estimator: Any
    scaler: StandardScaler | None
    grades: np.ndarray

    def predict_proba(self, values: np.ndarray) -> np.ndarray:
        if self.scaler:
            values = self.scaler.transform(values)
        known = np.asarray(self.estimator.predict_proba(values), float)
        probabilities = np.zeros((len(values), len(GRADES)))
        probabilities[:, self.grades] = known / known.sum(axis=1, keepdims=True)
        return probabilities


@dataclass(frozen=True)
class Member:
    features: tuple[str, ...]
    classifier: Classifier

    def predict_proba(self, inputs: np.ndarray) -> np.ndarray:
        return self.classifier.predict_proba(derive(inputs, self.features))


def fit_member(
    recipe: MemberRecipe, rows: Rows, tuned: dict[str, Any] | None = None
) -> tuple[Member, list[str]]:
    """The fitted member, and notes on what was adapted to these rows."""
    rows, notes = oversample(rows, recipe.sampler, recipe.seed)
    rows = Rows(derive(rows.inputs, recipe.features), rows.grades, rows.groups)
    classifier = fit_classifier(recipe.learner, rows, recipe.seed, recipe.features, tuned)
    notes += [
        f"grade {GRADES[grade]} had too few rows to learn"
        for grade in np.setdiff1d(rows.grades, classifier.grades)
    ]
    return Member(recipe.features, classifier), notes


def fit_classifier(
    learner: Learner,
    rows: Rows,
    seed: int,
    features: tuple[str, ...] | None = None,
    tuned: dict[str, Any] | None = None,
) -> Classifier:
    """Fit on named features or, as a meta-model, on unnamed ones.

    An estimator learns the names if it has a `features` parameter, and the rows' groups if its
    `fit` takes `sites`. Its labels run from 0 without a gap, unless it has `knows_grades`.
    """
    seeded = {learner.seed_param: seed} if learner.seed_param else {}
    estimator = learner.build(**{**seeded, **learner.params, **(tuned or {})})
    if hasattr(estimator, "features"):
        estimator.set_params(features=features)
    if getattr(estimator, "knows_grades", False):
        return Classifier(estimator.fit(rows.inputs, rows.grades), None, estimator.classes_)

    enough = np.bincount(rows.grades)[rows.grades] >= learner.min_per_grade
    if len(np.unique(rows.grades[enough])) < 2:
        prior = DummyClassifier().fit(rows.inputs, rows.grades)
        return Classifier(prior, None, prior.classes_)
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
    return Classifier(estimator, scaler, grades)


def site_weights(sites: np.ndarray) -> np.ndarray:
    """Weights with mean 1 under which a site counts as the square root of its size."""
    weights = np.bincount(sites)[sites] ** -0.5
    return weights / weights.mean()
