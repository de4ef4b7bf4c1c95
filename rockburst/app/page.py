"""One HTML page to hand to a colleague. It has no script and loads nothing."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from rockburst.app.templates import template
from rockburst.app.terminal import figure, grade_range
from rockburst.loading import Fetched
from rockburst.model.explanation import similar_cases, turning_points
from rockburst.model.fitted import Model
from rockburst.schema import GRADES, INPUTS, PROBABILITIES
from rockburst.tables.labels import chainages
from rockburst.tables.reader import Table
from rockburst.task.criteria import CRITERIA

ATTENTION = ("strong", "moderate")
DETAILED = 50
TICKS = 6


@dataclass(frozen=True, eq=False)
class Axis:
    spans: np.ndarray
    """Where each row starts and ends, from 0 to 100. NaN if it has no place."""
    ticks: dict[float, str]
    caption: str


def render(table: Table, answers: pd.DataFrame, fetched: Fetched) -> str:
    axis, labels = _axis(table), table.labels
    rows = [
        {
            **answer,
            "row": row,
            "label": labels[row],
            "inputs": inputs,
            "span": None if np.isnan(span[0]) else span,
            "shares": [answer[name] for name in PROBABILITIES],
            "range": "" if answer["problem"] else grade_range(answer),
        }
        for (row, answer), inputs, span in zip(
            answers.to_dict("index").items(), table.inputs, axis.spans, strict=True
        )
    ]
    urgent = [row for row in rows if row["plan_for"] in ATTENTION]
    urgent.sort(key=lambda row: (ATTENTION.index(row["plan_for"]), -row["p_strong"]))
    return template(__package__, figure=figure, percent="{:.0%}".format).render(
        table=table,
        fetched=fetched,
        card=fetched.model.card,
        axis=axis,
        label=labels.name,
        rows=rows,
        urgent=len(urgent),
        detailed=_explained(fetched.model, urgent[:DETAILED]),
        GRADES=GRADES,
        INPUTS=INPUTS,
        CRITERIA=CRITERIA,
    )


def _explained(model: Model, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if not rows:
        return []
    inputs = np.array([row["inputs"] for row in rows])
    lower, higher = (turning_points(model, inputs, up) for up in (False, True))
    return [
        {
            **row,
            "similar": similar_cases(model, row["inputs"]).to_dict("records"),
            # Rounded away from the row's own σθ, so that the other plan holds at the figure shown.
            "turns": [
                (verb, rounding(stresses[index] * 10) / 10, plans[index])
                for verb, rounding, (stresses, plans) in (
                    ("falls", np.floor, lower),
                    ("rises", np.ceil, higher),
                )
                if not np.isnan(stresses[index])
            ],
        }
        for index, row in enumerate(rows)
    ]


def _axis(table: Table) -> Axis:
    order = np.arange(len(table.cells), dtype=float)
    ends, names, caption = np.c_[order, order], table.rows.astype(str), "Rows in file order"
    if (cells := table.column("chainage")) is not None:
        stated = chainages(cells)
        known = ~np.isnan(stated[:, 0])
        if not known[table.good].all() or not known.any():
            caption += ", because some have no readable chainage"
        elif _overlap(stated[known]):
            caption += ", because chainages repeat or overlap"
        else:
            ends, names, caption = stated, cells.to_numpy(), "Chainage"
    placed = np.flatnonzero(~np.isnan(ends[:, 0]))
    placed = placed[np.argsort(ends[placed, 0])]
    spans = np.full_like(ends, np.nan)
    spans[placed] = _spread(ends[placed])
    low, high = np.nanmin(spans), np.nanmax(spans)
    spans, centres = (100 * (x - low) / (high - low) for x in (spans, ends.mean(axis=1)))
    ticks: dict[float, str] = {}
    for row in placed:
        if not ticks or centres[row] - max(ticks) >= 100 / TICKS:
            ticks[centres[row]] = names[row]
    return Axis(spans, ticks, caption)


def _overlap(ends: np.ndarray) -> bool:
    start, end = ends[np.argsort(ends[:, 0])].T
    return bool(((start[1:] < end[:-1]) | (start[1:] == start[:-1])).any())


def _spread(ends: np.ndarray) -> np.ndarray:
    """Sorted spans, in which a row with one chainage reaches halfway to its neighbours."""
    start, end = ends.T
    halves = (start[1:] - end[:-1]) / 2
    reach = np.r_[halves[0], halves, halves[-1]] if halves.any() else np.zeros(len(start) + 1)
    point = start == end
    spans = np.c_[start - point * reach[:-1], end + point * reach[1:]]
    return spans if np.ptp(spans) else spans + np.array([-1, 1])
