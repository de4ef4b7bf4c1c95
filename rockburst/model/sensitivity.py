"""How an answer would move with one input: where the plan turns, and what is worth measuring."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rockburst.learning.imputer import logarithms
from rockburst.model.fitted import Model
from rockburst.task.definition import Input
from rockburst.task.measurements import Measurements

STEPS, HALVINGS = 10, 5
"""A turning point is found in steps, and then to about 1% by halving the last step."""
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
    """(2, grades), for the mildest and the worst of the values that it could have."""
    plans: np.ndarray


def load_input(model: Model) -> Input | None:
    """Choose the input to vary first: the stress, or else one that is never safer."""
    numbers = [i for i in model.task.inputs if i.name in model.used and i.kind != "category"]
    return min(numbers, key=lambda i: (i.role != "stress", not i.rising), default=None)


def with_values(
    measured: Measurements, column: int | np.ndarray, values: np.ndarray
) -> Measurements:
    """Repeat each row n times, with one input known to have each of its (rows, n) `values`.

    `column` is that input's position: the same for all rows, or one for each.
    """
    rows = measured[np.arange(len(measured)).repeat(values.shape[1])]
    cells = np.arange(len(rows)), np.broadcast_to(column, len(measured)).repeat(values.shape[1])
    rows.values[cells] = values.ravel()
    rows.half_ranges[cells] = rows.deviations[cells] = 0
    return rows


def moved(model: Model, measured: Measurements, varied: Input, values: np.ndarray) -> Measurements:
    """Copy the rows with one input moved to these values, one for each. It stays as uncertain."""
    column, rows = model.task.input_names.index(varied.name), measured[np.arange(len(measured))]
    if varied.log:  # Such an input's uncertainty is a share of its value.
        growth = np.nan_to_num(values / rows.values[:, column])
        rows.half_ranges[:, column] *= growth
        rows.deviations[:, column] *= growth
    rows.values[:, column] = values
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
    known, own = model.training.inputs[:, column], measured.values[:, column]

    # Each row has two searches, one downwards and one upwards, which share their batches.
    rows = np.arange(len(own)).repeat(2)
    ends = np.c_[np.minimum(own, np.nanmin(known)), np.maximum(own, np.nanmax(known))].ravel()
    spaced: Any = np.geomspace if varied.log else np.linspace
    own_plans = model.answer(measured).plan_for[rows]
    near, far, plans = own[rows], np.full(len(rows), np.nan), own_plans.copy()

    def try_values(searches: np.ndarray, values: np.ndarray) -> None:
        """Move `near` to each value that has the row's own plan, and `far` to each other one."""
        if len(searches):
            found = model.answer(moved(model, measured[rows[searches]], varied, values)).plan_for
            same = found == own_plans[searches]
            near[searches[same]] = values[same]
            far[searches[~same]], plans[searches[~same]] = values[~same], found[~same]

    # There is nothing to find below the mildest plan or above the worst, if more is never safer.
    limits = np.tile([0, len(model.task.grades) - 1], len(own))
    can_turn = (own_plans != limits) | (not varied.rising)
    for values in spaced(own[rows], ends, STEPS)[1:]:
        searches = np.flatnonzero(can_turn & np.isnan(far))
        try_values(searches, values[searches])
    searches = np.flatnonzero(~np.isnan(far))
    for _ in range(HALVINGS):
        try_values(searches, spaced(near[searches], far[searches], 3)[1])
    return far.reshape(-1, 2), plans.reshape(-1, 2)


def advice(model: Model, measured: Measurements) -> list[Advice]:
    """Find, for each row, the input whose true value would narrow the answer most.

    That is the missing or uncertain input over whose possible values the cumulative probabilities
    vary most, since their variance is what knowing it is expected to take off the RPS. The inputs
    are compared with the others at the middles of their ranges. Only the chosen one is then
    answered with the others' uncertainty, which takes dozens of times as long.
    """
    columns = np.flatnonzero(np.isin(model.task.input_names, model.used))
    doubtful = np.isnan(measured.values) | measured.uncertain
    values, each = _possible_values(model, measured, doubtful), np.arange(len(measured))
    middles = Measurements.exact(measured.values)
    tried = [with_values(middles, int(column), values[..., column]).values for column in columns]
    shares = model.probabilities(Measurements.exact(np.concatenate(tried)))
    shares = shares.reshape(len(columns), len(measured), len(QUANTILES), -1)
    spread = np.sqrt(shares.cumsum(axis=-1)[..., :-1].var(axis=2).mean(axis=-1))
    worthwhile = doubtful[:, columns].T & (spread >= NEGLIGIBLE)
    best = (spread + worthwhile).argmax(axis=0)  # A spread is below 1.
    chosen = columns[best]
    # The values with the mildest and the worst answer are the ends of what could come of it.
    by_severity = (shares[best, each] @ np.arange(shares.shape[-1])).argsort(axis=1)
    extremes = np.take_along_axis(values[each, :, chosen], by_severity[:, [0, -1]], axis=1)
    outcomes = model.answer(with_values(measured, chosen, extremes))
    probabilities = outcomes.probabilities.reshape(len(measured), 2, -1)
    plans = outcomes.plan_for.reshape(len(measured), 2)
    return [
        Advice(model.used[at], worthwhile[at, row], spread[at, row], probabilities[row], plans[row])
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
