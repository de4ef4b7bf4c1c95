"""The report as one file. It has no script and loads nothing."""

from base64 import b64encode
from typing import Any

import pandas as pd
from mlflow.entities import Run

from experiments.report import cases, charts, results, study
from experiments.report.findings import Findings
from experiments.tracking.record import Record
from rockburst.app.templates import template


def render(parent: Run, record: Record, datasets: list[Findings]) -> str:
    paper = record.preset.get("paper")
    chapters: dict[str, list[charts.Section]] = {}
    with charts.style():
        for number, findings in enumerate(datasets, start=1):
            parts = {"Results": results.sections(findings)}
            if paper:
                parts = {
                    "The paper beside its honest twin": study.sections(findings, paper),
                    **parts,
                    "The cases": cases.sections(findings),
                }
            suffix = f": {findings.dataset} ({number})" * (len(datasets) > 1)
            chapters |= {title + suffix: list(sections) for title, sections in parts.items()}
    page = template(__package__, cell=_cell, base64=lambda svg: b64encode(svg).decode())
    return page.render(parent=parent.info, record=record, paper=paper, chapters=chapters)


def _cell(value: Any) -> str:
    if pd.isna(value):
        return ""
    return f"{value:,.3f}" if isinstance(value, float) else str(value)
