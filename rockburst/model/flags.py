"""Reasons to doubt the answer for one row."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from rockburst.cases.rows import Rows, group_folds
from rockburst.learning.imputer import Imputer, logarithms, rows_alike
from rockburst.model.answer import Answer
from rockburst.task.definition import UNKNOWN_CATEGORY, Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements

FAR = 0.95
"""A row is far from the cases if this share of them are nearer to a case of another site."""


@dataclass(frozen=True, eq=False)
class Flags:
    """Words the reasons to doubt a row's answer, by comparing it with the training cases."""

    task: Task
    training: Rows
    imputer: Imputer
    used: tuple[str, ...]
    """The inputs that the model reads."""

    def __call__(self, measured: Measurements, answer: Answer, always: list[str]) -> np.ndarray:
        """Give one text for each row, which starts with the flags in `always`."""
        grade, features = answer.grade, self.task.features(measured.values)
        raised = {
            **self._doubtful_inputs(measured),
            **self._beyond_training(features),
            _("no training case is near"): self._far(measured.values),
            **self._against_criteria(features, grade),
        }
        if answer.held is not None:
            raised = {_("the site's log holds the plan at this grade"): answer.held, **raised}
        marks, texts = np.column_stack(list(raised.values())), np.empty(len(grade), object)
        for rows in rows_alike(marks):
            texts[rows] = "; ".join([*always, *compress(raised, marks[rows[0]])])
        return texts

    def position(self, inputs: np.ndarray) -> np.ndarray:
        """Give coordinates in which the distance between two rows says how unlike they are."""
        values = self._numbers(inputs)
        mean, deviation = self._scale
        return np.nan_to_num((values - mean) / deviation)

    def _named(self, name: str) -> str:
        """Name a quantity in a sentence, as in "the elastic energy index (Wet)"."""
        quantity = self.task[name]
        if quantity.symbol and quantity.title:
            return _("the {title} ({symbol})").format(
                title=_(quantity.title), symbol=quantity.symbol
            )
        return _(quantity.label)

    def _doubtful_inputs(self, measured: Measurements) -> dict[str, np.ndarray]:
        """Mark, by flag, the rows with an input that is missing, uncertain or of a new kind."""
        raised, uncertain = {}, measured.uncertain
        for column, name in enumerate(self.task.input_names):
            if name in self.used:
                label, lacking = self._named(name), np.isnan(measured.values[:, column])
                raised[_("{input} was not measured").format(input=label)] = lacking
                raised[_("{input} is uncertain").format(input=label)] = uncertain[:, column]
                if self.task.is_category(name):
                    unknown = measured.values[:, column] == UNKNOWN_CATEGORY
                    flag = _("{input} is of a kind that no training case has")
                    raised[flag.format(input=label)] = unknown
        return raised

    def _beyond_training(self, features: np.ndarray) -> dict[str, np.ndarray]:
        """Mark, by flag, the rows with a feature outside the range of the training cases."""
        trained = self.task.features(self.training.inputs)
        low, high = np.fmin.reduce(trained), np.fmax.reduce(trained)
        # The slack keeps a training case inside after a conversion of units.
        sides = {
            _("{input} is below that of every training case"): features < low - 1e-9 * abs(low),
            _("{input} is above that of every training case"): features > high + 1e-9 * abs(high),
        }
        return {
            flag.format(input=self._named(name)): beyond[:, column]
            for flag, beyond in sides.items()
            for column, name in enumerate(self.task.feature_names)
            if name in self._numeric_features
        }

    def _against_criteria(self, features: np.ndarray, grade: np.ndarray) -> dict[str, np.ndarray]:
        """Mark, by flag, the rows two or more grades from the worst stress criterion's."""
        by_stress = [
            criterion.grade(features[:, self.task.feature_names.index(criterion.feature)])
            for criterion in self.task.criteria
            if self.task[criterion.feature].role == "stress"
        ]
        worst = np.max(by_stress, axis=0) if by_stress else np.full(len(grade), -1)
        below = _("the most likely grade is two below that of the stress criteria")
        above = _("the most likely grade is two above that of the stress criteria")
        return {below: worst - grade >= 2, above: (worst >= 0) & (grade - worst >= 2)}

    def _far(self, inputs: np.ndarray) -> np.ndarray:
        """Mark the rows whose nearest training case is unusually far away."""
        if not self._numeric_features:
            return np.zeros(len(inputs), bool)
        tree, limit = self._neighbours
        return np.isinf(tree.query(self.position(inputs), distance_upper_bound=limit + 1e-9)[0])

    @cached_property
    def _neighbours(self) -> tuple:
        """A tree of the training cases, and the distance beyond which a row is far from them."""
        from scipy.spatial import KDTree

        points, folds = (
            self.position(self.training.inputs),
            group_folds(self.training.groups, 20, 0),
        )
        if not folds.any():  # All are of one site.
            folds = np.arange(len(points)) % 20
        distances = [
            KDTree(points[folds != fold]).query(points[folds == fold][:100])[0]
            for fold in np.unique(folds)
        ]
        return KDTree(points), np.quantile(np.concatenate(distances), FAR)

    @cached_property
    def _numeric_features(self) -> list[str]:
        """The names of the numeric features that follow from the inputs the model reads."""
        return self.task.numbers_made_of(self.used)

    def _numbers(self, inputs: np.ndarray) -> np.ndarray:
        """Work out the numeric features with gaps filled, in logarithms where marked `log`."""
        names = self._numeric_features
        values = self.task.features(self.imputer.imputed(inputs), names)
        return logarithms(values, np.array([self.task[name].log for name in names]))

    @cached_property
    def _scale(self) -> tuple[np.ndarray, np.ndarray]:
        """The mean and standard deviation of each numeric feature in the training cases."""
        values = self._numbers(self.training.inputs)
        return np.nanmean(values, axis=0), np.maximum(np.nanstd(values, axis=0), 1e-9)
