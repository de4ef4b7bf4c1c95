"""The sections that every sweep gets: its leaderboards, its axes and its winner."""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from experiments import display
from experiments.config.point import MODEL_AXES
from experiments.report import charts
from experiments.report.charts import Section
from experiments.report.findings import Findings, prefixed
from experiments.selection.ranking import Bootstrap

TOP = 100
VALUES = 40
"""An axis with more values shows its best ones."""
BINS = 8


def sections(findings: Findings) -> Iterator[Section]:
    yield from map(_leaderboard, findings.boards)
    yield from _axes(findings.table[findings.table["board"] == 0])
    yield from _winner(findings)


def effects(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each value of each axis, its scores less the mean of runs that differ in that alone.

    A plain mean would credit a value with the company that it keeps in an uneven grid.
    """
    changes = [dict(re.findall(r" ([\w.]+)=(\S+)", name)) for name in rows["model"]]
    choices = rows[list(MODEL_AXES)].join(pd.DataFrame(changes, rows.index)).fillna("default")
    scores, found = rows[["rps", "accuracy"]], {}
    for axis in choices:
        alike = scores.groupby([choices[other] for other in choices if other != axis])
        gaps = (scores - alike.transform("mean"))[alike["rps"].transform("size") > 1]
        if len(gaps):
            found[axis] = gaps.groupby(choices[axis]).mean().sort_values("rps")
    return found


def _leaderboard(board: Bootstrap) -> Section:
    notes = display.footnotes(board)
    if len(board.entries) > TOP:
        notes.append(f"These are the first {TOP} of {len(board.entries):,}.")
    return Section(
        f"Leaderboard: {display.caption(board)}", " ".join(notes), table=display.rows(board, TOP)
    )


def _axes(rows: pd.DataFrame) -> Iterator[Section]:
    for axis, gaps in effects(rows).items():
        shown = gaps.head(VALUES)
        panels = charts.listed(len(shown), columns=2)
        labels = {"rps": "RPS (lower is better)", "accuracy": "accuracy"}
        for panel, (score, label) in zip(panels, labels.items(), strict=True):
            charts.dots(panel, shown[[score]], f"difference in {label}").axvline(0, c="k", lw=0.6)
        yield Section(
            f"The effect of {axis}",
            f"On the first leaderboard, each value against the mean of the runs that differ in "
            f"{axis} alone." + f" These are the best {VALUES}." * (len(gaps) > VALUES),
            charts.svg(panels[0]),
        )


def _winner(findings: Findings) -> Iterator[Section]:
    winner, row = findings.winner, findings.table.head(1)
    task = findings.task
    counts = findings.stored(winner, "confusion").groupby("truth", sort=False).sum()
    matrix, calibration = charts.panels(2, height=3.8)
    charts.heatmap(matrix, counts, ".0f", cmap="Blues")
    matrix.set(title="Confusion matrix", xlabel="most likely grade", ylabel="true grade")
    predictions = findings.stored(winner, "predictions")
    for level, (grade, name) in enumerate(
        zip(task.grade_names, task.probability_names, strict=True)
    ):
        pairs = predictions.assign(came=predictions["truth"] == level)[[name, "came"]]
        bins = pairs.groupby(np.minimum(pairs[name] * BINS, BINS - 1).astype(int))
        colour, (stated, came) = charts.GRADE_COLOURS[level % 4], bins.mean().T.to_numpy()
        calibration.plot(stated, came, c=colour, label=grade)
        calibration.scatter(stated, came, s=200 * np.sqrt(bins.size() / len(pairs)), c=colour)
    calibration.axline((0, 0), (1, 1), c="k", lw=0.6)
    calibration.set(title="Calibration", xlabel="stated probability", ylabel="share that came true")
    calibration.legend()
    scores = pd.DataFrame(
        {"grade": grade, "tests": counts.loc[grade].sum()}
        | {name: winner.mean(f"{grade}_{name}") for name in ("precision", "recall", "f1")}
        for grade in task.grade_names
    )
    yield Section(
        f"The winner, {winner.name}",
        f"Out-of-fold answers ({display.caption(findings.boards[0])}). A case counts once for each "
        "fold assignment and seed. A larger dot holds more cases.",
        charts.svg(matrix),
        scores,
    )

    shares = {"Fusion weights": "weight", "Feature importances": "importance"}
    values = [prefixed(row, prefix).iloc[0] for prefix in shares.values()]
    panels = charts.panels(2, height=0.9 + 0.25 * max(map(len, values)))
    for panel, title, each in zip(panels, shares, values, strict=True):
        charts.bars(panel, each, title)
    yield Section(
        "What the winner relies on",
        "A stack's weights are each member's share of its meta-model's coefficients or "
        "importances, and are equal if it has neither.",
        charts.svg(panels[0]),
    )
