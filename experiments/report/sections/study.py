"""A paper's scores, each beside what holds at a new site.

A section appears if the sweep has the runs for it, so a study's preset needs no code.
"""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from experiments.report import charts
from experiments.report.findings import Findings
from experiments.report.section import Section
from experiments.report.sections import study_details
from experiments.report.sections.study_results import REPRODUCED, StudyResults, gain, model_table

MODELS_DRAWN = 70
TESTS = {
    "paper": "oversampled, then split at random",
    "clean": "no repeats, oversampled after the split",
    "case": "each case on one side",
    "rock": "each rock on one side",
    "site": "each site on one side",
}
"""The ways to test, from the leakiest to the most honest."""


def sections(findings: Findings) -> Iterator[Section]:
    """Give the paper's tables and pictures, each beside the same under an honest test."""
    table = model_table(findings.boards)
    results = StudyResults.of(table)
    if results.by_test:
        yield _headline(findings, results)
        yield _other_scores(results)
        yield from _leaks_closed(table)
        yield from _training(results)
        yield from _gains(results)
        yield from study_details.sections(findings, results)


def _dots(table: pd.DataFrame, label: str) -> Figure:
    """Draw the first rows of a table as a dot plot, with a colour for each column."""
    figure, (panel,) = charts.listed(min(len(table), MODELS_DRAWN))
    charts.dots(panel, table.head(MODELS_DRAWN), label)
    charts.legend(figure, panel)
    return figure


def _headline(findings: Findings, results: StudyResults) -> Section:
    """Set each model's published accuracy beside ours, reproduced and at a new site."""
    models = results.models
    table = results.beside("accuracy", models)
    table.insert(0, "published", models["published"].to_numpy())
    figure, spreads = _dots(table.dropna(axis=1, how="all"), "accuracy"), {}
    entries = results.by_test[REPRODUCED]["entry"] if REPRODUCED in results.by_test else pd.Series()
    for model, entry in entries[entries.index.isin(models.index)].items():
        repeats = [findings.store.read_table(run, "repeats.json") for run in entry.runs]
        splits = pd.concat(repeats)["accuracy"]
        label, published = models.at[model, "label"], models.at[model, "published"]
        low, high, below = splits.min(), splits.max(), (splits.round(4) < published).sum()
        figure.axes[0].hlines(
            table.index.get_loc(label), low, high, charts.COLOURS[REPRODUCED], lw=1
        )
        spreads[label] = {
            "its splits": f"{low:.2f} to {high:.2f}",
            "published is above": f"{below} of {len(splits)}" if pd.notna(published) else "",
        }
    return Section(
        "Published, reproduced, and at a new site",
        "Accuracy. Reproduced is the mean over random splits under the paper's protocol, and its "
        "line runs from the lowest split to the highest. The paper reports one split.",
        figure,
        table.join(pd.DataFrame(spreads).T).rename_axis("model").reset_index(),
    )


def _other_scores(results: StudyResults) -> Section:
    """Tabulate each model's precision, recall, F1 and kappa under each way of testing."""
    columns = {
        f"{metric}, {title}": values
        for metric in ("precision", "recall", "f1", "kappa")
        for title, values in results.beside(metric, results.models).items()
    }
    return Section(
        "The paper's other scores",
        "Precision, recall and F1 are weighted by grade.",
        table=pd.DataFrame(columns).rename_axis("model").reset_index(),
    )


def _leaks_closed(models: pd.DataFrame) -> Iterator[Section]:
    """Yield the section on accuracy under ever stricter tests, if three or more were run."""
    splits = models.pivot_table("accuracy", "split", "model").reindex(list(TESTS))
    table = splits.dropna(axis=1, thresh=3).dropna(how="all").rename(index=TESTS).iloc[:, :4]
    if not table.empty:
        yield Section(
            "Accuracy as each leak is closed",
            "The recipes stay the same. Only the test changes.",
            _dots(table, "accuracy"),
            table.rename_axis("test").reset_index(),
        )


def _training(results: StudyResults) -> Iterator[Section]:
    """Yield a plot of single learners' accuracy on training rows and on test rows."""
    models = results.models[results.models["fusion"] == "none"]
    if len(models):
        table = results.beside("accuracy", models)
        table["on its training rows"] = models["train_accuracy"].to_numpy()
        figure = _dots(table, "accuracy")
        yield Section("Training against test accuracy", "Of the single learners.", figure)


def _gains(results: StudyResults) -> Iterator[Section]:
    """Yield a plot of how much accuracy each ensemble gains over its best member."""
    gains = StudyResults(
        {title: rows.assign(gain=gain(rows)) for title, rows in results.by_test.items()}
    )
    table = gains.beside("gain", results.models[results.models["fusion"] != "none"]).dropna(
        how="all"
    )
    if len(table):
        figure = _dots(table, "gain in accuracy")
        figure.axes[0].axvline(0, c="k", lw=0.6)
        better = " and ".join(f"{(table[title] > 0).sum()} {title}" for title in table)
        yield Section(
            "The gain of each fusion over its best member",
            f"Of {len(table)} fusions, those that beat their best member number {better}. That "
            "member is picked with hindsight, which flatters it.",
            figure,
        )
