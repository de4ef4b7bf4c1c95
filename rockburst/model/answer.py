"""From members' probabilities to an answer. Evaluation and the served model both use this."""

from dataclasses import dataclass

import numpy as np

from rockburst.fusion import Fusion
from rockburst.model.caution import Caution
from rockburst.schema import PROBABILITIES

GRADED = ("grade", "plan_for", "grade_low", "grade_high")


@dataclass(frozen=True, eq=False)
class Answer:
    probabilities: np.ndarray
    grade: np.ndarray
    plan_for: np.ndarray
    grade_low: np.ndarray
    grade_high: np.ndarray

    def columns(self) -> dict[str, np.ndarray]:
        return by_grade(self.probabilities) | {name: getattr(self, name) for name in GRADED}


def by_grade(probabilities: np.ndarray) -> dict[str, np.ndarray]:
    return dict(zip(PROBABILITIES, probabilities.T, strict=True))


@dataclass(frozen=True)
class Head:
    fusion: Fusion
    caution: Caution

    def fuse(self, members: np.ndarray) -> np.ndarray:
        """The fused probabilities and the basis of the range, stacked, for `decide`."""
        fused = self.fusion.predict_proba(members)
        return np.stack([fused, self.fusion.basis(members, fused)])

    def decide(self, fused: np.ndarray) -> Answer:
        probabilities, basis = fused
        grade = probabilities.argmax(axis=1)
        plan_for = self.caution.plan_for(probabilities)
        return Answer(probabilities, grade, plan_for, *self.caution.range(basis, grade, plan_for))

    def answer(self, members: np.ndarray) -> Answer:
        return self.decide(self.fuse(members))
