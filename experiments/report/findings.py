"""What a sweep found on one dataset: its leaderboards, and the runs that the report describes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import pandas as pd

from experiments.report.effects import effects
from experiments.report.meanings import explain_limits
from experiments.report.runs import ReportedRun, StoredRun
from experiments.selection.decision import Decision
from experiments.selection.find_run import sweep_runs
from experiments.selection.ranking import Board, Entry, boards
from experiments.tracking.record import Record
from experiments.tracking.store import Store

PASSED_OVER_LISTED = 3
COMPARED = 12
"""The most models that are compared in one test or figure."""


@dataclass(frozen=True, eq=False)
class Findings:
    """The results of one sweep on one dataset."""

    store: Store
    record: Record
    dataset: str
    boards: list[Board]
    """One leaderboard for each way in which the cases were split, the most honest first."""
    chosen: Entry | None = None
    """The run that the user asked to see, which may be on another dataset."""

    @classmethod
    def of(cls, store: Store, record: Record, chosen: Entry | None = None) -> list[Self]:
        """Gather the sweep's runs, and the models made elsewhere on its folds, by dataset."""
        datasets: dict[tuple[str, str], list[Board]] = {}
        for board in boards(store, sweep_runs(store, record)):
            tags = board.entries[0].run.data.tags
            datasets.setdefault((tags["dataset"], tags["data_hash"]), []).append(board)
        return [cls(store, record, name, each, chosen) for (name, _), each in datasets.items()]

    @cached_property
    def reported(self) -> ReportedRun:
        """The run to describe in detail: the user's choice, or the winner, or else the leader."""
        board = self._board_of(self.chosen.run.info.run_id) if self.chosen else None
        if self.chosen and board:
            return self._reported("The run", self.chosen, board, [], {})
        for decision in map(Decision.from_dict, self.record.decisions):
            run_id = decision.challenger.run_id if decision.challenger else ""
            board = self._board_of(run_id)
            if board:
                winner = board.entries[_position(board, run_id)]
                sentences = _why_it_won(decision)
                return self._reported("The winner", winner, board, sentences, decision.corrected)
        board, said = self.boards[0], self.record.promotion
        sentences = ["Promotion said:", *said, *explain_limits(said)] if said else []
        return self._reported(
            "The leader", board.entries[0], board, sentences, board.leader_corrected
        )

    @cached_property
    def runs(self) -> list[StoredRun]:
        """The rows of the most honest leaderboard, the best first."""
        return [StoredRun(self.store, entry) for entry in self.boards[0].entries]

    @cached_property
    def compared(self) -> dict[str, StoredRun]:
        """By name, the best `runs`, with the reported one and those made elsewhere among them."""
        by_priority = sorted(
            self.runs, key=lambda run: (run.name != self.reported.name, not run.made_elsewhere)
        )
        kept = set(by_priority[:COMPARED])
        return {run.name: run for run in self.runs if run in kept}

    @cached_property
    def effects(self) -> dict[str, pd.DataFrame]:
        """The effect of each of the sweep's choices, on the most honest leaderboard."""
        return effects(self.boards[0])

    def _board_of(self, run_id: str) -> Board | None:
        """Find the leaderboard that holds this run, or give None."""
        return next((board for board in self.boards if _position(board, run_id) >= 0), None)

    def _reported(
        self, role: str, entry: Entry, board: Board, sentences: list[str], corrected: dict
    ) -> ReportedRun:
        """Make the run that the report describes, with its rank put before these sentences."""
        rank = _position(board, entry.run.info.run_id) + 1
        standing = " ".join([f"It ranks {rank:,} of {len(board.entries):,} by RPS.", *sentences])
        return ReportedRun(self.store, entry, board, role, standing, corrected)


def _position(board: Board, run_id: str) -> int:
    """Give the position of the entry that holds this run, or -1 if the board has none."""
    for position, entry in enumerate(board.entries):
        if any(run.info.run_id == run_id for run in entry.runs):
            return position
    return -1


def _why_it_won(decision: Decision) -> list[str]:
    """Say why promotion chose its challenger, and whether that became the champion."""
    listed = decision.passed_over[:PASSED_OVER_LISTED]
    sentences = ["It is the sweep's best run that may be promoted."]
    sentences += [f"{run.model} ranks higher, but was passed over: {run.reason}." for run in listed]
    if len(decision.passed_over) > len(listed):
        sentences.append(f"So were {len(decision.passed_over) - len(listed):,} more.")
    sentences += explain_limits([run.reason for run in listed])
    champion, challenger = decision.champion, decision.challenger
    if champion and challenger and champion.run_id == challenger.run_id:
        return [*sentences, f"After the sweep, it was the champion of {decision.name}."]
    return [*sentences, f"It did not become the champion of {decision.name}: {decision.reason}."]
