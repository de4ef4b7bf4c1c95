"""What only some papers report: feature subsets, importances, sampling and field cases."""

from collections.abc import Iterator

import pandas as pd

from experiments.config.options import Config
from experiments.report import charts
from experiments.report.findings import Findings
from experiments.report.section import Section
from experiments.report.sections.twins import REPRODUCED, Twins, paper_order, prefixed
from experiments.report.shown import Shown, logged_model
from rockburst.errors import UserError


def sections(findings: Findings, twins: Twins) -> Iterator[Section]:
    paper = findings.record.preset["paper"]
    yield from _subsets(twins, findings.shown)
    yield from _importances(twins, paper.get("importance"), findings.shown)
    yield from _sampling(twins, paper.get("kappa") or {})
    yield from _field_cases(twins, paper.get("field_cases"), findings.shown)


def _subsets(twins: Twins, shown: Shown) -> Iterator[Section]:
    tables = {
        title: rows[rows["paper_name"] != ""]
        .pivot_table("accuracy", "paper_name", "features")
        .dropna(thresh=2)
        for title, rows in twins.sides.items()
    }
    if all(len(table) for table in tables.values()):
        figure, panels = charts.panels(len(tables), height=1 + 0.3 * max(map(len, tables.values())))
        for panel, (title, table) in zip(panels, tables.items(), strict=True):
            charts.heatmap(
                panel, table.loc[sorted(table.index, key=paper_order)], ".3f", cmap="Blues"
            )
            panel.set_title(title)
        task = shown.task
        lacks = [
            f"{name} lacks {', '.join(task[f].label for f in absent)}."
            for name, features in task.subsets.items()
            if name in table and (absent := [f for f in task.feature_names if f not in features])
        ]
        yield Section("Feature subsets", " ".join(["Accuracy.", *lacks]), figure)


def _importances(
    twins: Twins, published: dict[str, float] | None, shown: Shown
) -> Iterator[Section]:
    """The paper's picture is of the learners on which it also tries subsets."""
    if not published or REPRODUCED not in twins.sides:
        return
    names, models = twins.sides[REPRODUCED]["paper_name"], twins.models
    varied = names[names.duplicated() & (names != "")]
    models = models[models["paper_name"].isin(varied) & (models["fusion"] == "none")]
    # In format 1, `importance` held the learners' own shares.
    prefix = "paper_importance" if "task" in shown.entry.run.data.tags else "importance"
    if not (table := prefixed(models.set_index("label"), prefix).T).empty:
        table = table.assign(mean=table.mean(axis=1), published=pd.Series(published))
        figure, (panel,) = charts.panels(width=9, height=2.6)
        charts.dots(panel, table, "importance")
        charts.legend(figure, panel)
        yield Section(
            "The paper's feature importance",
            "Each ensemble's own measure, as shares, and their mean beside the published mean. "
            "These measures differ between learners, and come from the training rows.",
            figure,
            table.rename_axis("feature").reset_index(),
        )


def _sampling(twins: Twins, published: dict[str, float]) -> Iterator[Section]:
    tables = {
        title: rows[rows["fusion"] == "none"].pivot_table("kappa", "learner", "sampler").dropna()
        for title, rows in twins.sides.items()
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


def _field_cases(twins: Twins, cases: list[Config] | None, shown: Shown) -> Iterator[Section]:
    title, models = "The paper's field cases", twins.models[twins.models["paper_name"] != ""]
    if not cases or models.empty:
        return
    given, answers = pd.DataFrame(cases), {}
    inputs = given.reindex(columns=list(shown.task.input_names))
    try:
        for side, entries in twins.beside("entry", models).items():
            trained = "as in the paper" if side == REPRODUCED else "on all the cases"
            for label, entry in entries.dropna().items():
                answer = logged_model(shown.store, entry).predict(inputs)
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
