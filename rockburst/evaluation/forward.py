"""The forward test: each block of rows is forecast by a model that knows only earlier ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows
from rockburst.evaluation.recent import recent_frequencies
from rockburst.evaluation.splits import Folds, Split
from rockburst.learning.recipe import Protocol
from rockburst.task.definition import Task
from rockburst.task.digest import digest

WARM_UP_FOLDS = 2
"""Cut from the first training rows, so that even the first test has inner folds. Not scored."""


@dataclass(frozen=True)
class ForwardProtocol(Protocol):
    """The settings of `protocol=time`. There is one way to go forward, so there is one repeat."""

    name: str = "time"
    repeats: int = 1
    gap: int = 0
    """How many rows before a forecast are still ungraded when it is made."""
    learning: bool = False
    """Whether the model learns from each tested row as it arrives, as it would from a log."""


@dataclass(frozen=True, eq=False, kw_only=True)
class ForwardSplit(Split):
    """Rows in order, cut into consecutive folds. A fit sees only rows before those it predicts.

    Fold 0 is only trained on. The warm-up folds follow, and then the tested ones. The fit that
    predicts a fold also serves as an inner fit of every later one, so a member is fitted once for
    each fold, whatever the fusion.
    """

    protocol: ForwardProtocol
    drives: np.ndarray
    """The name of each row's drive. The rows of each stand together, from the earliest."""
    steps: np.ndarray
    """For each row, how many rows of its drive are earlier. Rows that tie have the same count."""
    trains_from: np.ndarray
    """For each row, the first fold whose fit may be trained on it."""

    @classmethod
    def of(
        cls,
        task: Task,
        rows: Rows,
        blocks: np.ndarray,
        drives: np.ndarray,
        steps: np.ndarray,
        protocol: ForwardProtocol,
    ) -> Self:
        """Cut each drive into folds. `blocks` names the runs of rows that intervals resample."""
        folds, trains_from = np.zeros((2, len(rows)), int)
        for own in rows_by_drive(drives):
            folds[own], trains_from[own] = _cut(steps[own], protocol.folds, protocol.gap)
        return cls(
            task,
            rows,
            folds,
            sites=blocks,
            real=np.ones(len(rows), bool),
            protocol=protocol,
            drives=drives,
            steps=steps,
            trains_from=trains_from,
        )

    @cached_property
    def key(self) -> str:
        """A hash of the rows, their order and the protocol."""
        return digest(self.task, self.rows, self.protocol, self.drives.tolist(), self.steps)

    @cached_property
    def tests(self) -> tuple[int, ...]:
        """The folds on which a recipe is scored."""
        return tuple(fold for fold in self.inner_folds(Folds()) if fold > WARM_UP_FOLDS)

    def training(self, without: Folds) -> np.ndarray:
        """Mark the rows that come before these folds and their gap. With no folds, mark all."""
        return self.trains_from <= min(without, default=np.inf)

    def inner_folds(self, without: Folds) -> list[int]:
        """List the folds that have training rows of this fit, and earlier rows to be fitted on."""
        folds = np.unique(self.folds[self.training(without)])
        return folds[folds >= self.trains_from.min()].tolist()

    def nested(self, without: Folds, inner: Folds) -> Folds:
        """Name the fit that predicts the `inner` folds. They come first, so it sees no others."""
        return inner

    def cross_fitting(self, without: Folds) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Pair each inner fold, from the latest, with the earlier rows to fit its fusion on."""
        inner_folds = self.inner_folds(without)
        inner = self.mask(Folds(inner_folds)) & self.training(without)
        for fold in reversed(inner_folds):
            earlier = inner & self.training(Folds([fold]))
            if earlier.any():
                yield earlier, inner & (self.folds == fold)

    def search_folds(self, without: Folds) -> list[Folds]:
        """List the inner folds from the latest, which is the most like what comes next."""
        return [Folds([fold]) for fold in reversed(self.inner_folds(without))]

    def inner_hash(self, without: Folds) -> str:
        """Hash how the training rows of this fit are divided for its inner fits."""
        training = self.training(without)
        return digest(self.folds[training], self.trains_from[training])

    def split_training_rows(self, without: Folds, folds: int, seed: int) -> Split:
        """Make a forward split of the training rows of this fit. No seed plays a part in it."""
        kept, protocol = self.training(without), ForwardProtocol(folds=folds, gap=self.protocol.gap)
        order = self.drives[kept], self.steps[kept]
        return self.of(self.task, self.rows[kept], self.sites[kept], *order, protocol)

    def baseline(self) -> np.ndarray:
        """Forecast each row by the recent frequency of each grade along its drive."""
        frequencies = np.empty((len(self.rows), len(self.task.grades)))
        for own in rows_by_drive(self.drives):
            known = known_rows(self.steps[own], self.protocol.gap)
            frequencies[own] = recent_frequencies(
                self.rows.grades[own], known, len(self.task.grades)
            )
        return frequencies


def known_rows(steps: np.ndarray, gap: int) -> np.ndarray:
    """Count, for each row of one drive, how many of these rows are graded when it is forecast.

    Rows that tie are graded together, and never in time for each other.

    >>> known_rows(np.array([0, 1, 1, 3, 4]), gap=1).tolist()
    [0, 0, 0, 1, 3]
    """
    ends = steps[0] + np.searchsorted(steps, steps, "right")
    return np.searchsorted(ends, steps - gap, "right")


def rows_by_drive(drives: np.ndarray) -> list[np.ndarray]:
    """List the positions of each drive's rows."""
    return list(pd.Series(drives).groupby(drives).indices.values())


def _cut(steps: np.ndarray, folds: int, gap: int) -> tuple[np.ndarray, np.ndarray]:
    """Give each row of one drive its fold, and the first fold whose fit may be trained on it.

    A drive that is too short to cut is only trained on.
    """
    positions, known = np.arange(len(steps)), np.append(known_rows(steps, gap), len(steps))
    if len(steps) <= folds:
        return np.zeros_like(steps), np.full_like(steps, WARM_UP_FOLDS + 1)
    # A fold starts after the last of any rows that tie.
    starts = np.searchsorted(steps, _starts(len(steps), folds))
    first_trained = known[starts[0]]

    early = np.unique(steps[:first_trained])
    warm_up = warm_up_trained = np.full(WARM_UP_FOLDS, first_trained)
    if len(early) > WARM_UP_FOLDS:
        cuts = np.array(_starts(len(early), WARM_UP_FOLDS))
        warm_up = early[cuts]
        # The warm-up is never scored, so its gap may shrink to half of the rows before it.
        warm_up_trained = np.maximum(known[warm_up], early[(cuts + 1) // 2])
    return (
        np.searchsorted([*warm_up, *starts], positions, "right"),
        np.searchsorted([*warm_up_trained, *known[starts]], positions, "right") + 1,
    )


def _starts(count: int, folds: int) -> list[int]:
    """Find where scikit-learn's splitter starts each test fold among `count` rows."""
    from sklearn.model_selection import TimeSeriesSplit

    return [test[0] for _, test in TimeSeriesSplit(folds).split(np.arange(count))]
