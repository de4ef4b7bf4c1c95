"""A table's answers added up: the amounts at each grade, and the reaches that have one plan."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rockburst.app.report.places import Places
from rockburst.app.words import between, grade_words, or_worse, percent
from rockburst.site import line
from rockburst.site.forecast import Forecast
from rockburst.site.reaches import Pieces
from rockburst.site.totals import DETAILED, LEVEL, Totals
from rockburst.task.language import _, ngettext
from rockburst.task.remarks import row_list
from rockburst.task.text import some


@dataclass(frozen=True, eq=False)
class Reach:
    """Neighbouring ground with one plan, or one place that has no chainage.

    Attributes:
        drive: The number of its drive.
        name: Its chainages or its labels, without the drive.
        rows: The positions of its rows in the table.
        plan: The grade to plan for.
        amount: Its metres, or its number of rows.
        worst: The position of the row whose probabilities lean most to the worse grades.
    """

    drive: int
    name: str
    rows: np.ndarray
    plan: int
    amount: float
    worst: int

    @property
    def event(self) -> int:
        """The grade whose chance, or worse, is explained: the plan, but never the mildest."""
        return max(self.plan, 1)


@dataclass(frozen=True, eq=False)
class Summary:
    """The ground ahead of a forecast, in amounts and in words."""

    forecast: Forecast
    places: Places

    @cached_property
    def totals(self) -> Totals:
        """The undriven metres or rows at each grade, as planned and as expected, by drive."""
        return Totals(self.forecast)

    @cached_property
    def reaches(self) -> list[Reach]:
        """All the reaches ahead, in order along each drive."""
        return self.reaches_of(self.forecast.ahead)

    def reaches_of(self, pieces: Pieces) -> list[Reach]:
        """Merge some pieces into reaches. Those of rows that have no plan get the plan -1."""
        plans, probabilities = self.forecast.plans, self.forecast.probabilities[pieces.rows]
        leaning, reaches = probabilities @ np.arange(probabilities.shape[1]), []
        for run in pieces.reaches(plans[pieces.rows]):
            own, worst = pieces[run], int(pieces.rows[run[leaning[run].argmax()]])
            name, amount = self.places.reach(own), float(own.amounts.sum())
            reaches.append(Reach(int(own.drives[0]), name, own.rows, plans[worst], amount, worst))
        return reaches

    def plan_text(self, reach: Reach) -> str:
        """Name a reach with its plan, as in "K1+000 – K1+200 strong"."""
        names = grade_words(self.forecast.model.task)
        return f"{reach.name} {names[reach.plan] if reach.plan >= 0 else _('not graded')}"

    def chances(self, reach: Reach) -> str:
        """Say between which chances the rows of a reach have its planned grade or worse."""
        modelled = reach.rows[self.forecast.design.good[reach.rows]]
        if not len(modelled):
            return ""  # It was graded by judgement, as its flag says.
        chances = self.forecast.probabilities[modelled, reach.event :].sum(axis=1)
        return _("Chance of {event}: {chances}.").format(
            event=or_worse(self.forecast.model.task, reach.event),
            chances=between(percent(chances.min()), percent(chances.max())),
        )

    @property
    def title(self) -> str:
        """The heading of the totals, which says whether they count metres or rows."""
        in_metres = self.places.alignment.in_metres
        return _("Metres at each grade") if in_metres else _("Rows at each grade")

    @property
    def interval_title(self) -> str:
        """The heading of the intervals around the expected amounts, with their level."""
        return _("{level:.0%} interval").format(level=LEVEL)

    def number(self, amount: float) -> str:
        """Write an amount without its unit, with a decimal only if it is small."""
        whole = amount >= (10 if self.places.alignment.in_metres else 100)
        return f"{abs(amount):,.{0 if whole else 1}f}".removesuffix(".0")

    def amount(self, amount: float) -> str:
        """Write an amount with its unit, such as "1,200 m" or "3 rows"."""
        number = self.number(amount)
        if self.places.alignment.in_metres:
            return _("{metres} m").format(metres=number)
        return ngettext("{count} row", "{count} rows", 1 if number == "1" else 2).format(
            count=number
        )

    def interval(self, low: float, high: float) -> str:
        """Write the ends of an interval of amounts, or a dash if there is none."""
        if np.isnan(low):
            return "-"
        return _("{low} to {high}").format(low=self.number(low), high=self.amount(high))

    def headline(self) -> list[str]:
        """Say in a few sentences how much is planned for the worst grade, and where."""
        planned = self.totals.planned.sum(axis=0)
        if not planned.any():
            return []
        worst = int(np.flatnonzero(planned)[-1])
        words = {
            "all": self.amount(planned.sum()),
            "amount": self.amount(planned[worst]),
            "grade": grade_words(self.forecast.model.task)[worst],
        }
        sentence = _("The worst grade to plan for is {grade}, in {amount} out of {all}.")
        if self.forecast.log:
            sentence = _(
                "The worst grade to plan for is {grade}: {amount} of the {all} still ahead."
            )
        own = sorted((r for r in self.reaches if r.plan == worst), key=lambda r: -r.amount)
        names = (self.places.with_drive(reach.drive, reach.name) for reach in own)
        where = _("Where: {places}.").format(places=some(names, len(own), 4, _("; ")))
        return [sentence.format(**words), where]

    def remarks(self) -> list[str]:
        """Say what the totals count, and what they leave out."""
        forecast, alignment = self.forecast, self.places.alignment
        lines = []
        if not alignment.in_metres:
            lines.append(_("Rows are counted, and not metres, as most have no length."))
        if not self.totals.has_intervals:
            limit = _("Intervals and reaches are given for up to {count:,} rows.")
            lines.append(limit.format(count=DETAILED))
        lengthless = forecast.ahead.rows[forecast.ahead.amounts == 0]
        if len(lengthless):
            rows = row_list(self.places.table.rows[lengthless])
            lines.append(_("Left out of the metres, with no length: {rows}.").format(rows=rows))
        ungraded = self._distinct(forecast.undriven[forecast.plans[forecast.undriven.rows] < 0])
        if ungraded and alignment.in_metres:
            sentence = _("Could not be graded, and not in the totals: {amount}.")
            lines.append(sentence.format(amount=self.amount(ungraded)))
        whole = alignment.pieces(np.ones(len(forecast.finished), bool))
        driven = self._distinct(whole) - self._distinct(forecast.undriven)
        if driven > 1e-6:
            sentence = _("Already driven, and not in the totals: {amount}.")
            lines.append(sentence.format(amount=self.amount(driven)))
        gaps = alignment.gaps(forecast.log.driven if forecast.log else None)
        if len(gaps) and alignment.in_metres:
            names = (
                self.places.with_drive(drive, self.places.span(drive, *span))
                for drive, span in zip(
                    line.drive_of(gaps[:, 0]), line.chainage_of(gaps), strict=True
                )
            )
            lines.append(
                _("There is no data for {amount}: {places}.").format(
                    amount=self.amount(line.metres(gaps).sum()),
                    places=some(names, len(gaps), 10, _(", ")),
                )
            )
        return lines

    def _distinct(self, pieces: Pieces) -> float:
        """Add up some pieces, counting once any metres that several of them cover."""
        alignment = self.places.alignment
        spanned = alignment.has_span[pieces.rows] & alignment.in_metres
        metres = line.metres(line.union(pieces.extents[spanned])).sum()
        return float(metres + pieces.amounts[~spanned].sum())
