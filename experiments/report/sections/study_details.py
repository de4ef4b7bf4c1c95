"""What only some papers report: feature subsets, importances, sampling and field cases."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.findings import Findings
from experiments.report.runs import ReportedRun, StoredRun
from experiments.report.section import Section
from experiments.report.sections.study_results import (
    REPRODUCED,
    StudyResults,
    paper_order,
    prefixed,
)
from rockburst.errors import UserError


def sections(findings: Findings, results: StudyResults) -> Iterator[Section]:
    """Give each of these sections for which the study has the runs and the paper's values."""
    paper = findings.record.preset["paper"]
    yield from _subsets(results, findings.reported)
    yield from _importances(results, paper.get("importance"))
    yield from _sampling(results, paper.get("kappa") or {})
    yield from _field_cases(results, paper.get("field_cases"), findings.reported)


def _subsets(results: StudyResults, reported: ReportedRun) -> Iterator[Section]:
    """Yield heat maps of accuracy by model and set of features, if several sets were run."""
    tables = {
        title: rows[rows["paper_name"] != ""]
        .pivot_table("accuracy", "paper_name", "features")
        .dropna(thresh=2)
        for title, rows in results.by_test.items()
    }
    if all(len(table) for table in tables.values()):
        figure, panels = charts.panels(len(tables), height=1 + 0.3 * max(map(len, tables.values())))
        for panel, (title, table) in zip(panels, tables.items(), strict=True):
            charts.heatmap(
                panel, table.loc[sorted(table.index, key=paper_order)], ".3f", cmap="Blues"
            )
            panel.set_title(title)
        task = reported.task
        lacks = []
        for name, features in task.subsets.items():
            absent = [task[each].label for each in task.feature_names if each not in features]
            if name in table and absent:
                lacks.append(f"{name} lacks {', '.join(absent)}.")
        yield Section("Feature subsets", " ".join(["Accuracy.", *lacks]), figure)


def _importances(results: StudyResults, published: dict[str, float] | None) -> Iterator[Section]:
    """Yield a plot of our feature importances beside those that the paper published.

    As in the paper, it shows the learners that are also tried on subsets of the features.
    """
    if not published or REPRODUCED not in results.by_test:
        return
    names, models = results.by_test[REPRODUCED]["paper_name"], results.models
    varied = names[names.duplicated() & (names != "")]
    models = models[models["paper_name"].isin(varied) & (models["fusion"] == "none")]
    table = prefixed(models.set_index("label"), "paper_importance").T
    if not table.empty:
        table = table.assign(mean=table.mean(axis=1), published=pd.Series(published))
        figure, (panel,) = charts.panels(height=2.6)
        charts.dots(panel, table, "importance")
        charts.legend(figure, panel)
        yield Section(
            "The paper's feature importance",
            "Each ensemble's own measure, as shares, and their mean beside the published mean. "
            "These measures differ between learners, and come from the training rows.",
            figure,
            table.rename_axis("feature").reset_index(),
        )


def _sampling(results: StudyResults, published: dict[str, float]) -> Iterator[Section]:
    """Yield a plot of each learner's kappa under each resampler, if several were run."""
    tables = {
        title: rows[rows["fusion"] == "none"].pivot_table("kappa", "learner", "sampler").dropna()
        for title, rows in results.by_test.items()
    }
    if all(len(table.columns) > 1 and len(table) for table in tables.values()):
        learners = next(iter(tables.values())).index
        figure, panels = charts.listed(len(learners), len(tables))
        for panel, (title, table) in zip(panels, tables.items(), strict=True):
            charts.dots(panel, table.reindex(learners), "Cohen's kappa")
            panel.set_title(title)
        charts.legend(figure, panels[0])
        means = {"published": published} | {title: each.mean() for title, each in tables.items()}
        yield Section(
            "Kappa with and without sampling",
            "The table gives the mean over the learners. Under the paper's protocol, oversampling "
            "also changes the test rows.",
            figure,
            pd.DataFrame(means).rename_axis("sampler").reset_index(),
        )


def _field_cases(
    results: StudyResults, cases: list[dict] | None, reported: ReportedRun
) -> Iterator[Section]:
    """Yield the grades that our models predict for the paper's own field examples."""
    title, models = "The paper's field cases", results.models[results.models["paper_name"] != ""]
    if not cases or models.empty:
        return
    given, answers = pd.DataFrame(cases), {}
    inputs = given.reindex(columns=list(reported.task.input_names))
    try:
        for test, entries in results.beside("entry", models).items():
            trained = "as in the paper" if test == REPRODUCED else "on all the cases"
            for label, entry in entries.dropna().items():
                answer = StoredRun(reported.store, entry).load_model().predict(inputs)
                answers[label, trained] = answer["grade"].set_axis(given["name"])
    except UserError as error:
        yield Section(title, f"Not predicted: {error}")
        return
    table = pd.DataFrame(answers).T.rename_axis(["model", "trained"])
    observed = "; ".join(f"{case['name']}, {case['observed']}" for case in cases)
    right = (table == given["observed"].to_numpy()).sum(axis=None)
    text = (
        f"The most likely grades of the logged models. What was observed: {observed}. {right} of "
        f"these {table.size} are right. A model trained as in the paper is that of the first split."
    )
    yield Section(title, text, table=table.reset_index())
