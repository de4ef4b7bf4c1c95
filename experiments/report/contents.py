"""Everything that a report holds, gathered once for the page and for the exported files."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from mlflow.entities import Run

from experiments.config.arguments import PROGRAM
from experiments.report.findings import Findings
from experiments.report.section import Chapters, Section
from experiments.report.sections import (
    cases,
    curves,
    explanations,
    learning,
    methods,
    reliance,
    results,
    scores,
    study,
)
from experiments.selection.ranking import Entry
from experiments.tracking.record import RERUN, Record
from experiments.tracking.store import Store
from rockburst.errors import UserError


@dataclass(frozen=True, eq=False)
class Report:
    parent: Run
    record: Record
    chapters: Chapters
    methods: list[str]
    """Paragraphs."""
    files: dict[str, str]
    """By path, the user's own config files, which `command` needs."""

    @classmethod
    def of(
        cls, store: Store, parent: Run, record: Record, chosen: Entry | None, full: bool
    ) -> Self:
        """`chosen` is the run to look at closely, and `full` allows a slow learning curve."""
        datasets, paper = Findings.of(store, record, chosen), record.preset.get("paper")
        if record.runs and not datasets:
            raise UserError(f"The runs of `{parent.info.run_name}` are gone. Repeat that sweep.")
        chapters: Chapters = {}
        paragraphs: list[str] = []
        for number, findings in enumerate(datasets, start=1):
            shown = findings.shown
            parts = {
                "The paper beside its honest twin": [*(study.sections(findings) if paper else ())],
                "Results": [*results.sections(findings)],
                shown.role: [
                    *scores.sections(shown),
                    *_or_why_not(learning.TITLE, learning.sections(shown, full)),
                    *curves.local_cases(shown),
                    *curves.searches(shown),
                ],
                "What it relies on": [
                    *reliance.sections(shown),
                    *_or_why_not("SHAP and partial dependence", explanations.sections(shown)),
                ],
                "The cases": [*cases.sections(shown, with_repeats=bool(paper))],
            }
            suffix = f": {findings.dataset} ({number})" * (len(datasets) > 1)
            chapters |= {title + suffix: sections for title, sections in parts.items() if sections}
            titles = [section.title for sections in parts.values() for section in sections]
            paragraphs += filter(None, methods.account(shown, titles))
        if record.versions:
            versions = ", ".join(f"{name} {number}" for name, number in record.versions.items())
            commit = f" The code was at commit {record.commit}." * bool(record.commit)
            paragraphs.append(f"The software was {versions}.{commit}")
        files = {name: store.read(parent, f"{RERUN}/{name}").decode() for name in record.files}
        return cls(parent, record, chapters, paragraphs, files)

    @property
    def command(self) -> str:
        """What runs the sweep again. A record of format 1 has only its arguments."""
        if self.record.command is not None:
            return self.record.command
        return f"{PROGRAM} -m {shlex.join(self.record.arguments)}".strip()


def _or_why_not(title: str, sections: Iterator[Section]) -> Iterator[Section]:
    """These sections run a model's code, which may have changed or gone since the sweep."""
    try:
        yield from sections
    except Exception as error:  # A user's own learner can raise anything.
        yield Section(title, f"Not drawn, as the model could not be run: {error}")
