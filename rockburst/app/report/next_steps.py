"""Which measurement would narrow the answer for a reach most, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rockburst.app.report.summary import Reach
from rockburst.app.words import between, or_worse, percent
from rockburst.learning.imputer import rows_alike
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import Advice, advice
from rockburst.tables.table import Table

KINDS = 4
"""Besides its worst row, a reach has one row tried for each of this many sets of doubts."""


@dataclass(frozen=True)
class NextStep:
    short: str
    """Such as "Measure Wet in row 7"."""
    text: str


def next_steps(model: Model, table: Table, reaches: Sequence[Reach]) -> list[NextStep]:
    doubts = np.isnan(table.measured.values) | table.measured.uncertain
    tried = [_candidates(reach, doubts[reach.positions]) for reach in reaches]
    positions = [position for each in tried for position in each]
    advised = dict(zip(positions, advice(model, table.measured[positions]), strict=True))
    steps = []
    for reach, rows in zip(reaches, tried, strict=True):
        doubtful = [row for row in rows if advised[row].doubtful]
        best = max(doubtful, key=lambda row: advised[row].spread, default=reach.worst)
        steps.append(_in_words(model, advised[best], reach.event, table.rows[best]))
    return steps


def _candidates(reach: Reach, doubts: np.ndarray) -> list[int]:
    kinds = (reach.positions[rows] for rows in rows_alike(doubts))
    return [reach.worst, *islice((rows[0] for rows in kinds if reach.worst not in rows), KINDS)]


def _in_words(model: Model, advised: Advice, event: int, row: int) -> NextStep:
    label, names = model.task[advised.name].label, model.task.grade_names
    if not advised.doubtful:
        return NextStep(
            f"Check {label}",
            "No missing or uncertain input would narrow the answer much. "
            f"It is most sensitive to an error in {label}, so check that first.",
        )
    chances = advised.probabilities[:, event:].sum(axis=1)
    low, high = names[advised.plans.min()], names[advised.plans.max()]
    plan = f"{low} in any case" if low == high else f"anything from {low} to {high}"
    return NextStep(
        f"Measure {label} in row {row}",
        f"Measuring {label} in row {row} would narrow the answer most. Its chance of "
        f"{or_worse(names, event)} could then come out at "
        f"{between(percent(chances.min()), percent(chances.max()))}, and its plan would be {plan}.",
    )
