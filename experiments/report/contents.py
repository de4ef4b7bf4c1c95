"""Everything that a report holds, gathered once for the page and for the exported files."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

from mlflow.entities import Run

from experiments.report.findings import Findings
from experiments.report.section import Chapters, Section
from experiments.report.sections import (
    alarms,
    cases,
    comparison,
    explanations,
    forward,
    learning,
    local_cases,
    methods,
    reliance,
    results,
    scores,
    searches,
    study,
    summary,
)
from experiments.selection.ranking import Entry
from experiments.tracking.record import RERUN, Record
from experiments.tracking.store import Store
from rockburst.errors import UserError


@dataclass(frozen=True, eq=False)
class Report:
    """The chapters and the methods of one sweep's report."""

    parent: Run
    record: Record
    chapters: Chapters
    methods: list[str]
    """The paragraphs of a draft for a paper's methods."""
    files: dict[str, str]
    """By path, the text of the user's own config files, which `command` needs."""

    @classmethod
    def of(
        cls, store: Store, parent: Run, record: Record, chosen: Entry | None, full: bool
    ) -> Self:
        """Read a sweep's runs, and make every section.

        Args:
            store: The MLflow store.
            parent: The sweep's own run.
            record: What that run recorded.
            chosen: The run to describe in detail, in place of the winner.
            full: Whether to draw a learning curve that takes many fits.
        """
        datasets = Findings.of(store, record, chosen)
        if record.runs and not datasets:
            raise UserError(f"The runs of `{parent.info.run_name}` are gone. Repeat that sweep.")
        chapters: Chapters = {}
        paragraphs: list[str] = []
        for number, findings in enumerate(datasets, start=1):
            suffix = f": {findings.dataset} ({number})" if len(datasets) > 1 else ""
            titles = []
            for title, sections in _chapters(findings, full):
                listed = list(sections)
                if listed:
                    chapters[title + suffix] = listed
                titles += [section.title for section in listed if section.figure]
            paragraphs += methods.paragraphs(findings.reported, titles)
        if record.versions:
            versions = ", ".join(f"{name} {number}" for name, number in record.versions.items())
            commit = f" The code was at commit {record.commit}." if record.commit else ""
            paragraphs.append(f"The software was {versions}.{commit}")
        files = {name: store.read(parent, f"{RERUN}/{name}").decode() for name in record.files}
        return cls(parent, record, chapters, paragraphs, files)

    @property
    def command(self) -> str:
        """The command that runs the sweep again."""
        return self.record.command or ""


def _chapters(findings: Findings, full: bool) -> Iterator[tuple[str, Iterable[Section]]]:
    """List the title and the sections of each chapter on one dataset. New sections go here."""
    reported, is_study = findings.reported, "paper" in findings.record.preset
    yield "Summary", summary.sections(findings)
    if is_study:
        yield "The paper beside an honest test", study.sections(findings)
    yield (
        "Results",
        [
            *results.sections(findings),
            *comparison.sections(findings.compared),
            *searches.convergence(findings.runs),
        ],
    )
    tested = [*scores.sections(reported), *alarms.sections(reported), *forward.along_time(reported)]
    if reported.made_elsewhere:
        yield reported.role, tested
    else:
        yield (
            reported.role,
            [
                *tested,
                *_or_why_not(forward.SHUFFLED_TITLE, forward.beside_shuffled(reported, full)),
                *_or_why_not(learning.TITLE, learning.sections(reported, full)),
                *local_cases.sections(reported),
                *searches.history(reported),
            ],
        )
        yield (
            "What it relies on",
            [
                *reliance.sections(reported),
                *_or_why_not("SHAP and partial dependence", explanations.sections(reported)),
            ],
        )
    yield "The cases", cases.sections(reported, with_repeats=is_study)


def _or_why_not(title: str, sections: Iterator[Section]) -> Iterator[Section]:
    """Give sections that run a model's code, or the reason why that code no longer runs."""
    try:
        yield from sections
    except Exception as error:  # A user's own learner can raise anything.
        yield Section(title, f"Not drawn, as the model could not be run: {error}")
