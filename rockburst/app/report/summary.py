"""A table's answers added up: metres at each grade, and reaches with one plan."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.app.report.places import Places
from rockburst.model.fitted import Model
from rockburst.site.totals import LEVEL, interval, site_correlation
from rockburst.task.remarks import row_list
from rockburst.task.text import some

DETAILED = 10_000
"""Up to this many rows have reaches and intervals."""
INTERVAL = f"{LEVEL:.0%} interval"


@dataclass(frozen=True, eq=False)
class Reach:
    name: str
    positions: np.ndarray
    plan: int
    size: str
    """Its length, or its number of rows."""
    worst: int
    """The position of the row whose probabilities lean most to the worse grades."""

    @property
    def event(self) -> int:
        """Its reasons are about the chance of this grade or worse. The mildest would be certain."""
        return max(self.plan, 1)


@dataclass(frozen=True, eq=False)
class Summary:
    model: Model
    places: Places
    answers: pd.DataFrame
    ahead: np.ndarray
    """Which rows have an answer and have not been observed. Only they are added up."""

    def grades(self, column: str) -> np.ndarray:
        """A column of grades, counted from 0. A row with no answer has -1."""
        return pd.Index(self.model.task.grade_names).get_indexer(self.answers[column])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return self.answers[list(self.model.task.probability_names)].to_numpy(float)

    @cached_property
    def planned(self) -> np.ndarray:
        """The metres, or rows, that are planned as each grade."""
        plans = self.grades("plan_for")[self.ahead]
        weights = self.places.alignment.weights[self.ahead]
        return np.bincount(plans, weights, len(self.model.task.grades))

    @cached_property
    def expected(self) -> np.ndarray:
        return self.places.alignment.weights[self.ahead] @ self.probabilities[self.ahead]

    @cached_property
    def intervals(self) -> np.ndarray:
        """(2, grades). An interval is stretched to hold the mean, which a rare grade's may not."""
        alignment, correlation = self.places.alignment, site_correlation(self.model.held_out)
        # Runs of the likeliest grade, because those of the plan would change with the risk.
        together = alignment.reaches(np.where(self.ahead, self.grades("grade"), -1))
        low, high = interval(self.probabilities, alignment.weights, together, correlation)
        return np.array([np.minimum(low, self.expected), np.maximum(high, self.expected)])

    @cached_property
    def reaches(self) -> list[Reach]:
        alignment, plans = self.places.alignment, np.where(self.ahead, self.grades("plan_for"), -1)
        leaning = self.probabilities @ np.arange(self.probabilities.shape[1])
        return [
            Reach(
                self.places.reach(rows),
                rows,
                int(plans[rows[0]]),
                self.amount(alignment.weights[rows].sum())
                if alignment.weights[rows].any()
                else "no span",
                int(rows[leaning[rows].argmax()]),
            )
            for rows in alignment.reaches(plans)
        ]

    def number(self, weight: float) -> str:
        whole = weight >= (10 if self.places.alignment.in_metres else 100)
        return f"{weight:,.{0 if whole else 1}f}".removesuffix(".0")

    def amount(self, weight: float) -> str:
        """Such as "1,200 m" or "3 rows"."""
        number = self.number(weight)
        return (
            f"{number} m"
            if self.places.alignment.in_metres
            else f"{number} row{'s' * (number != '1')}"
        )

    def remarks(self) -> list[str]:
        """What the totals count, and what they leave out."""
        alignment, table = self.places.alignment, self.places.table
        if not alignment.in_metres:
            return ["Rows are counted, and not metres, as most have no start and end chainage."]
        lines = []
        if (spanless := self.ahead & (alignment.lengths == 0)).any():
            lines.append(f"Left out of the metres, with no span: {row_list(table.rows[spanless])}.")
        if ungraded := alignment.lengths[~table.good].sum():
            lines.append(f"{self.amount(ungraded)} could not be graded, and are not in the totals.")
        if observed := alignment.lengths[table.good & ~self.ahead].sum():
            lines.append(f"{self.amount(observed)} have been observed, and are not in the totals.")
        pieces, depth = alignment.cover()
        for chosen, sentence in [
            (depth == 0, "There is no data for {}: {}."),
            (depth > 1, "Rows overlap for {}, which each of them counts: {}."),
        ]:
            edges = np.flatnonzero(np.diff(chosen, prepend=False, append=False)).reshape(-1, 2)
            spans = np.c_[pieces[edges[:, 0], 0], pieces[edges[:, 1] - 1, 1]]
            if len(spans):
                names = some((self.places.span(*span) for span in spans), len(spans), most=10)
                lines.append(sentence.format(self.amount(np.diff(spans).sum()), names))
        return lines
