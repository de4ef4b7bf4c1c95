"""The sections about a whole sweep: its leaderboards, and what each of its choices did."""

from collections.abc import Iterator

import pandas as pd

from experiments.report import charts
from experiments.report.effects import effects
from experiments.report.findings import Findings
from experiments.report.paired import SCORES
from experiments.report.section import Section
from experiments.selection import standings
from experiments.selection.ranking import Board

TOP = 100
VALUES = 40
"""An axis with more values draws only this many. Its table has them all."""
BETTER = {"rps": "lower is better", "accuracy": "higher is better"}


def sections(findings: Findings) -> Iterator[Section]:
    yield from map(_leaderboard, findings.boards)
    board = findings.boards[0]
    for factor, rows in effects(board).items():
        yield _effect(factor, rows, standings.caption(board))


def _leaderboard(board: Board) -> Section:
    notes = standings.footnotes(board)
    if len(board.entries) > TOP:
        notes.append(f"These are the first {TOP} of {len(board.entries):,}.")
    title = f"Leaderboard: {standings.caption(board)}"
    return Section(title, " ".join(notes), table=standings.rows(board, TOP), data=board.table())


def _effect(factor: str, rows: pd.DataFrame, caption: str) -> Section:
    wide = rows.pivot(index=["value", "against", "pairs"], columns="score")
    # The values that share a reference stay together, from the best to the worst.
    references = {name: place for place, name in enumerate(rows["against"].unique())}
    order = wide["difference"].assign(group=wide.index.get_level_values("against").map(references))
    wide = wide.loc[order.sort_values(["group", "rps"]).index]
    drawn = wide.head(VALUES)
    figure, panels = charts.listed(len(drawn), len(SCORES))
    places, columns = charts.places(drawn), {}
    for panel, (score, title) in zip(panels, SCORES.items(), strict=True):
        panel.hlines(places, drawn["low", score], drawn["high", score], charts.BLUE)
        panel.plot(drawn["difference", score], places, "o", c=charts.BLUE, ms=5)
        panel.axvline(0, c="k", lw=0.6)
        panel.set_xlabel(f"difference in {title} ({BETTER[score]})")
        panel.locator_params("x", nbins=5)
        panel.grid()
        columns[f"{title} difference"] = wide["difference", score]
        columns |= {f"{title} {end}": wide[end, score] for end in ("low", "high")}
    charts.name_rows(panels[0], [f"{value} − {against}" for value, against, _ in drawn.index])
    text = [
        f"Each value less the one that it is set against, over pairs of runs that differ in "
        f"{factor} alone, with 95% intervals ({caption}).",
        "A single learner is paired with every fusion of a pool." * (factor == "learner"),
        "The reference is the value of the best run with a match, which flatters it a little.",
        f"The figure has the first {VALUES}." * (len(wide) > VALUES),
    ]
    table = pd.DataFrame(columns).reset_index()
    return Section(f"The effect of {factor}", " ".join(filter(None, text)), figure, table, 4)
