"""The report as one file. It has no script and loads nothing."""

from base64 import b64encode

from matplotlib.figure import Figure

from experiments.report import charts
from experiments.report.contents import Report
from experiments.report.sections.references import cited_in
from experiments.report.sections.terms import TERMS
from rockburst.app.templates import environment


def render(report: Report) -> bytes:
    """Give the report as one HTML file."""
    return (
        environment(__package__, ".", svg=_svg)
        .get_template("page.html")
        .render(
            report=report,
            record=report.record,
            paper=report.record.preset.get("paper"),
            references=cited_in(report.methods),
            terms=TERMS,
        )
        .encode()
    )


def _svg(figure: Figure) -> str:
    """Encode a figure as base64 SVG, to embed in the HTML page."""
    return b64encode(charts.saved(figure, "svg")).decode()
