"""`python -m experiments.leaderboard`: rank comparable runs."""

import argparse
import sys

import pandas as pd

from experiments import display
from experiments.command import command
from experiments.selection.ranking import Bootstrap, comparable
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError


@command
def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.leaderboard",
        description="Rank every run that shares cases and folds with the latest sweep.",
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    parser.add_argument("--top", type=int, help="rows per board (default: 20, or all in a file)")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--sweep", metavar="RUN_ID", help="only the runs of this parent run")
    scope.add_argument("--all", action="store_true", help="a board for every dataset and protocol")
    options = parser.parse_args()
    if options.top is not None and options.top < 1:
        parser.error("--top must be 1 or more")

    store = Store.open()
    if options.all:
        runs = list(store.search("tags.comparison LIKE '%'"))
    else:
        _, record = find_sweep(store, options.sweep)
        if options.sweep:
            runs = store.runs(record.runs)
        else:
            runs = store.tagged("comparison", record.comparisons)
    boards = [Bootstrap.of(store, entries) for entries in comparable(runs)]
    if not boards:
        raise UserError("There are no finished runs to rank.")
    if options.format == "table":
        for board in boards:
            display.leaderboard(board, options.top or 20)
        return
    table = pd.concat([_with_correction(board).iloc[: options.top] for board in boards])
    if options.format == "csv":
        table.to_csv(sys.stdout, index=False)
    else:
        print(table.to_json(orient="records", indent=1))


def _with_correction(board: Bootstrap) -> pd.DataFrame:
    table = board.table()
    for score, value in board.corrected(board.entries).items():
        table.loc[0, f"corrected_{score}"] = value
    return table


if __name__ == "__main__":
    main()
