"""`python -m experiments.leaderboard`: rank comparable runs, or list the past sweeps."""

import argparse
from datetime import datetime

import pandas as pd
from mlflow.entities import Run

from experiments import display
from experiments.command import command, console
from experiments.selection.ranking import Board, boards
from experiments.tracking.lookup import parsed, run_file
from experiments.tracking.record import FILE, completed_sweeps, ended, find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError

TOP = 20


@command
def main() -> None:
    """Print the ranking of comparable runs, or the list of past sweeps."""
    parser = argparse.ArgumentParser(
        prog="python -m experiments.leaderboard",
        description="Rank every run that shares cases and folds with the latest sweep.",
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    parser.add_argument("--top", type=int, help="rows per table (default: 20, or all in a file)")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--sweep", metavar="RUN_ID", help="only the runs of this parent run")
    scope.add_argument("--all", action="store_true", help="a board for every dataset and protocol")
    scope.add_argument("--sweeps", action="store_true", help="list past sweeps, the latest first")
    options = parser.parse_args()
    if options.top is not None and options.top < 1:
        parser.error("--top must be 1 or more")

    store, on_screen = Store.open(), options.format == "table"
    top = options.top or (TOP if on_screen else None)
    if options.sweeps:
        listed = sweeps(store, top)
        return _print_sweeps(listed) if on_screen else display.export(listed, options.format)
    if options.all:
        runs = list(store.search("tags.comparison LIKE '%'"))
    else:
        _, record = find_sweep(store, options.sweep)
        if options.sweep:
            runs = store.runs(record.runs)
        else:
            runs = store.tagged("comparison", record.comparisons)
    ranked = boards(store, runs)
    if not ranked:
        raise UserError("There are no finished runs to rank.")
    if not on_screen:
        return display.export(_joined(ranked, top), options.format)
    for board in ranked:
        display.leaderboard(board, top, store)


def table(store: Store, runs: list[Run]) -> pd.DataFrame:
    """Join the leaderboards of these runs in one table, as `--format csv` prints them."""
    ranked = boards(store, runs)
    return _joined(ranked) if ranked else pd.DataFrame()


def sweeps(store: Store, top: int | None = None) -> pd.DataFrame:
    """Tabulate the completed sweeps, the latest first."""
    parents = completed_sweeps(store)
    if not parents:
        raise UserError("This store has no completed sweep yet.")
    return pd.DataFrame(_sweep_row(store, parent) for parent in parents[:top])


def _sweep_row(store: Store, parent: Run) -> dict:
    """Summarise a past sweep as one row: its id, end, counts, arguments and promotion."""
    record = parsed(run_file(store, parent, FILE)) or {}
    return {
        "sweep": parent.info.run_id,
        "ended": datetime.fromtimestamp(ended(parent) / 1000).strftime("%Y-%m-%d %H:%M"),
        "runs": len(record.get("runs", [])),
        "failed": len(record.get("failed", [])),
        "arguments": " ".join(record.get("arguments", [parent.info.run_name])),
        "promotion": record["promotion"][-1] if record.get("promotion") else "",
    }


def _print_sweeps(listed: pd.DataFrame) -> None:
    """Print the table of past sweeps, and say how to use their ids."""
    listed = listed.drop(columns="promotion")
    display.print_table(list(listed), listed.astype(str).to_numpy().tolist(), unbroken=["sweep"])
    console.print("Give a sweep's id to --sweep, here or in experiments.report.")


def _joined(ranked: list[Board], top: int | None = None) -> pd.DataFrame:
    """Join the top rows of leaderboards, with each leader's scores corrected for luck."""
    tables = []
    for board in ranked:
        rows = board.table.iloc[:top].copy()
        for score, value in board.corrected(board.entries).items():
            rows.loc[0, f"corrected_{score}"] = value
        tables.append(rows)
    return pd.concat(tables, ignore_index=True)


if __name__ == "__main__":
    main()
