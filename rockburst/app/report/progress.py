"""What a site's log shows and what it changed, in words: the faces, the record and the changes."""

from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from rockburst.app.report.places import Places
from rockburst.app.report.summary import Reach, Summary
from rockburst.app.words import grade_words
from rockburst.model.local.floors import REACH
from rockburst.model.local.summary import CONFIDENCE, LogSummary, summarise
from rockburst.site import line
from rockburst.site.faces import Face, find_faces
from rockburst.site.forecast import NEAR, Forecast
from rockburst.site.log import MatchedLog
from rockburst.task.language import _, ngettext
from rockburst.task.remarks import row_list
from rockburst.task.text import some


@dataclass(frozen=True)
class Change:
    """Neighbouring ground ahead whose plan went from one grade to another."""

    name: str
    amount: float
    before: int
    after: int


@dataclass(frozen=True, eq=False)
class FaceNews:
    """One face, as a reader is told of it.

    Attributes:
        face: Where it is.
        title: Its drive, its name and its chainage.
        sentences: Its direction, its latest bursts and its advance.
        reaches: The plans for the ground before it, the nearest first.
    """

    face: Face
    title: str
    sentences: list[str]
    reaches: list[Reach]


@dataclass(frozen=True, eq=False)
class Progress:
    """A forecast with a log, compared with the one without it or with that of an earlier day.

    Attributes:
        summary: That of the forecast with the whole log.
        log_places: The names of the log's rows.
        since: The day to compare with. By default, the comparison is with no log at all.
    """

    summary: Summary
    log_places: Places
    since: date | None = None

    @property
    def forecast(self) -> Forecast:
        """The present answer for every row, which uses the whole log of observed grades."""
        return self.summary.forecast

    @property
    def log(self) -> MatchedLog:
        """The site's observed grades, matched to the rows of the table."""
        assert self.forecast.log
        return self.forecast.log

    @cached_property
    def earlier(self) -> Forecast:
        """The forecast that the present one is compared with."""
        return self.forecast.until(np.datetime64(self.since) if self.since else None)

    @property
    def earlier_title(self) -> str:
        """The label of the plan to compare with: that of an earlier day, or with no log."""
        if self.since:
            return _("Plan on {day}").format(day=self.since.isoformat())
        return _("Plan without the log")

    @cached_property
    def earlier_planned(self) -> np.ndarray:
        """(drives, grades): how the ground that is still ahead was planned then."""
        return self.summary.totals.by_grade(
            self.earlier.plans, len(self.forecast.model.task.grades)
        )

    @cached_property
    def learned(self) -> LogSummary | None:
        """How the log's cases compare with the model, or None if none had inputs."""
        return summarise(self.forecast.model) if self.forecast.model.site else None

    @cached_property
    def changes(self) -> list[Change]:
        """The ground ahead whose plan changed, in order along each drive."""
        ahead, places = self.forecast.ahead, self.summary.places
        ahead = ahead[self.earlier.plans[ahead.rows] != self.forecast.plans[ahead.rows]]
        before, after = self.earlier.plans[ahead.rows], self.forecast.plans[ahead.rows]
        return [
            Change(
                places.with_drive(ahead[run].drives[0], places.reach(ahead[run])),
                ahead.amounts[run].sum(),
                before[run[0]],
                after[run[0]],
            )
            for run in ahead.reaches(before * len(self.forecast.model.task.grades) + after)
        ]

    def change_text(self, change: Change) -> str:
        """Word one change as a sentence."""
        names = grade_words(self.forecast.model.task)
        return _("{place} ({amount}): plan for {after}, was {before}.").format(
            place=change.name,
            amount=self.summary.amount(change.amount),
            after=names[change.after],
            before=names[change.before],
        )

    @cached_property
    def faces(self) -> list[FaceNews]:
        """A description of each advancing end of the excavation, and of the ground before it."""
        return [self._news(face) for face in find_faces(self.forecast)]

    def changed(self) -> list[str]:
        """Say for how much of the ground ahead the plan rose and fell, and what was driven."""
        ahead, amount = self.forecast.ahead, self.summary.amount
        steps = (self.forecast.plans - self.earlier.plans)[ahead.rows]
        amounts = {
            "all": amount(ahead.amounts.sum()),
            "rose": amount(ahead.amounts[steps > 0].sum()),
            "fell": amount(ahead.amounts[steps < 0].sum()),
        }
        if not self.since:
            sentence = _(
                "Of the {all} ahead, the log raised the plan for {rose} and lowered it for {fell}."
            )
            return [sentence.format(**amounts)]
        sentence = _(
            "Since {day}, the plan rose for {rose} and fell for {fell} of the {all} ahead."
        )
        new = np.flatnonzero(self.log.entries.days > np.datetime64(self.since))
        return [sentence.format(day=self.since.isoformat(), **amounts), self._logged_since(new)]

    def lines(self) -> list[str]:
        """Say what the model learned from the log, and how it did on it."""
        learned, count = self.learned, len(self.log.entries)
        if learned is None:
            return [
                _("No row of the log has the model's inputs, so the probabilities are unchanged.")
            ]
        lines = [
            ngettext(
                "Learned from {count:,} logged stretch.",
                "Learned from {count:,} logged stretches.",
                count,
            ).format(count=count)
        ]
        if learned.task.stresses and self.log.entries.locations.lengths.any():
            sentence = _(
                "Each {reach:g} m of the log counts as one case, with its worst grade, which makes "
                "{count:,} in all."
            )
            lines.append(sentence.format(reach=REACH, count=len(learned.grades)))
        if len(learned.grades) == 1:
            return [*lines, _("One case is too few to tell how the site bursts.")]
        lines += [_severity(learned), _record(learned)]
        if len(learned.doubted):
            lines.append(self._doubted(learned.doubted))
        return lines

    def notes(self) -> list[str]:
        """Say how the log was matched to the table, where that is not plain."""
        matches, locations, notes = self.log.matches, self.log.entries.locations, []
        elsewhere = matches.unknown & locations.has_chainage
        if elsewhere.any():
            names = [self.log_places.row(row) for row in self.log.entries.rows[elsewhere][:5]]
            sentence = _(
                "These rows of the log are on none of the table's drives, or could be on several, "
                "so they count as driven on none: {rows}."
            )
            notes.append(sentence.format(rows=some(names, int(elsewhere.sum()), 5)))
        renamed = set(matches.faces[matches.faces != locations.faces])
        if renamed:
            sentence = _("These names in the log were taken as faces, and not as drives: {names}.")
            notes.append(sentence.format(names=some(sorted(renamed))))
        cases = self.forecast.cases
        if cases and not cases.metres.all():
            rows = self.log.entries.rows[cases.first_entries[cases.metres == 0]]
            sentence = _(
                "Quiet ground does not lower the plan where the log gives no chainage or length "
                "and repeats the ground of the row before, as these may be single rounds: {rows}."
            )
            notes.append(sentence.format(rows=row_list(self.log_places.table.rows[rows])))
        if np.isnat(locations.dates).all():
            notes.append(_("The log has no dates, so its rows are taken in the order of the file."))
        return notes

    def _news(self, face: Face) -> FaceNews:
        """Describe one face: its place, direction and recent bursts, and the plans ahead."""
        places, entries = self.summary.places, self.log.entries[face.entries]
        drive = places.alignment.drive_names[face.drive]
        title = _("{face} at {chainage}").format(
            face=_(", ").join(filter(None, [drive, face.name])) or _("Face"),
            chainage=places.chainage(face.drive, face.chainage),
        )
        rising = _("It advances towards higher chainages.")
        sentences = [rising if face.direction > 0 else _("It advances towards lower chainages.")]
        if not np.isnat(entries.days[-1]):
            sentences.append(_("It was last logged on {day}.").format(day=entries.days[-1]))
        recent = abs(entries.locations.spans - face.chainage).min(axis=1) < NEAR
        sentences.append(
            _("The worst grade in its last {metres:g} m was {grade}.").format(
                metres=min(NEAR, round(entries.locations.lengths.sum())),
                grade=grade_words(self.forecast.model.task)[entries.grades[recent].max()],
            )
        )
        if self.since:
            sentences.append(
                self._logged_since(face.entries[entries.days > np.datetime64(self.since)])
            )
        reaches = self.summary.reaches_of(face.next_pieces)[:: face.direction]
        return FaceNews(face, title, sentences, reaches)

    def _logged_since(self, entries: np.ndarray) -> str:
        """Say how many metres some entries drove after the day of comparison, by grade."""
        assert self.since
        own, day = self.log.entries[entries], self.since.isoformat()
        if not len(own):
            return _("Nothing has been logged since {day}.").format(day=day)
        earlier = self.log.entries.days <= np.datetime64(self.since)
        old = self.log.intervals[earlier]
        spans = line.union(self.log.intervals[entries][own.locations.lengths > 0])
        return _(
            "Driven since {day}: {metres:,.0f} m, in which the worst grade was {grade}."
        ).format(
            day=day,
            metres=line.metres(line.outside(spans, old)[1]).sum(),
            grade=grade_words(self.forecast.model.task)[own.grades.max()],
        )

    def _doubted(self, learned_cases: np.ndarray) -> str:
        """Name the first row of each case that was far quieter than expected."""
        cases = self.forecast.cases
        assert cases
        chosen = np.flatnonzero(cases.learnable)[learned_cases]
        entries = np.unique(cases.first_entries[chosen])
        names = (self.log_places.row(row) for row in self.log.entries.rows[entries])
        return _(
            "The ground was far quieter than the model and the rest of the log suggest at {rows}. "
            "Check that no burst was missed there."
        ).format(rows=some(names, len(entries), 5))


