"""Ways to combine members. Each learns from the members' out-of-fold probabilities alone.

Arrays of probabilities have the shape (members, rows, grades).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from rockburst.cases.rows import Rows
from rockburst.errors import Inapplicable
from rockburst.learning.recipe import Learner
from rockburst.learning.scores import grade_scores, rps


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """What the members said about training rows that they had not seen."""

    probabilities: np.ndarray
    grades: np.ndarray
    groups: np.ndarray
    folds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.probabilities[:, rows], self.grades[rows], self.groups[rows], self.folds[rows]
        )


class Fusion:
    """A weighted mean of the members. Subclasses choose the weights."""

    learns = True
    """Whether `fit` reads out-of-fold probabilities."""
    weights_: np.ndarray

    def learns_from(self, members: int) -> bool:
        """Whether `fit` needs the out-of-fold probabilities of this many members."""
        return self.learns and (members > 1 or type(self).fit is not Fusion.fit)

    def fit(self, held: OutOfFold) -> Self:
        weights = self._weigh(held)
        self.weights_ = weights / weights.sum() if weights.any() else _equal(len(weights))
        return self

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        return np.tensordot(self.weights_, probabilities, axes=1)

    @property
    def used(self) -> np.ndarray:
        """Which members can affect the answer."""
        return self.weights_ > 0

    def coefficients(self, names: list[str], grades: Sequence[str]) -> dict[str, float]:
        """Whatever the fusion learned beyond one weight per member."""
        return {}

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        raise NotImplementedError


class Best(Fusion):
    """The member with the lowest RPS."""

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        members = len(held.probabilities)
        if members == 1:
            return np.ones(1)
        return np.eye(members)[rps(held.grades, held.probabilities).mean(axis=1).argmin()]


class Equal(Fusion):
    learns = False

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        return _equal(len(held.probabilities))


class Majority(Equal):
    """Each member's most likely grade is one vote. The mean probability breaks ties."""

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        votes = np.eye(probabilities.shape[2])[probabilities.argmax(axis=2)]
        return super().predict_proba(votes + 1e-6 * (probabilities - votes))


class Vote(Fusion):
    """Weights in proportion to a score: of the pooled rows, or its mean over the folds."""

    def __init__(self, score: str, by_fold: bool = False) -> None:
        self.score = score
        self.by_fold = by_fold

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        folds = held.folds if self.by_fold else np.zeros_like(held.folds)
        parts = folds == np.unique(folds)[:, None]
        names = [str(level) for level in range(held.probabilities.shape[2])]
        scores = [
            [grade_scores(held.grades[part], grades[part], names)[self.score] for part in parts]
            for grades in held.probabilities.argmax(axis=2)
        ]
        return np.mean(scores, axis=1)


class Greedy(Fusion):
    """Add, with replacement, the member that lowers RPS most; keep the best mix on the way."""

    def __init__(self, steps: int = 25) -> None:
        self.steps = steps

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        total = np.zeros_like(held.probabilities[0])
        picks, losses = [], []
        for size in range(1, self.steps + 1):
            loss = rps(held.grades, (total + held.probabilities) / size).mean(axis=1)
            picks.append(loss.argmin())
            losses.append(loss.min())
            total = total + held.probabilities[picks[-1]]
        return np.bincount(picks[: np.argmin(losses) + 1], minlength=len(held.probabilities))


class Stack(Fusion):
    """A meta-model on the members' probabilities."""

    def __init__(self, meta: Learner, seed: int) -> None:
        self.meta = meta
        self.seed = seed

    def fit(self, held: OutOfFold) -> Self:
        from rockburst.learning.classifier import fit_classifier

        rows = Rows(_side_by_side(held.probabilities), held.grades, held.groups)
        if not np.ptp(rows.inputs, axis=0).any():
            raise Inapplicable("the members gave every case the same answer: nothing to stack")
        self.model_ = fit_classifier(self.meta, rows, held.probabilities.shape[2], self.seed)
        own = getattr(self.model_.estimator, "feature_importances_", np.ones(rows.inputs.shape[1]))
        self.reliance_ = np.nan_to_num(np.abs(getattr(self.model_.estimator, "coef_", own)))
        return super().fit(held)

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(_side_by_side(probabilities))

    @property
    def used(self) -> np.ndarray:
        return np.ones(len(self.weights_), bool)

    def coefficients(self, names: list[str], grades: Sequence[str]) -> dict[str, float]:
        coefficients = getattr(self.model_.estimator, "coef_", None)
        if coefficients is None:
            return {}
        matrix = np.atleast_2d(coefficients)
        columns = [f"{name}.p_{grade}" for name in names for grade in grades]
        targets = [f"to_{grades[grade]}" for grade in self.model_.grades]
        return {
            f"{column}.{target}": float(value)
            for target, row in zip(targets if len(matrix) > 1 else ["up"], matrix, strict=True)
            for column, value in zip(columns, row, strict=True)
        }

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Each member's share of the meta-model's coefficients or importances, for reporting."""
        members, _, levels = held.probabilities.shape
        return self.reliance_.reshape(-1, members, levels).sum(axis=(0, 2))


def _equal(members: int) -> np.ndarray:
    return np.full(members, 1 / members)


def _side_by_side(probabilities: np.ndarray) -> np.ndarray:
    return np.hstack(list(probabilities))
