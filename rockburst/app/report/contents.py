"""All that is said about one table, for the terminal, the page and the workbook alike."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from rockburst.app.grading import answer_rows, site_forecast
from rockburst.app.observed import Log
from rockburst.app.report.places import Places
from rockburst.app.report.progress import Progress
from rockburst.app.report.reasons import Reason, explain
from rockburst.app.report.summary import Reach, Summary
from rockburst.app.words import capital, plain
from rockburst.errors import UserError
from rockburst.mechanics.ground import CRITERIA_TITLES
from rockburst.model.fitted import Model
from rockburst.site.forecast import Forecast
from rockburst.site.reaches import Alignment
from rockburst.store.loading import LoadedModel
from rockburst.tables.names import listed
from rockburst.tables.support import Support
from rockburst.tables.table import Table
from rockburst.task.criteria import Criterion
from rockburst.task.definition import Task
from rockburst.task.language import _, ngettext
from rockburst.task.remarks import no_remarks, row_list


@dataclass(frozen=True)
class TitleBlock:
    """Who answers for a report. An entry that is not given is left out."""

    project: str = ""
    revision: str = ""
    prepared_by: str = ""
    checked_by: str = ""

    def entries(self) -> dict[str, str]:
        """Give the entries that are filled in, under their headings."""
        entries = {
            _("Project"): self.project,
            _("Revision"): self.revision,
            _("Prepared by"): self.prepared_by,
            _("Checked by"): self.checked_by,
        }
        return {heading: text for heading, text in entries.items() if text}


@dataclass(frozen=True, eq=False)
class Report:
    """The answer for a table. Each part is worked out when it is first needed.

    Attributes:
        loaded: The model.
        table: The stretches to grade.
        risk: The chance that the plan may be exceeded, or None for the model's own.
        log: The site's observed grades. Its table may be `table` itself.
        criteria: A client's own.
        since: The day with whose plan the present one is compared. It needs a log with dates.
        title_block: What the page and the workbook say of their project and their authors.
        support: The project's quantities and rate for each grade, if the plan is to be priced.
    """

    loaded: LoadedModel
    table: Table
    risk: float | None = None
    log: Log | None = None
    criteria: Sequence[Criterion] = ()
    since: date | None = None
    title_block: TitleBlock = field(default_factory=TitleBlock)
    support: Support | None = None

    def __post_init__(self) -> None:
        if self.support and not self.alignment.in_metres:
            raise UserError(_("Support is priced by the metre. Give each row its span or length."))
        if self.since and (not self.log or np.isnat(self.log.table.locations.dates).all()):
            raise UserError(
                _("To compare with an earlier day, give a log with dates such as 2026-09-30.")
            )

    @property
    def task(self) -> Task:
        """The model's definition of its inputs, grades and empirical criteria."""
        return self.loaded.model.task

    @property
    def title(self) -> str:
        """The report's heading: the table's own title, or else the name of its file."""
        return self.table.title or self.table.path.name

    @cached_property
    def forecast(self) -> Forecast:
        """The model's answer for every row, at the chosen risk and using any site log."""
        return site_forecast(self.loaded.model.at_risk(self.risk), self.table, self.log)

    @property
    def model(self) -> Model:
        """The model at the report's risk, once it has learned from the log."""
        return self.forecast.model

    @property
    def alignment(self) -> Alignment:
        """Where the table's rows lie: on which drive (a tube or level), at what chainage."""
        return self.forecast.design.alignment

    @cached_property
    def answers(self) -> pd.DataFrame:
        """The columns that the answer adds to the table."""
        return answer_rows(self.forecast, self.table, self.criteria)

    @cached_property
    def places(self) -> Places:
        """What names the table's rows and chainages, in the notation of the user's file."""
        return Places(self.table, self.alignment)

    @cached_property
    def summary(self) -> Summary:
        """The undriven ground, added up by grade and grouped into lengths with one plan."""
        return Summary(self.forecast, self.places)

    @cached_property
    def reasons(self) -> dict[Reach, Reason]:
        """Why each length of ground has its planned grade. A long table has only the worst."""
        return explain(self.forecast, self.table, self.summary.reaches)

    @cached_property
    def progress(self) -> Progress | None:
        """What the log shows and changed, or None if it has no grade."""
        return Progress(self.summary, self._log_places, self.since) if self.forecast.log else None

    @cached_property
    def criteria_titles(self) -> dict[str, str]:
        """The title of each criterion that is shown, by its column in `answers`."""
        own = {each.name: each.title or each.name for each in (*self.task.criteria, *self.criteria)}
        titles = CRITERIA_TITLES | own
        return {name: _(titles[name]) for name in self.answers if name in titles}

    @property
    def warnings(self) -> list[str]:
        """What the sheets do not show as it was read, such as hidden rows. It is said first."""
        logged = self.log.table.warnings if self.log else []
        return list(dict.fromkeys([*self.table.warnings, *logged]))

    def reading(self) -> list[str]:
        """Say which columns were used and which were not, and how the files were read."""
        lines = self._reading(self.table)
        if self.log and self.log.table is not self.table:
            name = self.log.table.path.name
            own = self._reading(self.log.table)
            lines += [line if line.startswith(name) else f"{name}: {line}" for line in own]
        if self.progress:
            lines += self.progress.notes()
        elif self.log:
            lines.append(_("The log has no grade that can be used, so nothing was learned."))
        return lines

    def reading_in_words(self) -> list[str]:
        """Say how the files were read, for a client: without sentences about command options."""
        lines = (re.split(r"(?<=\.) (?=[A-Z])|(?<=。)", line) for line in self.reading())
        kept = (" ".join(s for s in line if not re.search(r"\W--[a-z]", s)) for line in lines)
        return [self.plain(line).strip() for line in kept if line.strip()]

    def log_problems(self) -> np.ndarray:
        """For each row of the log, say what is wrong with it, unless the table says so too."""
        if not self.log:
            return no_remarks(0)
        problems = no_remarks(len(self.log.problems))
        if self.forecast.log:
            problems[self.forecast.log.entries.rows] = self.forecast.entry_problems()
        problems = np.where(self.log.problems != "", self.log.problems, problems)
        return (
            np.where(self.table.problems == "", problems, "")
            if self.log.table is self.table
            else problems
        )

    def left_out(self) -> dict[str, list[str]]:
        """List, under a title each, the rows that were not graded and the log's wrong rows."""
        left_out, log_problems = {}, self.log_problems()

        def add(title: str, count: int, lines: list[str]) -> None:
            left_out[title.format(count=count)] = [capital(self.plain(line)) for line in lines]

        count = int(np.sum(self.table.problems != ""))
        if count:
            title = ngettext(
                "{count:,} row could not be graded", "{count:,} rows could not be graded", count
            )
            add(title, count, self.places.by_remark(self.table.problems))
        count = int(np.sum(log_problems != ""))
        if count:
            title = ngettext(
                "{count:,} row of the log needs correcting",
                "{count:,} rows of the log need correcting",
                count,
            )
            add(title, count, self._log_places.by_remark(log_problems))
        return left_out

    def flags(self, reach: Reach) -> list[str]:
        """List the flags of a reach's rows. A flag that only some of them have names those rows."""
        flagged: dict[str, list[int]] = {}
        for row in reach.rows:
            for flag in self.row_flags[row]:
                flagged.setdefault(flag, []).append(self.table.rows[row])
        return [
            flag if len(rows) == len(reach.rows) else f"{flag} ({row_list(np.array(rows))})"
            for flag, rows in flagged.items()
        ]

    @cached_property
    def common_flags(self) -> list[str]:
        """The flags of every row that the model graded. A page with several says them once."""
        if self.table.good.sum() < 2:
            return []
        first, *others = compress(self.row_flags, self.table.good)
        return [flag for flag in first if all(flag in own for own in others)]

    def plain(self, text: str) -> str:
        """Put the task's symbols in place of its identifiers in a message."""
        return plain(self.task, text)

    @cached_property
    def row_flags(self) -> list[list[str]]:
        """Each row's assumptions and doubts, in words for a client."""
        kinds, texts = pd.factorize(self.answers["flags"].fillna(""))
        worded = [[self.plain(flag) for flag in text.split("; ") if flag] for text in texts]
        return [worded[kind] for kind in kinds]

    @cached_property
    def _log_places(self) -> Places:
        """What names the rows and chainages of the site's log of observed grades."""
        assert self.log
        return Places(self.log.table, Alignment(self.log.table.locations))

    def _reading(self, table: Table) -> list[str]:
        """List sentences on how one file was read, starting with the columns used or not."""
        used = [header for header in table.cells if header not in table.unused]
        lines = [_("Columns used: {headers}.").format(headers=listed(used))]
        if not table.unused:
            lines.append(_("Columns not used: none."))
        lines += [note for note in table.notes() if note not in table.warnings]
        unread = set(self.task.input_names) - set(self.loaded.model.used)
        ignored = [_(self.task[name].label) for name in table.headers if name in unread]
        if ignored:
            sentence = _("This model takes no account of {inputs}.")
            lines.append(sentence.format(inputs=_(", ").join(ignored)))
        return lines
