"""The form that grades one rock, and shows how its answer moves with the load on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rockburst.app.report.chart import round_numbers
from rockburst.app.words import figure, heading, plain, values
from rockburst.errors import UserError
from rockburst.model.explanation import typical
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import load_input, moved
from rockburst.task.definition import Input
from rockburst.task.measurements import Measurements
from rockburst.task.validation import find_problems, read_column, stacked

STEPS = 21
"""At how many loads the curve is worked out, besides the rock's own."""


def form(model: Model) -> dict[str, Any]:
    """Give the template the form's fields, which start at a typical training case."""
    task, load = model.reading, load_input(model)
    start = values(task, Measurements.exact(typical(model)[None]), 0, model.used)
    return {
        "task": task,
        "inputs": [task[name] for name in model.used],
        "headings": [heading(task, name) for name in model.used],
        "start": dict(zip(model.used, start, strict=True)),
        "scored": model.caution.risk,
        "load": load,
        "span": load and _span(model, load),
    }


def graded(model: Model, fields: Mapping[str, str]) -> dict[str, Any]:
    """Give the template the answer for the rock in the form, and its curve against the load."""
    rock, load = _read(model, fields), load_input(model)
    answer = model.answer(rock)
    return {
        "task": model.task,
        "answer": answer,
        "flags": plain(model.task, model.flags(rock, answer, [])[0]),
        "curve": load and _curve(model, load, rock),
    }


def _read(model: Model, fields: Mapping[str, str]) -> Measurements:
    """Read one rock's inputs from the form's fields. A wrong value raises `UserError`."""
    task = model.reading
    columns = {
        each.name: read_column(each, pd.Series([fields.get(f"input.{each.name}", "")]))
        for each in task.inputs
    }
    problem = find_problems(task, columns)[0]
    if problem:
        raise UserError(problem)
    return stacked(task, columns)


def _curve(model: Model, load: Input, rock: Measurements) -> dict[str, Any]:
    """Answer for the same rock under other loads, as percentages of the chart's size.

    The rock's own load is among them, and each keeps its share of uncertainty. So the band of
    plans agrees with the verdict, even beside a turning point.
    """
    low, high = _span(model, load)
    own = rock.values[0, model.task.input_names.index(load.name)]
    loads = np.linspace(low, high, STEPS)
    if low <= own <= high:
        loads = np.union1d(loads, own)
    answer = model.answer(moved(model, rock[[0] * len(loads)], load, loads))

    def place(value: Any) -> Any:
        return 100 * (value - low) / (high - low)

    places, shares = place(loads), answer.probabilities
    tops = 100 * (shares.cumsum(axis=1) - shares)
    starts = np.r_[0, (places[:-1] + places[1:]) / 2]
    turns = np.flatnonzero(np.diff(answer.plan_for, prepend=-1))
    return {
        "outlines": [
            " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(places, top, strict=True)) for top in tops.T
        ],
        "plans": list(zip(starts[turns], answer.plan_for[turns], strict=True)),
        "own": None if np.isnan(own) else own,
        "here": round(place(own), 3) if low <= own <= high else None,
        "ticks": [(place(at), figure(at)) for at in round_numbers(low, high)],
        "caption": heading(model.task, load.name),
    }


def _span(model: Model, load: Input) -> tuple[float, float]:
    """Give the training cases' least load, and one near their greatest, which may be an outlier."""
    known = model.training.inputs[:, model.task.input_names.index(load.name)]
    low, high = np.nanquantile(known, [0, 0.95])
    return float(low), float(high if high > low else low + 1)
