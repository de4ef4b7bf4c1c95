"""The form that grades one rock, and shows how its answer moves with the load on it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from rockburst.app.report.chart import round_numbers
from rockburst.app.words import figure, heading, plain, values
from rockburst.errors import UserError
from rockburst.model.answer import Answer
from rockburst.model.explanation import typical
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import load_input
from rockburst.task.definition import Input
from rockburst.task.measurements import Measurements
from rockburst.task.validation import measure

STEPS = 21


def form(model: Model) -> dict[str, Any]:
    """The fields, which start at a typical training case."""
    task, load = model.reading, load_input(model)
    start = values(task, Measurements.exact(typical(model)[None]), 0, model.used)
    return {
        "task": task,
        "inputs": [task[name] for name in model.used],
        "start": dict(zip(model.used, start, strict=True)),
        "scored": model.caution.risk,
        "load": load,
        "span": load and _span(model, load),
    }


def graded(model: Model, fields: Mapping[str, str]) -> dict[str, Any]:
    """The rock is the first row of `answer`. The others make the curve, in the same one call."""
    task, load = model.task, load_input(model)
    cells = pd.DataFrame({name: [fields.get(f"input.{name}", "")] for name in model.used})
    try:
        rock = measure(model.reading, cells)
    except UserError as error:
        raise UserError(plain(task, str(error).rpartition("row 1, ")[2])) from None
    rows = rock[[0] * (1 + STEPS * bool(load))]
    if load:
        column = task.input_names.index(load.name)
        rows.values[1:, column] = np.linspace(*_span(model, load), STEPS)
        rows.half_ranges[1:, column] = rows.deviations[1:, column] = 0
    answer = model.answer(rows)
    return {
        "task": task,
        "answer": answer,
        "flags": plain(task, model.flags(rock, answer.grade[:1], [])[0]),
        "curve": load and _curve(model, load, rock, answer),
    }


def _curve(model: Model, load: Input, rock: Measurements, answer: Answer) -> dict[str, Any]:
    (low, high), shares, plans = _span(model, load), answer.probabilities[1:], answer.plan_for[1:]
    here = 100 * (rock.values[0, model.task.input_names.index(load.name)] - low) / (high - low)
    places, tops = np.linspace(0, 100, STEPS), 100 * (shares.cumsum(axis=1) - shares)
    turns = np.flatnonzero(np.diff(plans, prepend=-1))
    return {
        "outlines": [
            " ".join(map("{:.1f},{:.1f}".format, places, top, strict=True)) for top in tops.T
        ],
        "plans": list(zip((places[turns] - places[1] / 2).clip(0), plans[turns], strict=True)),
        "here": round(here, 2) if 0 <= here <= 100 else None,
        "ticks": [(100 * (at - low) / (high - low), figure(at)) for at in round_numbers(low, high)],
        "caption": heading(model.task, load.name),
    }


def _span(model: Model, load: Input) -> tuple[float, float]:
    """From the training cases' least load to near their greatest, which is often an outlier."""
    known = model.training.inputs[:, model.task.input_names.index(load.name)]
    low, high = np.nanquantile(known, [0, 0.95])
    return float(low), float(high if high > low else low + 1)