def _severity(learned: LogSummary) -> str:
    """Say whether the site bursts harder or milder than the model forecast."""
    sentences = {
        "harder": _(
            "Bursts here were {grades:.1f} grades harder than forecast, on average "
            "({level:.0%} interval: {least:.1f} to {most:.1f})."
        ),
        "milder": _(
            "Bursts here were {grades:.1f} grades milder than forecast, on average "
            "({level:.0%} interval: {least:.1f} to {most:.1f})."
        ),
        "unclear": _("On average, bursts here were not clearly harder or milder than forecast."),
    }
    least, most = sorted(map(abs, learned.interval))
    return sentences[learned.verdict].format(
        grades=abs(learned.shift), level=CONFIDENCE, least=least, most=most
    )


def _record(learned: LogSummary) -> str:
    """Say how the plan did on the log, with and without learning, each figure with its label."""
    with_log, without_log = learned.scores.values()
    enough = _(
        "Each case was forecast before it was seen. The plan was enough for {with_log:.0%} of them "
        "with the log, and for {without_log:.0%} without it."
    )
    too_high = _(
        "It was two grades too high for {with_log:.0%} with the log, and for {without_log:.0%} "
        "without it."
    )
    false_alarms = _(
        "It raised a false alarm for {with_log:.0%} of the quiet ones with the log, and for "
        "{without_log:.0%} without it."
    )
    sentences = {"plan_covers": enough, "plan_over_by_two": too_high}
    if len(learned.task.grades) == 2:
        sentences = {"plan_covers": enough, "false_alarm_rate": false_alarms}
    return " ".join(
        sentence.format(with_log=with_log[metric], without_log=without_log[metric])
        for metric, sentence in sentences.items()
        if np.isfinite(with_log.get(metric, np.nan))
    )
