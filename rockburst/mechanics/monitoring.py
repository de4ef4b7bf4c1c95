"""Microseismic monitoring: daily rates from totals, and periods in which nothing was recorded."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rockburst.mechanics.routes import Route
from rockburst.task.cells.columns import Column
from rockburst.task.definition import Task
from rockburst.task.language import N_

_RATES = N_("the daily rates were derived from the totals and the days")
QUIET = N_("no events, so graded as one event of 1 J and 1 m³")


def _per_day(logarithm: np.ndarray, days: np.ndarray) -> np.ndarray:
    """Turn the base-10 logarithm of a total into that of its daily rate."""
    return logarithm - np.log10(days)


ROUTES = (
    Route("event_rate", ("events", "days"), np.divide, _RATES, checked=False),
    Route("log_energy_rate", ("log_energy", "days"), _per_day, _RATES, checked=False),
    Route("log_volume_rate", ("log_volume", "days"), _per_day, _RATES, checked=False),
)
_ONE_SMALL_EVENT = {"events": 1.0, "log_energy": 0.0, "log_volume": 0.0} | {
    route.target: np.nan for route in ROUTES
}


def is_monitoring(task: Task) -> bool:
    """Tell whether a task has the inputs of `task=microseismic`."""
    return set(task.input_names) >= {*_ONE_SMALL_EVENT, "days"}


def fill_quiet_periods(given: Mapping[str, Column]) -> tuple[dict[str, Column], np.ndarray]:
    """Give each period with no events one very small event, since zero has no logarithm.

    Returns:
        The columns, and which rows were changed. A row that has no events but some energy
        contradicts itself, and is left to be refused.
    """
    quiet = given["events"].values == 0
    if "log_energy" in given:
        quiet &= ~(given["log_energy"].values > 0)
    columns = dict(given)
    for name in _ONE_SMALL_EVENT.keys() & given.keys():
        filled = given[name].updated(quiet, Column.exact(np.array(_ONE_SMALL_EVENT[name])))
        faults = {row: reason for row, reason in filled.faults.items() if not quiet[row]}
        columns[name] = replace(filled, faults=faults)
    return columns, quiet
