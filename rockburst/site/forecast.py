"""A model's answer for a whole site: each row of its table, in the light of its log.

The command, the web page, the Python classifier and the served model all answer through this.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.model.answer import Answer
from rockburst.model.fitted import Model
from rockburst.model.local.floors import Ground
from rockburst.site import line
from rockburst.site.census import Cases, log_cases
from rockburst.site.log import Design, Entries, MatchedLog
from rockburst.site.reaches import Pieces
from rockburst.task.language import _
from rockburst.task.remarks import no_remarks
from rockburst.task.text import some

NEAR = 200.0
"""Within this many metres of a logged burst, like ground is planned for at least that burst."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """The answer for each row of a design table. Each part is worked out when it is first needed.

    Attributes:
        design_model: The model, at the risk that is wanted, before it learns from the log.
        design: The table of stretches.
        entries: The log, if there is one.
    """

    design_model: Model
    design: Design
    entries: Entries | None = None

    @cached_property
    def log(self) -> MatchedLog | None:
        """The log matched to the table, or None if no entry has a grade."""
        return MatchedLog(self.design, self.entries) if self.entries else None

    @cached_property
    def cases(self) -> Cases | None:
        """The log as the cases that the model learns from."""
        if self.log is None:
            return None
        cases = log_cases(self.log, self.design_model.reading)
        if (self.log.matches.ambiguous & cases.unlearnable_entries).any():
            message = _(
                "The log does not say on which drive its rows lie, and they could be on any of "
                "{drives}. Give it a column named Drive."
            )
            raise UserError(message.format(drives=some(self.design.alignment.drive_names)))
        return cases

    @cached_property
    def model(self) -> Model:
        """The model once it has learned from the log."""
        if self.cases is None:
            return self.design_model
        cases, usable = self.cases, self.cases.learnable
        return self.design_model.learning_from(
            cases.measured[usable], cases.grades[usable], cases.metres[usable]
        )

    @cached_property
    def finished(self) -> np.ndarray:
        """Which rows the log shows as wholly driven."""
        return self.log.finished if self.log else np.zeros(len(self.design.good), bool)

    @cached_property
    def undriven(self) -> Pieces:
        """The parts of all rows that the log does not show as driven, with an answer or not."""
        return self.design.alignment.pieces(~self.finished, self.log.driven if self.log else None)

    @cached_property
    def ahead(self) -> Pieces:
        """The undriven parts of the rows that have a plan. Only these are added up."""
        return self.undriven[self.plans[self.undriven.rows] >= 0]

    @cached_property
    def lengths_ahead(self) -> np.ndarray:
        """Each row's undriven metres, or NaN for a row that has no length."""
        lengths, pieces = self.design.alignment.locations.lengths, self.undriven
        spanned = np.nan_to_num(np.diff(pieces.spans)[:, 0])
        own = np.where(spanned > 0, spanned, lengths[pieces.rows])
        return np.where(lengths > 0, np.bincount(pieces.rows, own, len(lengths)).round(6), np.nan)

    @cached_property
    def observed(self) -> np.ndarray:
        """The worst grade that was logged on each wholly driven row, and -1 for the others."""
        worst = np.full(len(self.design.good), -1)
        if self.log:
            rows, entries = self.log.on_rows
            np.maximum.at(worst, rows, self.log.entries.grades[entries])
        return np.where(self.finished, worst, -1)

    @cached_property
    def unlearned(self) -> np.ndarray:
        """The probabilities without any log, for the rows that are `good`."""
        return self.design_model.design_probabilities(self.design.measured[self.design.good])

    @cached_property
    def answer(self) -> Answer:
        """The answer for the rows that are `good`.

        A wholly driven row has the answer from before it was reached, so that its own grade cannot
        affect it. A partly driven row has the answer for what is left of it.
        """
        good = self.design.good
        if self.cases is None:
            return self.model.answer(self.design.measured[good], unlearned=self.unlearned)
        seen = np.r_[0, np.cumsum(self.cases.learnable)][self._known_cases]
        answer = self.model.answer(self.design.measured[good], seen[good], self.unlearned)
        return answer.planned_for_at_least(self._bursts_nearby[good])

    @cached_property
    def plans(self) -> np.ndarray:
        """The plan of every row, by the model or by judgement, and -1 where there is none."""
        judged = self.design.judged
        plans = np.where(np.isnan(judged), -1, np.fmax(judged, self._bursts_nearby)).astype(int)
        plans[self.design.good] = self.answer.plan_for
        return plans

    @cached_property
    def probabilities(self) -> np.ndarray:
        """(rows, grades). A judged row is taken at its word, and a row with no plan has zeros."""
        probabilities = (self.plans[:, None] == np.arange(len(self.model.task.grades))) * 1.0
        probabilities[self.design.good] = self.answer.probabilities
        return probabilities

    def described(self, index: pd.Index) -> pd.DataFrame:
        """Give the model's columns for the rows that are `good`, under the table's `index`."""
        good = self.design.good
        return self.model.describe(self.design.measured[good], index[good], self.answer)

    def entry_problems(self) -> np.ndarray:
        """For each entry of the log, say why it could not be learned from, or give ""."""
        if self.log is None or self.cases is None:
            return no_remarks(0)
        lacking = self.cases.unlearnable_entries
        problems = no_remarks(len(lacking))
        problems[lacking] = _("it lacks inputs, and the table gives none for this place")
        elsewhere = lacking & self.log.matches.unknown & (self.log.entries.locations.drives != "")
        problems[elsewhere] = _(
            "it lacks inputs, and its drive is not one of the table's (if that column names "
            "faces, call it Face)"
        )
        return problems

    def until(self, day: np.datetime64 | None) -> Forecast:
        """Give the forecast from the log's entries up to the end of a day, or from none of them."""
        entries = None
        if day is not None and self.entries:
            entries = self.entries[self.entries.days <= day]
        earlier = replace(self, entries=entries)
        vars(earlier)["unlearned"] = (
            self.unlearned
        )  # It is the slowest part, and no log changes it.
        return earlier

    @cached_property
    def _known_cases(self) -> np.ndarray:
        """For each row, how many of the log's first cases its answer may rest on."""
        assert self.log and self.cases
        known = np.full(len(self.design.good), len(self.cases.grades))
        rows, entries = self.log.on_rows
        np.minimum.at(known, rows, self.cases.first_of_entries[entries])
        return np.where(self.finished, known, len(self.cases.grades))

    @cached_property
    def _bursts_nearby(self) -> np.ndarray:
        """For each row, the worst burst in like ground that was logged `NEAR` to it.

        This holds whatever the order of the log, and however quiet another face has been since.
        A burst in ground that has no inputs counts for any ground, and a row whose inputs are
        ranges is compared at their worst ends.
        """
        worst, task, cases = np.zeros(len(self.design.good), int), self.model.task, self.cases
        if cases is None or not task.stresses:
            return worst
        behind = self.design.alignment.pieces(self.finished)
        rows = np.r_[self.undriven.rows, behind.rows]
        bursts, reach = np.flatnonzero(cases.grades), int(NEAR * line.PER_METRE)
        pieces, near = line.overlapping(
            np.r_[self.undriven.extents, behind.extents], cases.extents[bursts] + [-reach, reach]
        )
        rows, bursts = rows[pieces], bursts[near]
        ground = Ground.at_worst(task, self.design.measured[rows])
        alike = ground.could_burst_as(Ground.of(task, cases.measured.values[bursts]))
        counted = alike & (bursts < self._known_cases[rows])
        np.maximum.at(worst, rows[counted], cases.grades[bursts[counted]])
        return worst
