"""The quantities with which a site's departure from the model may vary.

They come in two kinds, so that learning can never make more load look safer. *Rising* terms are
the task's rising features, on which a site's own slope is never negative. *Free* terms are made
of no rising input, so a site may depend on them in any way.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rockburst.learning.imputer import Imputer, logarithms
from rockburst.model.caution import chance_above
from rockburst.task.definition import Task

FARTHEST = 3.0
"""Terms stop this many deviations from the training mean, so a mistyped input has little pull."""
SUREST = 1e-3


@dataclass(frozen=True, eq=False)
class Terms:
    """Works out the rising and the free terms of any rows, for one model."""

    task: Task
    training: np.ndarray
    """The inputs of the training cases, which set the scale of each term."""
    used: tuple[str, ...]
    """The inputs that the model reads."""

    def __call__(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Give the rising terms and the free ones, in deviations from the training mean."""
        mean, deviation = self._scale
        numbers = np.nan_to_num((self._numbers(inputs) - mean) / deviation)
        rising, free = np.hsplit(numbers.clip(-FARTHEST, FARTHEST), [len(self._rising)])
        kinds = [
            inputs[:, [column]] == np.arange(len(each.categories))
            for column, each in enumerate(self.task.inputs)
            if each.kind == "category" and each.name in self.used
        ]
        return rising, np.hstack([free, *kinds])

    def lacking(self, inputs: np.ndarray) -> np.ndarray:
        """Tell which rows lack an input that the model reads."""
        return np.isnan(inputs[:, np.isin(self.task.input_names, self.used)]).any(axis=1)

    def _numbers(self, inputs: np.ndarray) -> np.ndarray:
        """Work out the rising and then the free terms, with gaps filled, before scaling."""
        # A gap is filled from the other inputs alone, or a free term would follow a rising one.
        rising = np.array([each.rising for each in self.task.inputs])
        likeliest = self._imputer.imputed(np.where(rising, np.nan, inputs))
        names = [*self._rising, *self._free]
        features = self.task.features(np.where(np.isnan(inputs), likeliest, inputs))
        values = features[:, [self.task.feature_names.index(name) for name in names]]
        return logarithms(values, np.array([self.task[name].log for name in names], bool))

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of each numeric term in the training cases."""
        values = np.ma.masked_invalid(self._numbers(self.training))
        return values.mean(axis=0).filled(0), np.maximum(values.std(axis=0).filled(1), 1e-9)

    @cached_property
    def _imputer(self) -> Imputer:
        """What fills in a missing input, fitted to the training cases."""
        return Imputer.of(self.task, self.training)

    @cached_property
    def _rising(self) -> list[str]:
        """The names of the numeric features of which more is never safer."""
        return [name for name in self.task.numbers_made_of(self.used) if self.task[name].rising]

    @cached_property
    def _free(self) -> list[str]:
        """The names of the numeric features that are not rising, nor made of a rising input."""
        return [
            name
            for name in self.task.numbers_made_of(self.used)
            if not any(self.task[each].rising for each in (name, *self.task.sources([name])))
        ]


@dataclass(frozen=True, eq=False)
class Stretches:
    """What learning needs to know of some rows: the model's chances, and their `Terms`."""

    chances: np.ndarray
    rising: np.ndarray
    free: np.ndarray

    def __getitem__(self, rows: np.ndarray | slice) -> Stretches:
        return Stretches(self.chances[rows], self.rising[rows], self.free[rows])

    @property
    def odds(self) -> np.ndarray:
        """The log-odds of exceeding each grade but the worst."""
        above = chance_above(self.chances)[:, :-1].clip(SUREST, 1 - SUREST)
        return np.log(above / (1 - above))

    @property
    def expected(self) -> np.ndarray:
        """Each row's mean grade, weighted by the model's chances."""
        return chance_above(self.chances).sum(axis=1)
