"""A report as one HTML page for a client. It has no script and loads nothing."""

from collections.abc import Iterator
from datetime import date
from typing import Any

import numpy as np

from rockburst.app.report import legend
from rockburst.app.report.chart import charts, columns
from rockburst.app.report.colours import colours
from rockburst.app.report.contents import Report
from rockburst.app.report.summary import INTERVAL, Reach
from rockburst.app.templates import environment
from rockburst.app.words import between, capital, counted, figure, heading, percent, values

OWN_COLUMNS = 24
OPEN_REACHES = 12
"""The reasons for this many reaches are open, and so are printed. A click opens the others."""
PAGES = environment(
    "rockburst.app", "pages", figure=figure, percent=percent, capital=capital, counted=counted
)
PAGES.globals |= {"colours": colours, "heading": heading, "between": between, "legend": legend}


def render(report: Report) -> str:
    chart, log_chart = charts(report)
    table = report.table
    naming = [table.labels.name, table.headers.get("chainage"), table.headers.get("chainage_to")]
    own = [header for header in table.cells if header not in naming]
    pieces, depth = report.places.alignment.cover()
    return PAGES.get_template("report.html").render(
        report=report,
        task=report.task,
        model=report.model,
        summary=report.summary,
        today=date.today().isoformat(),
        interval=INTERVAL,
        chart=chart,
        log_chart=log_chart,
        columns=columns(report, chart),
        overlaps=chart.scaled(pieces[depth > 1]),
        opened_reaches=_most_serious(report),
        own=own[:OWN_COLUMNS],
        other_columns=len(own[OWN_COLUMNS:]),
        rows=list(_rows(report, own[:OWN_COLUMNS])),
    )


def _most_serious(report: Report) -> list[Reach]:
    """By the plan, and then by the chance that it is needed."""
    reasons = report.reasons
    return sorted(reasons, key=lambda r: (-r.plan, -reasons[r].chance))[:OPEN_REACHES]


def _rows(report: Report, own: list[str]) -> Iterator[dict[str, Any]]:
    table, task = report.table, report.task
    cells, answers = table.cells[own].to_numpy(object), report.answers.to_dict("records")
    placed = ~np.isnan(report.places.alignment.spans[:, 0])
    for at, answer in enumerate(answers):
        good = table.good[at]
        yield {
            "answer": answer,
            "number": table.rows[at],
            "label": report.places.labels[at],
            "placed": placed[at],
            "cells": cells[at],
            "inputs": values(task, table.measured, at, report.model.used) if good else [],
            "problem": report.plain(answer["problem"]),
            "flags": report.plain(answer["flags"]) if good else "",
        }
