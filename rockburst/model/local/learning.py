"""Learning a site from the stretches that have been excavated and graded."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from rockburst.learning.imputer import ROWS_AT_ONCE
from rockburst.model.answer import Answer
from rockburst.model.caution import Caution
from rockburst.model.held_out import HeldOut
from rockburst.model.local.terms import Stretches, Terms
from rockburst.model.local.update import Update, fit_update

STRENGTHS = (0.5, 0.7, 1.0, 1.4, 2.0)
# The strength is chosen on the largest training sites, if there are enough to go by.
MIN_SITES, MAX_SITES, MIN_SITE_CASES, MAX_SITE_CASES = 5, 30, 4, 100
PHASE_IN = 5
"""A log this long has half the priors' variance, so that a few entries move a forecast little."""
EACH_IN_TURN = 100
"""Up to here, a logged stretch is forecast from all before it. Later ones may lack the last 5%."""


@dataclass(frozen=True, eq=False)
class Learning:
    """How one model learns any site."""

    terms: Terms
    caution: Caution
    held_out: HeldOut | None

    def stretches(self, inputs: np.ndarray, probabilities: np.ndarray) -> Stretches:
        """The model's probabilities are first made as sure as it has proved to be."""
        return Stretches(probabilities @ self.caution.calibration, *self.terms(inputs))

    def update(self, log: Stretches, grades: np.ndarray) -> Update:
        share = np.sqrt(len(grades) / (len(grades) + PHASE_IN))
        return fit_update(log, grades, share * self.strength)

    @cached_property
    def informed(self) -> Caution:
        """The caution for updated probabilities, which have been softened already."""
        return replace(self.caution, calibration=np.eye(len(self.caution.calibration)))

    @cached_property
    def strength(self) -> float:
        """The one that best explains how the training sites departed from held-out forecasts."""
        if self.held_out is None:
            return 1.0
        rows = self.held_out.rows
        sites, sizes = np.unique(rows.groups, return_counts=True)
        largest = np.argsort(-sizes, kind="stable")[:MAX_SITES]
        logs = [
            np.flatnonzero(rows.groups == site)[:MAX_SITE_CASES]
            for site in sites[largest[sizes[largest] >= MIN_SITE_CASES]]
        ]
        if len(logs) < MIN_SITES:
            return 1.0
        every = self.stretches(rows.inputs, self.held_out.probabilities)
        return max(
            STRENGTHS,
            key=lambda s: sum(fit_update(every[log], rows.grades[log], s).evidence for log in logs),
        )


@dataclass(frozen=True, eq=False)
class Site:
    """A site's graded stretches, in the order in which they were excavated."""

    learning: Learning
    inputs: np.ndarray
    unlearned: np.ndarray
    """The probabilities that the model gives them without learning."""
    grades: np.ndarray

    def probabilities(self, inputs: np.ndarray, unlearned: np.ndarray) -> np.ndarray:
        """The model's probabilities for these rows, in the light of the whole log."""
        probabilities = np.empty_like(unlearned)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            stretches = self.learning.stretches(inputs[rows], unlearned[rows])
            probabilities[rows] = self._update(stretches)
        return probabilities

    def in_turn(self, risk: float | None) -> Answer:
        """The answer for each logged stretch, from those before it alone."""
        first = self.learning.caution.answer(self.unlearned[:1], risk)
        answer = self.learning.informed.answer(self._in_turn, risk)
        return with_rows(answer, slice(1), first)

    @cached_property
    def _log(self) -> Stretches:
        return self.learning.stretches(self.inputs, self.unlearned)

    @cached_property
    def _update(self) -> Update:
        return self.learning.update(self._log, self.grades)

    @cached_property
    def _in_turn(self) -> np.ndarray:
        starts, probabilities = [1], self.unlearned.copy()
        while (seen := starts[-1]) < len(self.grades):
            starts.append(seen + (1 if seen < EACH_IN_TURN else seen // 20))
        for start, end in pairwise(starts):
            update = self.learning.update(self._log[:start], self.grades[:start])
            probabilities[start:end] = update(self._log[start:end])
        return probabilities


def with_rows(answer: Answer, rows: np.ndarray | slice, other: Answer) -> Answer:
    """A copy of the answer in which these rows are those of another."""
    arrays = {field.name: getattr(answer, field.name).copy() for field in fields(answer)}
    for name, array in arrays.items():
        array[rows] = getattr(other, name)
    return Answer(**arrays)
