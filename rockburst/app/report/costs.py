"""The quantities and the cost of support for the ground ahead, from the project's own rates."""

from dataclasses import dataclass

import numpy as np

from rockburst.app.report.contents import Report
from rockburst.tables.names import listed
from rockburst.task.language import _


@dataclass(frozen=True)
class Cost:
    """One quantity, or the cost itself, for one drive or for all of them."""

    drive: str
    item: str
    planned: float
    expected: float
    low: float
    high: float
    """The interval's ends are NaN for a table that is too long to have intervals."""


def costs(report: Report) -> list[Cost]:
    """Multiply the metres at each grade by its quantities and rate: by drive, and then in all."""
    support, totals = report.support, report.summary.totals
    if not support:
        return []
    drives: dict[int | None, str] = dict(enumerate(totals.drives if totals.drives[1:] else []))
    drives[None] = _("Total")
    return [
        Cost(name, *item)
        for drive, name in drives.items()
        for item in zip(support.total_headers, *totals.of(drive, support.per_metre), strict=True)
    ]


def cost_notes(report: Report) -> list[str]:
    """Say what the quantities rest on, and what they leave out."""
    assert report.support
    notes = [
        _("The classes, quantities and rates are the project's own. None is a recommendation."),
        _("By the plan, each metre ahead gets the support of the grade that is planned for it."),
        _("As expected, each metre gets that of the grade that it turns out to have."),
    ]
    if (report.forecast.plans < 0).any():
        notes.append(_("Ground that could not be graded is not priced."))
    if report.support.unused:
        sentence = _("Not added up, as their headers do not say per metre: {headers}.")
        notes.append(sentence.format(headers=listed(report.support.unused)))
    return notes


def quantity(value: float) -> str:
    """Write a quantity or a cost, with decimals only if it is small."""
    if np.isnan(value):
        return "-"
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
