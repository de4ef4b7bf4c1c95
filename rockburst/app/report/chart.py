"""Grades along each drive, as rectangles. Positions run from 0 to 100, across the page."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from rockburst.app.report.contents import Report
from rockburst.app.words import capital, grade_words, percent
from rockburst.site import line
from rockburst.site.totals import MAX_DRIVES
from rockburst.task.language import _

TICKS = 7
UNGRADED, DRIVEN = -1, -2
_KINDS = {UNGRADED: "ungraded", DRIVEN: "driven"}


@dataclass(frozen=True, eq=False)
class Band:
    """One strip of a chart.

    Attributes:
        name: Its class in the page.
        title: What the reader sees beside it.
        spans: (rectangles, 2): where each starts and ends along the chart's axis.
        grades: The grade of each from 0, or `UNGRADED` or `DRIVEN`.
    """

    name: str
    title: str
    spans: np.ndarray
    grades: np.ndarray


@dataclass(eq=False)
class Chart:
    """Bands over one axis, with what else is drawn along it.

    Attributes:
        title: The name of its drive, or "".
        caption: What the axis measures.
        limits: The ends of the axis.
        bands: From the top down.
        ticks: The position and the text of each.
        stacks: For each stretch: its start, its width, the top of each grade, and a tooltip.
        faces: The position and the direction of each face.
        cover: For each stretch, the corners of the ground above it, as an SVG polygon has them.
        deepest: The metres of cover at the top of that drawing.
        rocks: The start, the width and the name of each run of one rock unit.
    """

    title: str
    caption: str
    limits: tuple[float, float]
    bands: list[Band] = field(default_factory=list)
    ticks: list[tuple[float, str]] = field(default_factory=list)
    stacks: list[tuple[float, float, np.ndarray, str]] = field(default_factory=list)
    faces: list[tuple[float, int]] = field(default_factory=list)
    cover: list[str] = field(default_factory=list)
    deepest: float = 0
    rocks: list[tuple[float, float, str]] = field(default_factory=list)

    def scaled(self, places: np.ndarray) -> np.ndarray:
        """Convert places on the axis to positions from 0 to 100."""
        low, high = self.limits
        return 100 * (np.clip(places, low, high) - low) / (high - low)

    def bars(self, band: Band) -> list[tuple[str, float, float]]:
        """List each rectangle's class, start and width, the worst last so that none hides it."""
        start, end = self.scaled(band.spans).T
        return [
            (_KINDS.get(band.grades[at], f"g{band.grades[at]}"), start[at], end[at] - start[at])
            for at in np.argsort(band.grades, kind="stable")
            if end[at] > start[at]
        ]


def round_numbers(low: float, high: float, whole: bool = False) -> np.ndarray:
    """Choose at most `TICKS` evenly spaced round numbers between two limits."""
    least = max((high - low) / (TICKS - 1), 1.0 if whole else 1e-9)
    steps = 10 ** np.floor(np.log10(least)) * np.array([1, 2, 2.5, 5, 10])
    step = next(step for step in steps if step >= least and not (whole and step % 1))
    return np.arange(np.ceil(low / step), np.floor(high / step) + 1) * step + 0.0


def drive_charts(report: Report) -> dict[int, Chart]:
    """Draw each drive that has chainages, by its number."""
    placed = np.unique(report.alignment.drives[report.table.locations.has_chainage])
    return {drive: _drive_chart(report, drive) for drive in placed[:MAX_DRIVES].tolist()}


def log_chart(report: Report, drawn: dict[int, Chart]) -> Chart | None:
    """Draw the log's cases in their order, unless the charts of the drives show them all."""
    cases = report.forecast.cases
    if cases is None:
        return None
    shown = np.zeros(len(cases.grades), bool)
    for drive, chart in drawn.items():
        spans = line.chainage_of(cases.extents)
        within = (spans[:, 1] > chart.limits[0]) & (spans[:, 0] < chart.limits[1])
        shown |= within & (line.drive_of(cases.extents[:, 0]) == drive)
    if shown.all():
        return None
    count = len(cases.grades)
    chart = Chart(
        "", _("The log's cases, in the order in which they were driven"), (0.5, count + 0.5)
    )
    chart.bands += _log_bands(report, np.arange(count)[:, None] + [0.5, 1.5], np.ones(count, bool))
    numbers = round_numbers(*chart.limits, whole=True)
    chart.ticks += zip(chart.scaled(numbers), (f"{number:,.0f}" for number in numbers), strict=True)
    return chart


