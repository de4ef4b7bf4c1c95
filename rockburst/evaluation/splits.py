"""A split: the cases, each in one fold, and the rows that a fit may learn from."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.cases.rows import Rows, group_folds
from rockburst.evaluation.reversals import ProbeRows
from rockburst.task.definition import Task
from rockburst.task.digest import digest

Folds = frozenset[int]
"""The numbers of some folds. A fit is named by the folds that it holds out, and then predicts."""


@dataclass(frozen=True, eq=False)
class Split:
    """Rows divided into folds, as for k-fold cross-validation.

    A fit that holds out some folds is trained on all the others. Every question of which rows a
    fit may see is answered here, so that another kind of test only overrides these methods.
    """

    task: Task
    rows: Rows
    folds: np.ndarray
    """The number of each row's fold, from 0."""
    sites: np.ndarray
    """The name of each row's site. Intervals resample these."""
    real: np.ndarray
    """False for a row that a sampler made."""
    leaky: bool = False
    """Whether this is the papers' split, in which only fold 0 is tested."""
    notes: tuple[str, ...] = ()

    @cached_property
    def key(self) -> str:
        """A hash of the rows and their folds."""
        return digest(self.task, self.rows, self.folds, self.real, self.leaky)

    @cached_property
    def fold_ids(self) -> tuple[int, ...]:
        """The numbers of the folds that have rows, in rising order."""
        return tuple(np.unique(self.folds).tolist())

    @property
    def tests(self) -> tuple[int, ...]:
        """The folds on which a recipe is scored."""
        return (0,) if self.leaky else self.fold_ids

    @property
    def unused(self) -> Folds:
        """The folds that even the final model does not train on."""
        return Folds(self.tests if self.leaky else ())

    @cached_property
    def table(self) -> pd.DataFrame:
        """The inputs as a data frame, with categories by name."""
        return self.task.decode(self.rows.inputs)

    @cached_property
    def probes(self) -> ProbeRows:
        """The rows on which the final model is checked for calling more load safer."""
        return ProbeRows.of(self.task, self.rows.inputs[self.training(self.unused)])

    def mask(self, folds: Folds) -> np.ndarray:
        """Mark the rows that are in these folds."""
        return np.array([fold in folds for fold in range(self.fold_ids[-1] + 1)])[self.folds]

    def training(self, without: Folds) -> np.ndarray:
        """Mark the rows that a fit is trained on if it holds out these folds."""
        return ~self.mask(without)

    def inner_folds(self, without: Folds) -> list[int]:
        """List the folds of the inner cross-validation of a fit that holds out these."""
        return [fold for fold in self.fold_ids if fold not in without]

    def nested(self, without: Folds, inner: Folds) -> Folds:
        """Name the inner fit that predicts the `inner` folds, and sees none of `without`."""
        return without | inner

    def cross_fitting(self, without: Folds) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Give pairs of masks: training rows to fit a fusion on, and others for it to predict.

        Half of the inner folds predict the other half, and then the reverse.
        """
        half = self.mask(Folds(self.inner_folds(without)[::2]))
        other_half = self.training(without) & ~half
        yield other_half, half
        yield half, other_half

    def baseline(self) -> np.ndarray:
        """Forecast each tested row with no model: by the grade frequencies of its training rows.

        Returns:
            Probabilities with the shape (rows, grades). Those of untested rows are 0.
        """
        levels = len(self.task.grades)
        frequencies = np.zeros((len(self.rows), levels))
        for fold in self.tests:
            grades = self.rows.grades[self.training(Folds([fold]))]
            frequencies[self.folds == fold] = np.bincount(grades, minlength=levels) / len(grades)
        return frequencies

    def hashes(self, without: Folds) -> tuple[str, str]:
        """Hash the training rows of a fit that holds out these folds, and the folds' inputs."""
        if without not in self._hashes:
            training = digest(self.task, self.rows[self.training(without)])
            self._hashes[without] = training, digest(self.rows.inputs[self.mask(without)])
        return self._hashes[without]

    def inner_hash(self, without: Folds) -> str:
        """Hash how the training rows of a fit that holds out these folds are divided."""
        return digest(self.folds[self.training(without)])

    def split_training_rows(self, without: Folds, folds: int, seed: int) -> Split:
        """Divide the training rows of a fit that holds out some folds into new folds."""
        kept = self.training(without)
        rows = self.rows[kept]
        new_folds = group_folds(rows.groups, folds, seed)
        return Split(self.task, rows, new_folds, self.sites[kept], self.real[kept])

    def search_folds(self, without: Folds) -> list[Folds]:
        """List the folds on which a search scores its trials, in the order in which it tries them.

        The fit that holds out folds i and j scores j for the search of i, and i for the search
        of j. Folds are paired as in a round-robin, so that the searches of all test folds share
        most fits. The final model's search scores both folds of a pair at once.
        """
        count = len(self.fold_ids)
        if without or count < 4:
            others = self.inner_folds(without)
            others.sort(key=lambda fold: (fold + sum(without)) % count)
            return [Folds([fold]) for fold in others]
        pairs = dict.fromkeys(Folds([fold, -fold % count]) for fold in self.fold_ids)
        return sorted(pairs, key=len, reverse=True)

    @cached_property
    def _hashes(self) -> dict[Folds, tuple[str, str]]:
        """The results of `hashes` so far, by the folds that are held out."""
        return {}
