"""A report as one HTML page for a client. It has no script and loads nothing."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import groupby
from typing import Any

from markupsafe import Markup, escape

from rockburst.app.report import legend
from rockburst.app.report.chart import drive_charts, log_chart
from rockburst.app.report.colours import colours
from rockburst.app.report.contents import Report
from rockburst.app.report.costs import cost_notes, costs, quantity
from rockburst.app.report.criteria import criteria_totals
from rockburst.app.report.stress_chart import stress_charts
from rockburst.app.report.summary import Reach
from rockburst.app.templates import environment
from rockburst.app.words import between, capital, figure, grade_words, heading, percent, values
from rockburst.site.forecast import NEAR
from rockburst.task.language import _

OWN_COLUMNS = 24
OPEN_REACHES = 6
"""The details of this many reaches are open, and so are printed. A click opens the others."""
_QUANTITY = re.compile(r"\d[\d,.]* (?:m|MPa)\b|\d{4}-\d\d-\d\d")


def unbroken(text: str) -> Markup:
    """Escape a text, and keep each date, and each number with its unit, on one line."""
    return Markup(_QUANTITY.sub(r'<span class="whole">\g<0></span>', str(escape(text))))


PAGES = environment(
    "rockburst.app", "pages", figure=figure, percent=percent, capital=capital, unbroken=unbroken
)
PAGES.globals |= {"colours": colours, "heading": heading, "between": between, "legend": legend}
PAGES.globals |= {"grade_words": grade_words, "cost_notes": cost_notes}
PAGES.filters["quantity"] = quantity


def render(report: Report) -> str:
    """Write a report as the HTML of one self-contained page."""
    table, charts = report.table, drive_charts(report)
    naming = [*report.places.label_headers, table.headers.get("drive"), table.headers.get("level")]
    own = [header for header in table.cells if header not in naming]
    by_drive = groupby(report.summary.reaches, key=lambda reach: reach.drive)
    return PAGES.get_template("report.html").render(
        report=report,
        task=report.task,
        model=report.model,
        summary=report.summary,
        totals=report.summary.totals,
        progress=report.progress,
        today=date.today().isoformat(),
        near=NEAR,
        charts=charts,
        log_chart=log_chart(report, charts),
        criteria=criteria_totals(report),
        costs=costs(report),
        stress_charts=stress_charts(table),
        reaches={drive: list(reaches) for drive, reaches in by_drive},
        opened_reaches=_reaches_to_expand(report),
        own=own[:OWN_COLUMNS],
        other_columns=len(own[OWN_COLUMNS:]),
        rows=list(_rows(report, own[:OWN_COLUMNS])),
    )


def _reaches_to_expand(report: Report) -> list[Reach]:
    """Choose the lengths of ground whose details start open: the worst and likeliest bursts."""
    reasons = report.reasons
    return sorted(reasons, key=lambda r: (-r.plan, -reasons[r].chance))[:OPEN_REACHES]


def _rows(report: Report, own: list[str]) -> Iterator[dict[str, Any]]:
    """Give what the page shows of each row. `own` are the headers of the user's other columns."""
    table, task = report.table, report.task
    cells, answers = table.cells[own].to_numpy(object), report.answers.to_dict("records")
    good, numbers = table.good, table.rows
    for at, answer in enumerate(answers):
        yield {
            "answer": answer,
            "number": numbers[at],
            "label": report.places.label(at),
            "cells": cells[at],
            "modelled": good[at],
            "inputs": values(task, table.measured, at, report.model.used) if good[at] else [],
            "problem": report.plain(answer["problem"]),
            "flags": _("; ").join(
                flag for flag in report.row_flags[at] if flag not in report.common_flags
            ),
        }
