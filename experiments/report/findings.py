"""What a sweep found on one dataset, in the shapes that the report's sections read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from experiments.config.point import MODEL_AXES
from experiments.report.shown import Shown
from experiments.selection.decision import Decision
from experiments.selection.ranking import Board, Entry, boards, split_of
from experiments.tracking.record import Record
from experiments.tracking.store import Store

PASSED_OVER_SHOWN = 3


@dataclass(frozen=True, eq=False)
class Findings:
    store: Store
    record: Record
    dataset: str
    boards: list[Board]
    """The most honest first."""
    chosen: Entry | None = None
    """The run that the user asked to see, which may be on another dataset."""

    @classmethod
    def of(cls, store: Store, record: Record, chosen: Entry | None = None) -> list[Self]:
        datasets: dict[tuple[str, str], list[Board]] = {}
        for board in boards(store, store.runs(record.runs)):
            tags = board.entries[0].run.data.tags
            datasets.setdefault((tags["dataset"], tags["data_hash"]), []).append(board)
        return [cls(store, record, name, each, chosen) for (name, _), each in datasets.items()]

    @cached_property
    def shown(self) -> Shown:
        """The run to look at closely: the user's choice, or promotion's, or else the leader."""
        if self.chosen and (place := self._place(self.chosen.run.info.run_id)):
            return self._show("The run", *place, [], self.chosen)
        for decision in map(Decision.from_dict, self.record.decisions):
            if decision.challenger and (place := self._place(decision.challenger.run_id)):
                return self._show("The winner", *place, _outcome(decision))
        # A record of format 1 has no decisions, and names its challenger only in words.
        opening = "It is no winner." if self.record.decisions else "It may have been passed over."
        why = [opening, "Promotion said:", *self.record.promotion] if self.record.promotion else []
        return self._show("The leader", self.boards[0], 0, why)

    @cached_property
    def table(self) -> pd.DataFrame:
        """One row for each model on each board, with its mean metrics over seeds."""
        rows = [
            {metric: entry.mean(metric) for metric in entry.run.data.metrics}
            | {axis: entry.run.data.params.get(axis, "none") for axis in MODEL_AXES}
            | {
                "model": entry.name,
                "split": split_of(entry.run),
                "paper_name": entry.run.data.tags.get("paper_name", ""),
                "published": float(entry.run.data.tags.get("paper_accuracy", "nan")),
                "entry": entry,
            }
            for board in self.boards
            for entry in board.entries
        ]
        return pd.DataFrame(rows)

    def _place(self, run_id: str) -> tuple[Board, int] | None:
        """The board that holds this run, and its position there."""
        for board in self.boards:
            for position, entry in enumerate(board.entries):
                if any(run.info.run_id == run_id for run in entry.runs):
                    return board, position
        return None

    def _show(
        self, role: str, board: Board, at: int, why: list[str], entry: Entry | None = None
    ) -> Shown:
        rank = f"It ranks {at + 1:,} of {len(board.entries):,} by RPS."
        return Shown(self.store, entry or board.entries[at], board, role, " ".join([rank, *why]))


def _outcome(decision: Decision) -> list[str]:
    """Why promotion chose this run, and what became of it."""
    passed = decision.passed_over
    lines = ["It is the sweep's best run that may be promoted."]
    lines += [f"{e.model} ranks higher, but was passed over: {e.reason}." for e in passed]
    if (more := len(passed) - PASSED_OVER_SHOWN) > 0:
        lines[-more:] = [f"So were {more:,} more."]
    champion, challenger = decision.champion, decision.challenger
    if champion and challenger and champion.run_id == challenger.run_id:
        return [*lines, f"After the sweep, it was the champion of {decision.name}."]
    return [*lines, f"It did not become the champion of {decision.name}: {decision.reason}."]
