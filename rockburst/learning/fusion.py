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
    """The members' probabilities for training rows that they had not seen, with those rows."""

    probabilities: np.ndarray
    grades: np.ndarray
    groups: np.ndarray
    folds: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> Self:
        return type(self)(
            self.probabilities[:, rows], self.grades[rows], self.groups[rows], self.folds[rows]
        )


class Fusion:
    """A way to combine members. This base takes a weighted mean, and subclasses set the weights."""

    learns = True
    """Whether `fit` reads out-of-fold probabilities."""
    weights_: np.ndarray

    def learns_from(self, members: int) -> bool:
        """Tell whether `fit` needs out-of-fold probabilities, given this many members."""
        return self.learns and (members > 1 or type(self).fit is not Fusion.fit)

    def fit(self, held: OutOfFold) -> Self:
        """Set `weights_`, which has one weight for each member and sums to 1."""
        weights = self._weigh(held)
        self.weights_ = weights / weights.sum() if weights.any() else _equal(len(weights))
        return self

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        """Combine probabilities of shape (members, rows, grades) into (rows, grades)."""
        return np.tensordot(self.weights_, probabilities, axes=1)

    @property
    def used(self) -> np.ndarray:
        """Mark the members that can affect the answer."""
        return self.weights_ > 0

    def coefficients(self, names: list[str], grades: Sequence[str]) -> dict[str, float]:
        """Return, by name, whatever the fusion learned beyond one weight for each member.

        Args:
            names: The members' names.
            grades: The grades' names.
        """
        return {}

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Return a weight for each member. They need not sum to 1."""
        raise NotImplementedError


class Best(Fusion):
    """Uses only the member with the lowest out-of-fold RPS."""

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Give all the weight to the member with the lowest out-of-fold RPS."""
        members = len(held.probabilities)
        if members == 1:
            return np.ones(1)
        return np.eye(members)[rps(held.grades, held.probabilities).mean(axis=1).argmin()]


class Equal(Fusion):
    """Takes the plain mean of the members."""

    learns = False

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Give every member the same weight."""
        return _equal(len(held.probabilities))


class Majority(Equal):
    """Counts each member's most likely grade as one vote. The mean probability breaks ties."""

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        """Return each grade's share of the votes, in an array of shape (rows, grades)."""
        votes = np.eye(probabilities.shape[2])[probabilities.argmax(axis=2)]
        return super().predict_proba(votes + 1e-6 * (probabilities - votes))


class Vote(Fusion):
    """Weighs each member in proportion to its out-of-fold score.

    Args:
        score: The name of a score, such as `accuracy` or `f1`.
        by_fold: Take the mean of the folds' scores, and not the score of all rows together.
    """

    def __init__(self, score: str, by_fold: bool = False) -> None:
        self.score = score
        self.by_fold = by_fold

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Give each member the score of its most likely grades as its weight."""
        folds = held.folds if self.by_fold else np.zeros_like(held.folds)
        parts = folds == np.unique(folds)[:, None]
        names = [str(level) for level in range(held.probabilities.shape[2])]
        scores = [
            [grade_scores(held.grades[part], grades[part], names)[self.score] for part in parts]
            for grades in held.probabilities.argmax(axis=2)
        ]
        return np.mean(scores, axis=1)


class Greedy(Fusion):
    """Selects members greedily, with replacement, and keeps the mix that had the lowest RPS.

    Args:
        steps: How many times to add the member that lowers the RPS most.
    """

    def __init__(self, steps: int = 25) -> None:
        self.steps = steps

    def _weigh(self, held: OutOfFold) -> np.ndarray:
        """Count how often each member was picked for the mix that had the lowest RPS."""
        total = np.zeros_like(held.probabilities[0])
        picks, losses = [], []
        for size in range(1, self.steps + 1):
            loss = rps(held.grades, (total + held.probabilities) / size).mean(axis=1)
            picks.append(loss.argmin())
            losses.append(loss.min())
            total = total + held.probabilities[picks[-1]]
        return np.bincount(picks[: np.argmin(losses) + 1], minlength=len(held.probabilities))


class Stack(Fusion):
    """Fits a meta-model, the learner `meta`, on the members' out-of-fold probabilities."""

    def __init__(self, meta: Learner, seed: int) -> None:
        self.meta = meta
        self.seed = seed

    def fit(self, held: OutOfFold) -> Self:
        """Fit the meta-model. `weights_` then says how much it relies on each member."""
        from rockburst.learning.classifier import fit_classifier

        rows = Rows(_side_by_side(held.probabilities), held.grades, held.groups)
        if not np.ptp(rows.inputs, axis=0).any():
            raise Inapplicable("the members gave every case the same answer: nothing to stack")
        self.model_ = fit_classifier(self.meta, rows, held.probabilities.shape[2], self.seed)
        own = getattr(self.model_.estimator, "feature_importances_", np.ones(rows.inputs.shape[1]))
        self.reliance_ = np.nan_to_num(np.abs(getattr(self.model_.estimator, "coef_", own)))
        return super().fit(held)

    def predict_proba(self, probabilities: np.ndarray) -> np.ndarray:
        """Return the meta-model's probabilities, in an array of shape (rows, grades)."""
        return self.model_.predict_proba(_side_by_side(probabilities))

    @property
    def used(self) -> np.ndarray:
        """Mark every member, since the meta-model reads them all."""
        return np.ones(len(self.weights_), bool)

    def coefficients(self, names: list[str], grades: Sequence[str]) -> dict[str, float]:
        """Return the coefficients of a linear meta-model, by member, its grade and the target."""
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
        """Sum each member's coefficients or importances in the meta-model, for reporting."""
        members, _, levels = held.probabilities.shape
        return self.reliance_.reshape(-1, members, levels).sum(axis=(0, 2))


def _equal(members: int) -> np.ndarray:
    """Make equal weights that sum to 1, for this many members."""
    return np.full(members, 1 / members)


def _side_by_side(probabilities: np.ndarray) -> np.ndarray:
    """Turn probabilities of (members, rows, grades) into (rows, members × grades)."""
    return np.hstack(list(probabilities))
