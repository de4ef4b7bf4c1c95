"""`python -m experiments.compare`: paired differences between runs or sweeps."""

import argparse
import sys
from dataclasses import asdict, dataclass
from itertools import combinations

import pandas as pd
from rich import box
from rich.table import Column, Table

from experiments import standings
from experiments.command import command, console
from experiments.report.naming import find_entry, run_with_id
from experiments.report.paired import SCORES, difference, effective_sites, holm
from experiments.selection.lookup import run_file
from experiments.selection.ranking import Bootstrap, Entry, boards, split_of
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError


@dataclass(frozen=True)
class Side:
    """One of the things that are compared."""

    name: str
    entry: Entry
    scores: dict[str, float]
    remark: str = ""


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
    board = Bootstrap.of(store, [side.entry for side in sides])
    table = differences(sides, board, options.against_first)
    if options.format == "table":
        _print(sides, table)
    elif options.format == "csv":
        table.to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        print(table.to_json(orient="records", indent=1, double_precision=15))
    for note in _notes(sides, board):
        print(note, file=sys.stdout if options.format == "table" else sys.stderr)


def differences(sides: list[Side], board: Bootstrap, against_first: bool = False) -> pd.DataFrame:
    """A row for each pair and score: the first less the second. `board` has the sides' entries."""
    pairs = [(a, b) for a, b in combinations(range(len(sides)), 2) if not (against_first and a)]
    sites, rows = effective_sites(board), []
    for score, draws in board.inside.items():
        for a, b in pairs:
            gap = sides[a].scores[score] - sides[b].scores[score]
            names = {"first": sides[a].name, "second": sides[b].name, "score": score}
            rows.append(names | asdict(difference(gap, draws[a] - draws[b], sites)))
    table = pd.DataFrame(rows)
    return table.assign(p_corrected=table.groupby("score")["p"].transform(holm))


def _side(store: Store, text: str) -> Side:
    run = run_with_id(store, text)
    if run and "sweep" in run.data.tags:
        return _sweep(store, text)
    entry = find_entry(store, text)
    if not all(run_file(store, each, "sites.json") for each in entry.runs):
        raise UserError(f"The files of {text} are gone. Repeat its sweep.")
    name = f"{entry.name} ({text[:8]})" if run else text
    return Side(name, entry, {score: entry.mean(score) for score in SCORES})


def _sweep(store: Store, parent_id: str) -> Side:
    """A sweep stands for its leader, less the luck of being the best of many."""
    _, record = find_sweep(store, parent_id)
    if not (found := boards(store, store.runs(record.runs))):
        raise UserError(f"Sweep {parent_id} has no finished run.")
    board, name = found[0], f"sweep {parent_id[:8]}"
    if sum(split_of(each.entries[0].run) == split_of(board.entries[0].run) for each in found) > 1:
        raise UserError(f"Sweep {parent_id} has several leaderboards. Give the ids of its runs.")
    remark = f"The score of {name} is that of its leader, {board.entries[0].name}"
    if len(board.entries) > 1:
        remark += f", corrected for choosing the best of {len(board.entries):,}"
    return Side(name, board.entries[0], board.corrected(board.entries), f"{remark}.")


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


def _notes(sides: list[Side], board: Bootstrap) -> list[str]:
    runs = {side.name: side.entry.run for side in sides}
    notes = [side.remark for side in sides if side.remark]
    if len({split_of(run) for run in runs.values()}) > 1:
        notes.append("They were not tested alike, so a difference includes that of their tests.")
        notes += [f"  {name}: {standings.CAPTIONS[split_of(run)]}." for name, run in runs.items()]
    else:
        notes.append(f"The cases: {standings.caption(board)}.")
        if len({run.data.tags["comparison"] for run in runs.values()}) > 1:
            notes.append("Their folds differ, so a difference includes the luck of the folds.")
    return notes


def _print(sides: list[Side], table: pd.DataFrame) -> None:
    scores = {side.name: side.scores for side in sides}
    for score, rows in table.groupby("score", sort=False):
        names = (Column(name, overflow="fold") for name in ("first", "second"))
        numbers = ("scores", "difference", "95% interval", "p", "corrected p")
        shown = Table(*names, *numbers, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
        for row in rows.to_dict("records"):
            shown.add_row(
                row["first"],
                row["second"],
                " ".join(f"{scores[row[side]][str(score)]:.3f}" for side in ("first", "second")),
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