def _drive_chart(report: Report, drive: int) -> Chart:
    """Lay out one drive's planned and logged grades, and its ground, along its chainage."""
    forecast, alignment, progress = report.forecast, report.alignment, report.progress
    own = (alignment.drives == drive) & report.table.locations.has_chainage
    extents = line.chainage_of(alignment.extents[own])
    chart = Chart(alignment.drive_names[drive], _("Chainage"), _limits(report, drive, extents))
    pieces = forecast.undriven[own[forecast.undriven.rows]]
    spans = line.chainage_of(pieces.extents)

    # The whole table is first drawn as driven, and what is not is drawn over it.
    behind = extents if progress else extents[:0]
    plans = np.r_[np.full(len(behind), DRIVEN), forecast.plans[pieces.rows]]
    chart.bands.append(Band("plan_for", _("Plan for"), np.r_[behind, spans], plans))
    if progress and forecast.cases:
        earlier = progress.earlier.plans[pieces.rows]
        chart.bands.append(Band("earlier", progress.earlier_title, spans, earlier))
        logged = line.drive_of(forecast.cases.extents[:, 0]) == drive
        bands = _log_bands(report, line.chainage_of(forecast.cases.extents), logged)
        chart.bands += [band for band in bands if chart.bars(band)]
        faces = [news.face for news in progress.faces if news.face.drive == drive]
        chart.faces += [(chart.scaled(np.array(f.chainage)).item(), f.direction) for f in faces]
    modelled = forecast.design.good[pieces.rows]
    chart.stacks += _stacks(report, pieces.rows[modelled], chart.scaled(spans[modelled]))
    _add_ground(chart, report, own)
    places = round_numbers(*chart.limits)
    names = (report.places.chainage(drive, place) for place in places)
    chart.ticks += zip(chart.scaled(places), names, strict=True)
    return chart


def _add_ground(chart: Chart, report: Report, rows: np.ndarray) -> None:
    """Add the cover and the rock units of a drive's rows, where the table gives them."""
    table, pieces = report.table, report.alignment.pieces(rows)
    spans = chart.scaled(line.chainage_of(pieces.extents))
    if table.cover is not None and (table.cover[rows] > 0).any():
        chart.deepest = np.nanmax(table.cover[rows])
        tops = 100 - 100 * table.cover[pieces.rows] / chart.deepest
        chart.cover += [
            f"{start:.3f},100 {start:.3f},{first:.1f} {end:.3f},{last:.1f} {end:.3f},100"
            for (start, end), (first, last) in zip(spans, tops, strict=True)
            if not np.isnan(first + last)
        ]
    if table.rock_units is not None:
        units, names = pd.factorize(table.rock_units.iloc[pieces.rows])
        for run in pieces.reaches(units):
            start, end = spans[run[0], 0], spans[run[-1], 1]
            if units[run[0]] >= 0:
                chart.rocks.append((start, end - start, names[units[run[0]]]))


def _limits(report: Report, drive: int, extents: np.ndarray) -> tuple[float, float]:
    """Find the ends of a drive's axis. A log is taken in only as far as it cannot squeeze it."""
    low, high = extents.min(), extents.max()
    if report.forecast.cases:
        logged = report.forecast.cases.extents
        ends = line.chainage_of(logged[line.drive_of(logged[:, 0]) == drive])
        near = ends[abs(ends - (low + high) / 2) <= high - low]
        low, high = near.min(initial=low), near.max(initial=high)
    return low, high


def _log_bands(report: Report, spans: np.ndarray, chosen: np.ndarray) -> list[Band]:
    """Draw the chosen cases of the log, and the plan that each had before it was driven."""
    cases, progress = report.forecast.cases, report.progress
    assert cases and progress
    bands = [Band("observed", _("Worst logged"), spans[chosen], cases.grades[chosen])]
    if progress.learned:
        plans = progress.learned.with_learning.plan_for[chosen[cases.learnable]]
        own = spans[chosen & cases.learnable]
        bands.append(Band("forecast", _("Plan before it was driven"), own, plans))
    return bands


def _stacks(
    report: Report, rows: np.ndarray, spans: np.ndarray
) -> Iterator[tuple[float, float, np.ndarray, str]]:
    """Stack the probabilities of some rows, with those that lean to the worst grades last."""
    shares, names = report.forecast.probabilities[rows], grade_words(report.task)
    tooltip = _("{row}: plan for {plan}. The most likely grade is {grade}, at {chance}.")
    for at in np.argsort(shares @ np.arange(shares.shape[1])):
        text = tooltip.format(
            row=capital(report.places.row(rows[at])),
            plan=names[report.forecast.plans[rows[at]]],
            grade=names[shares[at].argmax()],
            chance=percent(shares[at].max()),
        )
        start, end = spans[at]
        yield start, end - start, 100 * (shares[at].cumsum() - shares[at]), text
