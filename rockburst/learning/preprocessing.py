"""Fitting the steps of the `preprocess` axis: transformers of columns, and removers of rows.

A step sees the real training rows, imputed and before any sampler. A remover only shrinks those,
so every test row is still answered and scored.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import validate_data

from rockburst.errors import Inapplicable
from rockburst.learning.recipe import Step


@dataclass
class Preprocessed:
    """What a chain of steps made of the training rows."""

    names: tuple[str, ...]
    """The columns after the last step. One keeps its name only if its values are unchanged."""
    kept: np.ndarray
    """The positions of the rows that no step removed."""
    transformers: tuple[Any, ...] = ()
    """The fitted transformers, to be applied in order to any row."""
    record: list[dict[str, Any]] = field(default_factory=list)
    """For each step, what it kept, dropped and made."""


def fit_steps(
    steps: Sequence[Step],
    values: np.ndarray,
    names: tuple[str, ...],
    grades: np.ndarray,
    grade_names: Sequence[str],
    seed: int,
) -> Preprocessed:
    """Fit the steps in order, each on what the one before it left.

    Args:
        steps: The chain.
        values: The training rows, of shape (rows, columns), with no missing value.
        names: The names of those columns.
        grades: Each row's grade, counted from 0.
        grade_names: The names of the grades, for the record.
        seed: For any step that draws random numbers and has no seed of its own.
    """
    result = Preprocessed(names, np.arange(len(values)))
    for step in steps:
        rows, columns, model = result.kept, result.names, step.build_seeded(seed)
        try:
            if hasattr(model, "transform"):
                transformer = make_pipeline(StandardScaler(), model) if step.scale else model
                transformer.fit(values, grades[rows])
                given, values = values, transformed([transformer], values)
                result.names = _names_after(step, transformer, columns, given, values)
                result.transformers += (transformer,)
            else:
                seen = StandardScaler().fit_transform(values) if step.scale else values
                keep = _rows_to_keep(model, seen, grades[rows])
                values, result.kept = values[keep], rows[keep]
            if not values.size:
                raise ValueError("it leaves nothing to learn from")
        except ValueError as error:
            raise Inapplicable(f"the step {step.name} cannot take these rows: {error}") from None
        dropped = np.setdiff1d(rows, result.kept)
        by_grade = sorted(Counter(grades[dropped].tolist()).items())
        result.record.append(
            {
                "step": step.name,
                "rows_given": len(rows),
                "rows_dropped": len(dropped),
                "dropped_grades": ", ".join(f"{n} {grade_names[grade]}" for grade, n in by_grade),
                "dropped_rows": ", ".join(map(str, dropped)),
                "columns_kept": ", ".join(name for name in columns if name in result.names),
                "columns_dropped": ", ".join(name for name in columns if name not in result.names),
                "columns_made": ", ".join(name for name in result.names if name not in columns),
            }
        )
    return result


def transformed(transformers: Sequence[Any], values: np.ndarray) -> np.ndarray:
    """Apply fitted transformers in order to values of shape (rows, columns)."""
    for transformer in transformers:
        values = np.asarray(transformer.transform(values), float)
    return values


class Log(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """Take the logarithm of each column that is positive in every training row.

    Other columns, such as those that mark a category, are left as they are. So that zero has a
    logarithm, no later value counts as less than a tenth of the smallest training value.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the positive columns of `X`, which has the shape (rows, columns)."""
        self.smallest_ = validate_data(self, X).min(axis=0)
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Replace the positive columns by their logarithms."""
        values = validate_data(self, X, reset=False, dtype=float, copy=True)
        positive = self.smallest_ > 0
        values[:, positive] = np.log(np.maximum(values, self.smallest_ / 10)[:, positive])
        return values


def _rows_to_keep(remover: Any, values: np.ndarray, grades: np.ndarray) -> np.ndarray:
    """Which rows an imbalanced-learn cleaner returns, or an outlier detector does not mark -1."""
    if not hasattr(remover, "fit_resample"):
        return np.asarray(remover.fit_predict(values)) != -1
    left = Counter(map(tuple, np.column_stack(remover.fit_resample(values, grades))))
    keep = np.zeros(len(values), bool)
    for position, row in enumerate(map(tuple, np.column_stack([values, grades]))):
        keep[position] = left[row] > 0
        left[row] -= 1
    if any(count > 0 for count in left.values()):
        raise ValueError("it adds or changes rows, so give it as the sampler")
    return keep


def _names_after(
    step: Step, transformer: Any, names: tuple[str, ...], given: np.ndarray, made: np.ndarray
) -> tuple[str, ...]:
    """Name a transformer's columns, such as `pca0`, `log(wet)`, or `wet` if that is unchanged."""
    try:
        own_names = [str(name) for name in transformer.get_feature_names_out(list(names))]
    except AttributeError:
        own_names = [f"{step.name}{number}" for number in range(made.shape[1])]
    before = dict(zip(names, given.T, strict=True))
    return tuple(
        f"{step.name}({name})" if name in before and (before[name] != column).any() else name
        for name, column in zip(own_names, made.T, strict=True)
    )
