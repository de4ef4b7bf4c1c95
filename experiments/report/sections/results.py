"""The sections about a whole sweep: its leaderboards, and what each of its choices did."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.findings import Findings
from experiments.report.multiple_tests import BETTER, SCORES
from experiments.report.section import Section
from experiments.selection import standings
from experiments.selection.ranking import Board
from rockburst.task.text import some

MODELS_LISTED = 100
VALUES_LISTED = 30
"""The page has this many values of an axis. The exported CSV file has them all."""
VALUES_NAMED = 5


def sections(findings: Findings) -> Iterator[Section]:
    """Give each leaderboard, and the effect of each choice."""
    yield from map(_leaderboard, findings.boards)
    for factor, rows in findings.effects.items():
        yield _effect(factor, rows, standings.caption(findings.boards[0]))


def which_helped(factor: str, rows: pd.DataFrame) -> str:
    """Say which values of an axis or setting lowered the RPS by more than noise.

    Args:
        factor: The name of the axis or setting.
        rows: Its table from `effects`.
    """
    sentences = []
    by_rps = rows[rows["score"] == "rps"].sort_values("difference")
    for against, compared in by_rps.groupby("against", sort=False):
        better, worse = compared[compared["high"] < 0], compared[compared["low"] > 0]
        unclear = compared.drop(index=[*better.index, *worse.index])
        if len(better):
            sentences.append(f"{_listed(better)} helped, with a lower RPS than {against}")
        if len(worse):
            sentences.append(f"{against} helped, with a lower RPS than {_listed(worse)}")
        if len(unclear):
            sentences.append(f"{against} is within noise of {_listed(unclear)}")
    return f"Choice of {factor}: {'; '.join(sentences)}."


def _listed(rows: pd.DataFrame) -> str:
    """List values, each with the size of its difference in RPS."""
    sizes = zip(rows["value"], rows["difference"].abs(), strict=True)
    return some([f"{value} ({size:.4f} apart)" for value, size in sizes], most=VALUES_NAMED)


def _leaderboard(board: Board) -> Section:
    """Make the report section that lists the best models, with notes on the columns."""
    notes = [
        "The best model is first. Accuracy is the share of the cases whose most likely grade was "
        "right, and QWK is agreement beyond chance, where 1 is perfect. The plan is the cautious "
        "grade to design for, and the range is the span of grades that should hold the truth.",
        *standings.column_notes(board),
    ]
    if len(board.entries) > MODELS_LISTED:
        notes.append(f"These are the first {MODELS_LISTED} of {len(board.entries):,}.")
    title = f"Leaderboard: {standings.caption(board)}"
    table = standings.rows(board, MODELS_LISTED)
    return Section(title, " ".join(notes), table=table, data=board.table)


def _effect(factor: str, rows: pd.DataFrame, caption: str) -> Section:
    """Draw and tabulate how scores differ between runs that differ in one choice alone."""
    by_score = rows.pivot(index=["value", "against", "pairs"], columns="score")
    table = pd.DataFrame(
        {
            f"{title} {column}": by_score[column, score]
            for score, title in SCORES.items()
            for column in ("difference", "low", "high")
        }
    ).reset_index()
    # The values that share a reference stay together, from the best to the worst.
    references = {name: place for place, name in enumerate(rows["against"].unique())}
    table = table.sort_values("RPS difference")
    table = table.sort_values("against", key=lambda names: names.map(references), kind="stable")

    listed = table.head(VALUES_LISTED)
    figure, panels = charts.listed(len(listed), len(SCORES))
    places = charts.places(listed)
    for panel, (score, title) in zip(panels, SCORES.items(), strict=True):
        panel.hlines(places, listed[f"{title} low"], listed[f"{title} high"], charts.BLUE)
        panel.plot(listed[f"{title} difference"], places, "o", c=charts.BLUE, ms=5)
        panel.axvline(0, c="k", lw=0.6)
        panel.set_xlabel(f"difference in {title}\n({BETTER[score]})")
        panel.locator_params("x", nbins=4)
        panel.grid()
    charts.name_rows(panels[0], listed["value"] + " − " + listed["against"])

    method = [
        "Each row is a value less the one that it is set against, as the mean over pairs of runs "
        f"that differ in {factor} alone ({caption}). Low and high are the ends of its 95% t "
        "interval. If it holds 0, the difference is within noise. The reference is the value of "
        "the best run that has a pair, which flatters it a little."
    ]
    if factor == "learner":
        method.append("A single learner counts as an equal vote of one, to pair it with a pool.")
    if len(table) > len(listed):
        method.append(f"These are the first {len(listed)} of {len(table):,} values.")
    text = f"{which_helped(factor, rows)}\n{' '.join(method)}"
    return Section(f"The effect of {factor}", text, figure, listed, decimals=4, data=table)
