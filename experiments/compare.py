"""`python -m experiments.compare`: paired differences between runs or sweeps."""

import argparse
import sys
from dataclasses import asdict, dataclass
from itertools import combinations

import pandas as pd
from rich import box
from rich.table import Column, Table

from experiments import display
from experiments.command import command, console
from experiments.report.naming import find_entry, run_with_id
from experiments.report.paired import SCORES, difference, effective_sites, holm
from experiments.selection import standings
from experiments.selection.ranking import Board, Entry, boards, split_of
from experiments.tracking.lookup import run_file
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError


@dataclass(frozen=True)
class Side:
    """One of the things that are compared."""

    name: str
    entry: Entry
    among: int = 1
    """How many entries it was chosen from, as the leader of a sweep."""


@command
def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m experiments.compare",
        description="Paired differences between runs or sweeps on the same cases.",
        epilog="`python -m experiments.leaderboard --sweeps` lists the ids of past sweeps.",
    )
    parser.add_argument(
        "runs", nargs="+", metavar="RUN", help="a name on the leaderboard, or a run's or sweep's id"
    )
    parser.add_argument(
        "--against-first", action="store_true", help="compare the first with each, not all pairs"
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    options = parser.parse_args()
    if len(set(options.runs)) < max(len(options.runs), 2):
        parser.error("give two or more runs or sweeps, each once")

    store = Store.open()
    sides = [_side(store, text) for text in options.runs]
    _check_cases(sides)
    board = Board.of(store, [side.entry for side in sides])
    table = differences(sides, board, options.against_first)
    if options.format == "table":
        _print(table)
    else:
        display.export(table, options.format)
    for note in _notes(sides, board):
        print(note, file=sys.stdout if options.format == "table" else sys.stderr)


def differences(sides: list[Side], board: Board, against_first: bool = False) -> pd.DataFrame:
    """A row for each pair and score: the first less the second. `board` has the sides' entries."""
    pairs = [(a, b) for a, b in combinations(range(len(sides)), 2) if not (against_first and a)]
    sites, tables = effective_sites(board), []
    for score, draws in board.inside.items():
        rows = []
        for a, b in pairs:
            first, second = sides[a].entry.mean(score), sides[b].entry.mean(score)
            rows.append(
                {"first": sides[a].name, "second": sides[b].name, "score": score}
                | {"first_score": first, "second_score": second}
                | asdict(difference(first - second, draws[a] - draws[b], sites))
            )
        # To compare two sweeps' leaders is to pick one of all the pairs of their runs.
        picked_from = [sides[a].among * sides[b].among for a, b in pairs]
        table = pd.DataFrame(rows)
        tables.append(table.assign(p_corrected=holm(table["p"] * picked_from)))
    return pd.concat(tables, ignore_index=True)


def _side(store: Store, text: str) -> Side:
    run = run_with_id(store, text)
    if run and "sweep" in run.data.tags:
        return _sweep(store, text)
    entry = find_entry(store, text)
    if not all(run_file(store, each, "sites.json") for each in entry.runs):
        raise UserError(f"The files of {text} are gone. Repeat its sweep.")
    return Side(f"{entry.name} ({text[:8]})" if run else text, entry)


def _sweep(store: Store, parent_id: str) -> Side:
    """A sweep stands for its leader."""
    _, record = find_sweep(store, parent_id)
    if not (found := boards(store, store.runs(record.runs))):
        raise UserError(f"Sweep {parent_id} has no finished run.")
    entries = found[0].entries
    if sum(split_of(each.entries[0].run) == split_of(entries[0].run) for each in found) > 1:
        raise UserError(f"Sweep {parent_id} has several leaderboards. Give the ids of its runs.")
    return Side(f"{entries[0].name} (sweep {parent_id[:8]})", entries[0], len(entries))


def _check_cases(sides: list[Side]) -> None:
    tags = [side.entry.run.data.tags for side in sides]
    if len({each["data_hash"] for each in tags}) > 1:
        lines = [
            f"\n  {side.name}: {each['dataset']} ({each['data_hash'][:8]})"
            for side, each in zip(sides, tags, strict=True)
        ]
        raise UserError(
            f"These were tested on different cases, so their scores cannot be paired:"
            f"{''.join(lines)}\nRun their recipes on the same cases, or use `rockburst score`."
        )


def _notes(sides: list[Side], board: Board) -> list[str]:
    runs = {side.name: side.entry.run for side in sides}
    notes = [
        f"{side.name} is the best of {side.among:,}, which flatters it. Corrected p allows for it."
        for side in sides
        if side.among > 1
    ]
    if len({split_of(run) for run in runs.values()}) > 1:
        notes.append("They were not tested alike, so a difference includes that of their tests.")
        notes += [f"  {name}: {standings.CAPTIONS[split_of(run)]}." for name, run in runs.items()]
    else:
        notes.append(f"The cases: {standings.caption(board)}.")
        if len({run.data.tags["comparison"] for run in runs.values()}) > 1:
            notes.append("Their folds differ, so a difference includes the luck of the folds.")
    return notes


def _print(table: pd.DataFrame) -> None:
    for score, rows in table.groupby("score", sort=False):
        names = (Column(name, overflow="fold") for name in ("first", "second"))
        titles = ("scores", "difference", "95% interval", "p", "corrected p")
        numbers = (Column(title, overflow="fold") for title in titles)
        shown = Table(*names, *numbers, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in rows.to_dict("records"):
            shown.add_row(
                row["first"],
                row["second"],
                f"{row['first_score']:.3f} {row['second_score']:.3f}",
                f"{row['difference']:+.4f}",
                f"[{row['low']:+.4f}, {row['high']:+.4f}]",
                *(f"{row[name]:.2g}" for name in ("p", "p_corrected")),
            )
        better = "lower" if score == "rps" else "higher"
        console.print(f"{SCORES[str(score)]} ({better} is better)", shown, sep="\n")
    print(
        "A difference is the first less the second. Intervals and p-values come from resampling "
        f"sites. Corrected p allows for the {len(table) // len(SCORES)} pair(s), by Holm's method."
    )


if __name__ == "__main__":
    main()
