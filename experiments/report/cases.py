"""The sections that describe the cases, as the papers describe theirs."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.charts import Section
from experiments.report.findings import Findings


def sections(findings: Findings) -> Iterator[Section]:
    rows = findings.store.read_table(findings.winner.run, "cases.json")
    task = findings.task
    values = pd.DataFrame(task.features(task.encode(rows)), columns=list(task.feature_names))
    yield Section(
        "Descriptive statistics",
        f"All {len(rows):,} rows of {findings.dataset}, as the paper's protocol takes them. "
        f"{rows['repeat'].sum():,} repeat an earlier row, and the other protocols drop those. "
        "Stresses are in MPa.",
        table=values.describe().drop("count").rename_axis("").reset_index(),
    )

    (shares,) = charts.panels(width=5, height=1.8)
    counts = rows["grade"].value_counts().reindex(range(len(task.grade_names)), fill_value=0)
    names = [f"{grade} ({count:,})" for grade, count in zip(task.grade_names, counts, strict=True)]
    charts.bars(shares, (counts / len(rows)).set_axis(names), "")
    yield Section("Grade shares", "Before any oversampling.", charts.svg(shares))

    panels = charts.panels(3, height=5.5, nrows=2)
    for panel, (name, column) in zip(panels, values.items(), strict=False):
        for level, own in column.groupby(rows["grade"]):
            colour = charts.GRADE_COLOURS[level % 4]
            panel.violinplot(own, [level], widths=0.8, showextrema=False, facecolor=(colour, 0.6))
            panel.boxplot(own, positions=[level], medianprops={"c": "k"}, flierprops={"ms": 2})
        panel.set_xticks(range(len(task.grade_names)), task.grade_names)
        panel.set_title(str(name))
    yield Section("Box and violin plots", "Each feature, by grade.", charts.svg(panels[0]))

    (correlations,) = charts.panels(width=7.5, height=3.8)
    table = values.assign(grade=rows["grade"]).corr()
    charts.heatmap(correlations, table, ".2f", cmap="RdBu_r", vmin=-1, vmax=1)
    yield Section("Correlation map", "Pearson's, with grades as 0 to 3.", charts.svg(correlations))
