"""Learning a site from the cases that have been excavated and graded there."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rockburst.learning.imputer import ROWS_AT_ONCE
from rockburst.model.answer import Answer
from rockburst.model.caution import Caution
from rockburst.model.held_out import HeldOut
from rockburst.model.local.floors import REACH, Floors, Ground
from rockburst.model.local.terms import Stretches, Terms
from rockburst.model.local.update import Update, fit_update

STRENGTHS = (0.5, 0.7, 1.0, 1.4, 2.0)
# The strength is chosen on the largest training sites, if there are enough to go by.
MIN_SITES, MAX_SITES, MIN_SITE_CASES, MAX_SITE_CASES = 5, 30, 4, 100
PHASE_IN = 5
"""A log of this many cases has half the priors' variance, so that a few move a forecast little."""
GROWTH = 0.05
"""For forecasts along a log, the update is fitted again once the log has grown by this share."""


@dataclass(frozen=True, eq=False)
class Learning:
    """What one model needs in order to learn any site.

    Attributes:
        terms: The quantities with which a site may depart from the model.
        caution: The model's calibration, risk and range.
        held_out: The model's answers for training cases that it had not seen.
    """

    terms: Terms
    caution: Caution
    held_out: HeldOut

    def stretches(self, inputs: np.ndarray, probabilities: np.ndarray) -> Stretches:
        """Prepare rows for an update: calibrate their probabilities, and work out their terms."""
        return Stretches(probabilities @ self.caution.calibration, *self.terms(inputs))

    def update(
        self, log: Stretches, grades: np.ndarray, metres: np.ndarray | None = None
    ) -> Update:
        """Fit the update of the model's probabilities to a site's cases.

        Args:
            log: The cases, from `stretches`.
            grades: The grade of each, from 0.
            metres: The length of each, if some are shorter than `REACH`. Such a case counts in
                proportion if it was milder than expected, since the rest of it might yet burst.
        """
        weights = np.ones(len(grades))
        if metres is not None:
            weights = np.where(grades < log.expected, metres / REACH, 1)
        share = np.sqrt(weights.sum() / (weights.sum() + PHASE_IN))
        return fit_update(log, grades, share * self.strength, weights)

    @cached_property
    def informed(self) -> Caution:
        """The caution for updated probabilities, which have been calibrated already."""
        return replace(self.caution, calibration=np.eye(len(self.caution.calibration)))

    @cached_property
    def strength(self) -> float:
        """The factor on the priors that best explains how the training sites differ."""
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
    """A site's graded cases, in the order in which they were excavated.

    Attributes:
        learning: How the model learns.
        inputs: (cases, the task's inputs).
        unlearned: (cases, grades): the probabilities that the model gives them without the log.
        grades: The grade of each, from 0.
        metres: The length of each, if some are shorter than `REACH`.
    """

    learning: Learning
    inputs: np.ndarray
    unlearned: np.ndarray
    grades: np.ndarray
    metres: np.ndarray | None = None

    def probabilities(self, inputs: np.ndarray, unlearned: np.ndarray) -> np.ndarray:
        """Update the model's probabilities for some rows with the whole log."""
        return self._updated(inputs, unlearned, np.full(len(inputs), len(self.grades)))

    def answer(
        self,
        inputs: np.ndarray,
        unlearned: np.ndarray,
        risk: float | None = None,
        seen: np.ndarray | None = None,
    ) -> Answer:
        """Answer for some rows in the light of the log, with no plan below its `Floors`.

        Args:
            inputs: (rows, the task's inputs).
            unlearned: (rows, grades): the model's probabilities for them without the log.
            risk: The chance that a plan may be exceeded, if it is not the model's own.
            seen: For each row, how many of the log's first cases it may learn from. By default,
                all. A row that was logged itself must see only those before it.
        """
        seen = np.full(len(inputs), len(self.grades)) if seen is None else seen
        without_log, task = self.learning.caution.answer(unlearned, risk), self.learning.terms.task
        answer = self.learning.informed.answer(self._updated(inputs, unlearned, seen), risk)
        answer = answer.with_rows(seen == 0, without_log)
        if not task.stresses:
            return answer
        ground = Ground.of(task, inputs)
        floors = self.floors.after_bursts(ground, seen)
        fallen = np.flatnonzero(np.maximum(answer.plan_for, floors) < without_log.plan_for)
        allowed = self.floors.below(without_log.plan_for[fallen], ground[fallen], seen[fallen])
        floors[fallen] = np.maximum(floors[fallen], allowed)
        return answer.planned_for_at_least(floors)

    def in_turn(self, risk: float | None) -> Answer:
        """Answer for each logged case from those before it alone."""
        return self.answer(self.inputs, self.unlearned, risk, np.arange(len(self.grades)))

    def untried(self, inputs: np.ndarray, unlearned: np.ndarray) -> np.ndarray:
        """Say how far each row lies beyond the hardest logged ground, from 0 (within it) to 1."""
        return self._update(len(self.grades)).untried(self.learning.stretches(inputs, unlearned))

    def _updated(self, inputs: np.ndarray, unlearned: np.ndarray, seen: np.ndarray) -> np.ndarray:
        """Update each row's probabilities with at most the first `seen` cases of the log."""
        probabilities, task = unlearned.copy(), self.learning.terms.task
        counts = np.where(seen < len(self.grades), fitted_counts(seen), seen)
        for start in range(0, len(inputs), ROWS_AT_ONCE):
            block = slice(start, start + ROWS_AT_ONCE)
            stretches = self.learning.stretches(inputs[block], unlearned[block])
            for count in set(counts[block].tolist()) - {0}:
                rows = counts[block] == count
                updated = self._update(count)(stretches[rows])
                if task.stresses:
                    ground = Ground.of(task, inputs[block][rows])
                    updated = self.floors.with_logged_chances(updated, ground, count)
                probabilities[block][rows] = updated
        return probabilities

    def _update(self, count: int) -> Update:
        """Fit the update to the log's first cases, once for each count."""
        if count not in self._updates:
            metres = None if self.metres is None else self.metres[:count]
            update = self.learning.update(self._log[:count], self.grades[:count], metres)
            self._updates[count] = update
        return self._updates[count]

    @cached_property
    def _updates(self) -> dict[int, Update]:
        """The updates that have been fitted so far, by the number of logged cases used."""
        return {}

    @cached_property
    def _log(self) -> Stretches:
        """The logged cases' calibrated probabilities and terms, ready for fitting an update."""
        return self.learning.stretches(self.inputs, self.unlearned)

    @cached_property
    def floors(self) -> Floors:
        """The lower bounds that the log sets on plans and chances, for a task with stresses."""
        metres = np.full(len(self.grades), REACH) if self.metres is None else self.metres
        return Floors(Ground.of(self.learning.terms.task, self.inputs), self.grades, metres)


def fitted_counts(seen: np.ndarray) -> np.ndarray:
    """Round numbers of logged cases down to those at which the update is fitted again."""
    counts, most = [0], seen.max(initial=0)
    while counts[-1] < most:
        counts.append(counts[-1] + max(int(GROWTH * counts[-1]), 1))
    return np.array(counts)[np.searchsorted(counts, seen, "right") - 1]
