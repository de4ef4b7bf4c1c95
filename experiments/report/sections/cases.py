"""The sections that describe the cases, as the papers describe theirs."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.section import Section
from experiments.report.shown import Shown

FEATURES = 12
"""A task with more features draws its first ones."""


def sections(shown: Shown, with_repeats: bool) -> Iterator[Section]:
    """A paper's study describes the rows `with_repeats`, as its protocol takes them."""
    task, rows = shown.task, shown.rows if with_repeats else shown.cases
    values = pd.DataFrame(task.features(task.encode(rows)), columns=list(task.feature_names))
    numbers = [name for name in values if not task.is_category(name) and values[name].notna().any()]
    values, repeats = values[numbers].rename(columns=shown.label), shown.rows["repeat"].sum()

    counts = rows["grade"].value_counts().reindex(range(len(task.grades)), fill_value=0)
    names = [f"{grade} ({count:,})" for grade, count in zip(task.grade_names, counts, strict=True)]
    figure, (panel,) = charts.listed(len(names), width=5)
    charts.bars(panel, (counts / len(rows)).set_axis(names), "share of the cases")
    text = f"The {len(rows):,} cases, before any resampling."
    if repeats and with_repeats:
        text += f" {repeats:,} of them repeat another, and only the paper's protocol keeps those."
    elif repeats:
        text += f" {repeats:,} rows that repeat another are left out."
    yield Section("Grade shares", text, figure)
    if not numbers:
        return

    table = values.describe().T.astype({"count": int}).rename_axis("feature").reset_index()
    yield Section("Descriptive statistics", "Of each numeric feature.", table=table, decimals=2)
    values = values.iloc[:, :FEATURES]
    yield _distributions(values, rows["grade"], task.grade_names)

    size = 2.6 + 0.42 * len(values.columns)
    figure, (panel,) = charts.panels(width=1.4 * size, height=size * 0.9)
    correlations = pd.concat([values, rows["grade"]], axis=1).corr()
    charts.heatmap(panel, correlations, "z.2f", cmap="RdBu_r", vmin=-1, vmax=1)
    yield Section("Correlation map", "Pearson's, with the grades numbered from 0.", figure)


def _distributions(values: pd.DataFrame, grades: pd.Series, names: tuple[str, ...]) -> Section:
    figure, panels = charts.panels(len(values.columns), min(3.3 * len(values.columns), 10), 2.7)
    colours = charts.grade_colours(len(names))
    for panel, (name, column) in zip(panels, values.items(), strict=True):
        for level, own in column.dropna().groupby(grades):
            if own.nunique() > 1:
                colour = (colours[level], 0.6)
                panel.violinplot(own, [level], widths=0.8, showextrema=False, facecolor=colour)
            panel.boxplot(own, positions=[level], medianprops={"c": "k"}, flierprops={"ms": 2})
        charts.name_columns(panel, names)
        panel.set_title(charts.short(name))
    return Section("Box and violin plots", "Each feature, by grade.", figure)
