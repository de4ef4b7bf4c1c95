"""How an answer would move with one input: where the plan turns, and what is worth measuring."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from rockburst.learning.imputer import logarithms
from rockburst.model.fitted import Model
from rockburst.task.definition import Input
from rockburst.task.measurements import Measurements

STEPS, HALVINGS = 10, 7
QUANTILES = np.array([0.1, 0.3, 0.5, 0.7, 0.9])
ERROR = 0.25
"""A value that is given is tried this many of the training cases' deviations to either side."""
NEGLIGIBLE = 0.02
"""A measurement that moves cumulative probabilities by less than this is not advised."""


@dataclass(frozen=True, eq=False)
class Advice:
    """The input to measure, or to check, and what might come of that."""

    name: str
    doubtful: bool
    """Whether it is missing or uncertain, and that matters. If not, the row has no such input."""
    spread: float
    """How far it could move the cumulative probabilities, as their standard deviation."""
    probabilities: np.ndarray
    """(values, grades), for several values that it could have."""
    plans: np.ndarray


def load_input(model: Model) -> Input | None:
    """Choose the input to vary first: the stress, or else one that is never safer."""
    numbers = [i for i in model.task.inputs if i.name in model.used and i.kind != "category"]
    return min(numbers, key=lambda i: (i.role != "stress", not i.rising), default=None)


def with_values(measured: Measurements, column: int, values: np.ndarray) -> Measurements:
    """Repeat each row n times, with one input known to have each of its (rows, n) `values`."""
    rows = measured[np.arange(len(measured)).repeat(values.shape[1])]
    rows.values[:, column] = values.ravel()
    rows.half_ranges[:, column] = rows.deviations[:, column] = 0
    return rows


def turning_points(
    model: Model, measured: Measurements, varied: Input
) -> tuple[np.ndarray, np.ndarray]:
    """Find the nearest values of an input, below and above each row's, that have another plan.

    Returns:
        The values and the plans there, each as (rows, 2). A value is NaN if the plan holds as far
        as the training cases reach.
    """
    column = model.task.input_names.index(varied.name)
    known, start = model.training.inputs[:, column], measured.values[:, column]
    end = np.c_[np.minimum(start, np.nanmin(known)), np.maximum(start, np.nanmax(known))].ravel()
    # Both directions are searched in the same batches, as two copies of each row.
    measured, start = measured[np.arange(len(start)).repeat(2)], start.repeat(2)
    each = np.arange(len(measured))
    spaced: Callable[..., np.ndarray] = np.geomspace if varied.log else np.linspace

    def plans_at(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        changed = with_values(measured[rows], column, values)
        return model.answer(changed).plan_for.reshape(values.shape)

    # A grid comes first, because a plan can change and change back.
    grid = spaced(start, end, STEPS, axis=1)
    plans = plans_at(each, grid)
    first = (plans != plans[:, :1]).argmax(axis=1)
    near, far, plan = grid[each, first - 1], grid[each, first], plans[each, first]
    rows = np.flatnonzero(first)
    for _ in range(HALVINGS if len(rows) else 0):
        middle = spaced(near[rows], far[rows], 3)[1]
        found = plans_at(rows, middle[:, None])[:, 0]
        same = found == plans[rows, 0]
        near[rows[same]] = middle[same]
        far[rows[~same]], plan[rows[~same]] = middle[~same], found[~same]
    return np.where(first > 0, far, np.nan).reshape(-1, 2), plan.reshape(-1, 2)


def advice(model: Model, measured: Measurements) -> list[Advice]:
    """Find, for each row, the input whose true value would narrow the answer most.

    That is the missing or uncertain input over whose possible values the cumulative probabilities
    vary most, since their variance is what knowing it is expected to take off the RPS.
    """
    columns = np.flatnonzero(np.isin(model.task.input_names, model.used)).tolist()
    doubtful = np.isnan(measured.values) | measured.uncertain
    values = _possible_values(model, measured, doubtful)
    versions = [with_values(measured, column, values[..., column]) for column in columns]
    parts = ([each.values, each.half_ranges, each.deviations] for each in versions)
    tried = model.answer(Measurements(*np.concatenate(list(parts), axis=1)))
    shape = (len(columns), len(measured), len(QUANTILES))
    shares = tried.probabilities.reshape(*shape, -1)
    plans = tried.plan_for.reshape(shape)
    spread = np.sqrt(shares.cumsum(axis=-1)[..., :-1].var(axis=2).mean(axis=-1))
    worthwhile = doubtful[:, columns].T & (spread >= NEGLIGIBLE)
    best = (spread + worthwhile).argmax(axis=0)  # a spread is below 1
    names = model.used
    return [
        Advice(names[at], worthwhile[at, row], spread[at, row], shares[at, row], plans[at, row])
        for row, at in enumerate(best)
    ]


def _possible_values(model: Model, measured: Measurements, doubtful: np.ndarray) -> np.ndarray:
    """List the values that each input could turn out to have, as (rows, `QUANTILES`, inputs)."""
    imputer, logs = model.imputer, np.array([each.log for each in model.task.inputs])
    errors = ERROR * np.sqrt(imputer.covariance.diagonal()) * imputer.numeric
    shifted = logarithms(measured.values, logs)[:, None] + np.outer(2 * QUANTILES - 1, errors)
    values = np.exp(shifted, out=shifted, where=logs)
    kinds = np.nanquantile(model.training.inputs, QUANTILES, axis=0, method="nearest")
    for row in np.flatnonzero(doubtful.any(axis=1)).tolist():
        versions = imputer.versions(measured[[row]])
        possible = np.where(imputer.numeric, np.quantile(versions, QUANTILES, axis=0), kinds)
        values[row] = np.where(doubtful[row], possible, values[row])
    return values
