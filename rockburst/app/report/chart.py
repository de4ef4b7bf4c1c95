"""Grades along a tunnel, as rectangles. Places run from 0 to 100, across the page."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from rockburst.app.report.contents import Report
from rockburst.app.report.places import Places
from rockburst.app.words import between

TICKS = 7


@dataclass(frozen=True, eq=False)
class Band:
    """One strip of the chart."""

    name: str
    title: str
    extents: np.ndarray
    grades: np.ndarray
    """For each extent. NaN is not drawn, and -1 is a row that could not be graded."""


@dataclass(frozen=True, eq=False)
class Chart:
    places: Places
    bands: list[Band]

    @property
    def limits(self) -> tuple[float, float]:
        extents = np.vstack([band.extents for band in self.bands])
        return np.nanmin(extents), np.nanmax(extents)

    def scaled(self, metres: np.ndarray) -> np.ndarray:
        low, high = self.limits
        return 100 * (metres - low) / (high - low)

    def bars(self, band: Band) -> list[tuple[float, float, int]]:
        """Start, width and grade. The worst comes last, so that no other stretch hides it."""
        start, end = self.scaled(band.extents).T
        drawn = np.flatnonzero(~np.isnan(start + band.grades))
        order = drawn[np.argsort(band.grades[drawn], kind="stable")]
        return [(start[at], end[at] - start[at], int(band.grades[at])) for at in order]

    def ticks(self) -> list[tuple[float, str]]:
        places = round_numbers(*self.limits, whole=not self.places.alignment.by_chainage)
        if self.places.alignment.by_chainage:
            names = [self.places.chainage(place) for place in places]
        else:
            names = [str(self.places.table.rows[int(place)]) for place in places]
        return list(zip(self.scaled(places), names, strict=True))

    @property
    def caption(self) -> str:
        if self.places.alignment.by_chainage:
            return "Chainage"
        unread = "chainage" in self.places.table.headers
        return "Rows in file order" + ", as most have no readable chainage" * unread


def round_numbers(low: float, high: float, whole: bool = False) -> np.ndarray:
    """At most `TICKS` of them, evenly spaced, between two limits."""
    least = max((high - low) / (TICKS - 1), 1.0 if whole else 1e-9)
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5, 5, 10])
    step = next(step for step in steps if step >= least and not (whole and step % 1))
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def charts(report: Report) -> tuple[Chart, Chart | None]:
    """The table's chart, with the log in it if both have chainages; else the log's own too."""
    summary, alignment = report.summary, report.places.alignment
    titles = {"plan_for": "Plan for", "grade": "Most likely"}
    titles |= {"grade_high": "Range, worst", "grade_low": "Range, mildest"}
    bands = [
        Band(name, text, alignment.extents, summary.grades(name)) for name, text in titles.items()
    ]
    if not (lesson := report.lesson):
        return Chart(report.places, bands), None
    before = _scattered(lesson.before.plan_for, lesson.ahead)
    bands.insert(1, Band("unlearned", "Plan without the log", alignment.extents, before))
    log, behind = lesson.log, lesson.places.alignment
    forecast = _scattered(lesson.learned.with_learning.grade, log.observed)
    logged = [
        Band("observed", "Observed", behind.extents, log.grades),
        Band("forecast", "Most likely, before it was seen", behind.extents, forecast),
    ]
    if log.table is report.table:
        return Chart(report.places, [logged[0], *bands]), None
    if alignment.by_chainage and behind.by_chainage:
        return Chart(report.places, [*bands, *logged]), None
    return Chart(report.places, bands), Chart(lesson.places, logged)


def columns(report: Report, chart: Chart) -> Iterable[dict]:
    """Each graded row's probabilities as a stack, the rows that lean to the worst grades last."""
    shares, answers = report.summary.probabilities, report.answers.to_dict("records")
    start, end = chart.scaled(report.places.alignment.extents).T
    drawn = np.flatnonzero(report.table.good & ~np.isnan(start))
    for at in drawn[np.argsort(shares[drawn] @ np.arange(shares.shape[1]))]:
        answer = answers[at]
        yield {
            "start": start[at],
            "width": end[at] - start[at],
            "tops": 100 * (shares[at].cumsum() - shares[at]),
            "title": f"{report.places.row(at)}: plan for {answer['plan_for']}, most likely "
            f"{answer['grade']}, range {between(answer['grade_low'], answer['grade_high'])}",
        }


def _scattered(grades: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The grades of the marked rows, among NaN for the others."""
    scattered = np.full(len(rows), np.nan)
    scattered[rows] = grades
    return scattered
