"""Which measurement would narrow the answer for a reach most, in words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from rockburst.app.report.summary import Reach
from rockburst.app.words import between, grade_words, or_worse, percent
from rockburst.learning.imputer import rows_alike
from rockburst.model.fitted import Model
from rockburst.model.sensitivity import Advice, advice
from rockburst.tables.table import Table
from rockburst.task.language import _

KINDS = 4
"""Besides its worst row, a reach has one row tried for each of this many sets of doubts."""


@dataclass(frozen=True)
class NextStep:
    """Advice on one reach, as a few words such as "Measure Wet in row 7." and in full."""

    short: str
    text: str


def next_steps(model: Model, table: Table, reaches: Sequence[Reach]) -> list[NextStep]:
    """Advise, for each reach, which input to measure or to check, and in which row."""
    doubts = np.isnan(table.measured.values) | table.measured.uncertain
    tried = [_candidates(reach, doubts, table.good) for reach in reaches]
    positions = [position for each in tried for position in each]
    advised = dict(zip(positions, advice(model, table.measured[positions]), strict=True))
    steps = []
    for reach, rows in zip(reaches, tried, strict=True):
        doubtful = [row for row in rows if advised[row].doubtful]
        best = max(doubtful, key=lambda row: advised[row].spread, default=reach.worst)
        steps.append(_in_words(model, advised[best], reach.event, table.rows[best]))
    return steps


def _candidates(reach: Reach, doubts: np.ndarray, good: np.ndarray) -> list[int]:
    """Choose the rows to advise on: the worst, and a few that differ in their unsure inputs."""
    modelled = reach.rows[good[reach.rows]]
    kinds = (modelled[rows] for rows in rows_alike(doubts[modelled]))
    return [reach.worst, *islice((rows[0] for rows in kinds if reach.worst not in rows), KINDS)]


def _in_words(model: Model, advised: Advice, event: int, row: int) -> NextStep:
    """Word the advice on which input to measure or check, and what that could change."""
    label, names = _(model.task[advised.name].label), grade_words(model.task)
    if not advised.doubtful:
        text = _(
            "No missing or uncertain input would narrow the answer much. It is most sensitive to "
            "an error in {input}, so check that first."
        )
        return NextStep("", text.format(input=label))
    chances = advised.probabilities[:, event:].sum(axis=1)
    text = _(
        "Measuring {input} in row {row} would narrow the answer most. Its chance of {event} could "
        "then come out at {chances}, and its plan at {plans}."
    ).format(
        input=label,
        row=row,
        event=or_worse(model.task, event),
        chances=between(percent(chances.min()), percent(chances.max())),
        plans=between(names[advised.plans.min()], names[advised.plans.max()]),
    )
    return NextStep(_("Measure {input} in row {row}.").format(input=label, row=row), text)
