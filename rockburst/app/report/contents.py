"""All that is said about one table, for the terminal, the page and the workbook alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from rockburst.app.grading import answer_rows
from rockburst.app.observed import Change, Lesson, Log
from rockburst.app.report.places import Places
from rockburst.app.report.reasons import Reason, explain
from rockburst.app.report.summary import Reach, Summary
from rockburst.app.words import capital, counted, moved, plain
from rockburst.mechanics.ground import CRITERIA_TITLES
from rockburst.model.fitted import Model
from rockburst.store.loading import LoadedModel
from rockburst.tables.names import listed
from rockburst.tables.table import Table
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.remarks import row_list


@dataclass(frozen=True, eq=False)
class Report:
    """Each part is worked out when it is first asked for, so a long CSV file pays for few.

    Attributes:
        risk: The chance that the plan may be exceeded, or None for the model's own.
        log: The site's observed grades. Its table may be `table` itself.
        criteria: A client's own.
    """

    loaded: LoadedModel
    table: Table
    risk: float | None = None
    log: Log | None = None
    criteria: Sequence[Criterion] = ()

    @property
    def task(self) -> Task:
        return self.loaded.model.task

    @property
    def title(self) -> str:
        return self.table.title or self.table.path.name

    @cached_property
    def model(self) -> Model:
        model = self.loaded.model.at_risk(self.risk)
        return self.log.teach(model) if self.log else model

    @cached_property
    def logged(self) -> np.ndarray:
        """The observed grade of each row of the table, or NaN."""
        if self.log and self.log.table is self.table:
            return self.log.grades
        return np.full(len(self.table.cells), np.nan)

    @cached_property
    def answers(self) -> pd.DataFrame:
        return answer_rows(self.model, self.table, self.logged, self.criteria)

    @cached_property
    def places(self) -> Places:
        return Places(self.table)

    @cached_property
    def summary(self) -> Summary:
        ahead = self.table.good & np.isnan(self.logged)
        return Summary(self.model, self.places, self.answers, ahead)

    @cached_property
    def reasons(self) -> dict[Reach, Reason]:
        return explain(self.model, self.table, self.summary.reaches)

    @cached_property
    def lesson(self) -> Lesson | None:
        if not (self.log and self.log.observed.any()):
            return None
        untaught = self.loaded.model.at_risk(self.risk)
        return Lesson.of(self.log, untaught, self.model, self.table, self.summary.ahead)

    @cached_property
    def criteria_titles(self) -> dict[str, str]:
        """By the column of `answers`."""
        own = {each.name: each.title or each.name for each in (*self.task.criteria, *self.criteria)}
        titles = CRITERIA_TITLES | own
        return {name: titles[name] for name in self.answers if name in titles}

    def reading(self) -> list[str]:
        """Which columns were used and which were not, and how the files were read."""
        lines = self._reading(self.table)
        if self.log and self.log.table is not self.table:
            lines += [
                f"{self.log.table.path.name}: {line}" for line in self._reading(self.log.table)
            ]
        if self.log and not self.log.observed.any():
            lines.append("The log has no observed grade that can be used, so nothing was learned.")
        return lines

    def reading_in_words(self) -> list[str]:
        """The same for a client, who has no use for sentences about the command's options."""
        lines = (re.split(r"(?<=\.) (?=[A-Z])", line) for line in self.reading())
        kept = (" ".join(s for s in line if not re.search(r" --[a-z]", s)) for line in lines)
        return [self.plain(line) for line in kept if line]

    def log_problems(self) -> np.ndarray:
        """For each row of the log, why it was not learned from, unless the table says so too."""
        if not self.log:
            return np.array([], object)
        return np.where(
            self.table.good if self.log.table is self.table else True, self.log.problems, ""
        )

    def left_out(self) -> dict[str, list[str]]:
        """Under a title each, the rows that were not graded and those not learned from."""
        kinds = {"could not be graded": (self.places, self.table.problems)}
        if self.log:
            kinds["of the log could not be used"] = Places(self.log.table), self.log_problems()
        return {
            f"{counted(sum(map(bool, problems)), 'row')} {what}": [
                capital(self.plain(line)) for line in places.by_remark(problems)
            ]
            for what, (places, problems) in kinds.items()
            if problems.any()
        }

    def flags(self, reach: Reach) -> list[str]:
        """Those of all its stretches. A flag that only some have names them."""
        flags = self.answers["flags"].iloc[reach.positions].str.split("; ").explode()
        rows = flags.groupby(flags, sort=False).groups
        return [
            self.plain(flag) + f" ({row_list(own)})" * (len(own) < len(reach.positions))
            for flag, own in rows.items()
            if flag
        ]

    def change(self, change: Change) -> str:
        """One stretch that the log changed, in a sentence."""
        plan, grade = (moved(self.task.grade_names, *pair) for pair in (change.plan, change.grade))
        return f"{capital(self.places.row(change.position))}: plan {plan}; most likely {grade}."

    def plain(self, text: str) -> str:
        return plain(self.task, text)

    def _reading(self, table: Table) -> list[str]:
        unread = set(self.task.input_names) - set(self.model.used)
        used = [header for header in table.cells if header not in table.unused]
        ignored = [self.task[name].label for name in table.headers if name in unread]
        lines = [
            f"Columns used: {listed(used)}.",
            *["Columns not used: none."] * (not table.unused),
        ]
        lines += table.notes()
        return lines + [f"This model takes no account of {', '.join(ignored)}."] * bool(ignored)
