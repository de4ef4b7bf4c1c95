"""The ground ahead, added up by each empirical criterion beside the plan."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rockburst.app.report.contents import Report
from rockburst.app.words import grade_words
from rockburst.mechanics.ground import STRENGTH_TO_STRESS
from rockburst.task.language import _


@dataclass(frozen=True, eq=False)
class CriteriaTotals:
    """A table with a line for each way of grading and, if there are several, for each drive.

    Attributes:
        columns: The grades, the mildest first. The last column is for ground with no value.
        lines: Each line's title, its drive or "" for the total, and its amount in each column.
            An amount is NaN in a column that is no grade of that criterion.
    """

    columns: list[str]
    lines: list[tuple[str, str, np.ndarray]]


def criteria_totals(report: Report) -> CriteriaTotals | None:
    """Add up the ground ahead by the plan and by every criterion, the client's own first."""
    totals, answers = report.summary.totals, report.answers
    graded = [each.name for each in (*report.criteria, STRENGTH_TO_STRESS, *report.task.criteria)]
    graded = [name for name in graded if name in answers and answers[name].fillna("").any()]
    if not graded or not totals.planned.any():
        return None
    # A criterion may have a grade beyond the model's worst, as GB 50487 has.
    names = list(report.task.grade_names)
    own = [set(answers[name].dropna()) - {"", *names} for name in graded]
    beyond = sorted(set[str]().union(*own))
    everything, lines = totals.planned.sum(axis=1, keepdims=True), []
    titles = {"plan_for": _("Plan for")} | {name: report.criteria_titles[name] for name in graded}
    for (name, title), extra in zip(titles.items(), [set[str](), *own], strict=True):
        grades = pd.Index([*names, *beyond]).get_indexer(answers[name])
        amounts = totals.by_grade(grades, len(names) + len(beyond))
        amounts = np.c_[amounts, (everything - amounts.sum(axis=1, keepdims=True)).round(6)]
        amounts[:, [len(names) + at for at, each in enumerate(beyond) if each not in extra]] = (
            np.nan
        )
        lines.append((title, "", amounts.sum(axis=0)))
        if len(totals.drives) > 1:
            lines += [(title, *pair) for pair in zip(totals.drives, amounts, strict=True)]
    return CriteriaTotals([*grade_words(report.task), *map(_, beyond), _("No value")], lines)
