"""The sections that describe the cases, as the papers describe theirs."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.runs import ReportedRun
from experiments.report.section import Section

FEATURES = 12
"""A task with more features draws its first ones."""
CORRELATION = (
    "Pearson's correlation of each pair: 1 if they rise together along a straight line, −1 if one "
    "falls as the other rises, and 0 if neither. The grades are numbered from 0."
)


def sections(reported: ReportedRun, with_repeats: bool) -> Iterator[Section]:
    """Describe the cases: their grades, each feature's spread, and the correlations.

    A paper's study describes the rows `with_repeats`, as its protocol takes them.
    """
    task, rows = reported.task, reported.rows if with_repeats else reported.cases
    values = pd.DataFrame(task.features(task.encode(rows)), columns=list(task.feature_names))
    numbers = [name for name in values if not task.is_category(name) and values[name].notna().any()]
    values, repeats = values[numbers].rename(columns=reported.label), reported.rows["repeat"].sum()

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
    yield Section(
        "Descriptive statistics",
        "Each numeric feature's mean, standard deviation (std) and quartiles.",
        table=table,
        decimals=2,
    )
    values = values.iloc[:, :FEATURES]
    yield _distributions(values, rows["grade"], task.grade_names)

    size = 2.6 + 0.42 * len(values.columns)
    figure, (panel,) = charts.panels(width=1.4 * size, height=size * 0.9)
    correlations = pd.concat([values, rows["grade"]], axis=1).corr()
    charts.heatmap(panel, correlations, "z.2f", cmap="RdBu_r", vmin=-1, vmax=1)
    yield Section("Correlation map", CORRELATION, figure)


def _distributions(values: pd.DataFrame, grades: pd.Series, names: tuple[str, ...]) -> Section:
    """Draw box and violin plots of each feature's values, grade by grade."""
    figure, panels = charts.panels(len(values.columns), 3.3 * len(values.columns), 2.4)
    colours = charts.grade_colours(len(names))
    for panel, (name, column) in zip(panels, values.items(), strict=True):
        for level, own in column.dropna().groupby(grades):
            if own.nunique() > 1:
                colour = (colours[level], 0.6)
                panel.violinplot(own, [level], widths=0.8, showextrema=False, facecolor=colour)
            panel.boxplot(own, positions=[level], medianprops={"c": "k"}, flierprops={"ms": 2})
        charts.name_columns(panel, names)
        panel.set_title(charts.short(name))
    return Section(
        "Box and violin plots",
        "Each feature by grade. A box holds the middle half of the cases.",
        figure,
    )
