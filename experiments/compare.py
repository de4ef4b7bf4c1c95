"""`python -m experiments.compare`: paired differences between runs or sweeps."""

import argparse
import sys
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd

from experiments import display
from experiments.command import command, console
from experiments.report import charts
from experiments.report.export import export, make_folder, section_files
from experiments.report.multiple_tests import BETTER, SCORES, holm
from experiments.report.runs import StoredRun
from experiments.report.section import Section
from experiments.report.sections import comparison, searches
from experiments.selection import standings
from experiments.selection.find_run import find_entry, run_with_id
from experiments.selection.ranking import Board, Entry, boards, split_of
from experiments.tracking.lookup import run_file
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError
from rockburst.task.text import printable


@dataclass(frozen=True)
class Compared:
    """One of the models that are compared, with the name by which the user will know it."""

    name: str
    entry: Entry
    chosen_from: int = 1
    """How many entries it was chosen from, as the leader of a sweep."""


@command
def main() -> None:
    """Compare the runs that the command line names."""
    options = _parse_arguments()
    store = Store.open()
    models = [_find(store, text) for text in options.runs]
    _check_same_cases(models)
    if options.export:
        make_folder(options.export)
    board = Board.of(store, [model.entry for model in models])
    table, notes = differences(models, board, options.against_first), _notes(models, board)
    runs = {model.name: StoredRun(store, model.entry) for model in models}

    with charts.style():
        sections = [*comparison.sections(runs), *searches.convergence(runs.values())]
        if options.format == "table":
            _print_differences(table)
            print(*notes, sep="\n")
            for section in sections:
                _print_section(section)
        else:
            display.export(table, options.format)
            print(*notes, sep="\n", file=sys.stderr)
        if options.export:
            sections.append(Section("Differences", " ".join(notes), table=table, decimals=4))
            print(*export(section_files(sections), options.export), sep="\n", file=sys.stderr)


def _parse_arguments() -> argparse.Namespace:
    """Parse the command line, which must name two or more different runs or sweeps."""
    parser = argparse.ArgumentParser(
        prog="python -m experiments.compare",
        description="Paired differences between runs or sweeps on the same cases, and the "
        "Friedman test of three or more.",
        epilog="`python -m experiments.leaderboard --sweeps` lists the ids of past sweeps.",
    )
    parser.add_argument(
        "runs", nargs="+", metavar="RUN", help="a name on the leaderboard, or a run's or sweep's id"
    )
    parser.add_argument(
        "--against-first", action="store_true", help="compare the first with each, not all pairs"
    )
    parser.add_argument("--format", choices=["table", "csv", "json"], default="table")
    parser.add_argument(
        "--export", type=Path, metavar="DIR", help="also write each figure and table as files"
    )
    options = parser.parse_args()
    if len(set(options.runs)) < max(len(options.runs), 2):
        parser.error("give two or more runs or sweeps, each once")
    return options


def differences(models: list[Compared], board: Board, against_first: bool = False) -> pd.DataFrame:
    """Tabulate each pair's difference in each score, as the first less the second.

    Args:
        models: The models to compare.
        board: Their bootstrap draws, with the entries in the same order.
        against_first: Whether to keep only the pairs that have the first model.
    """
    pairs = list(combinations(range(len(models)), 2))
    if against_first:
        pairs = [pair for pair in pairs if pair[0] == 0]
    first, second = np.array(pairs).T
    names = np.array([model.name for model in models])
    # To compare two sweeps' leaders is to pick one of all the pairs of their runs.
    possible_pairs = [models[one].chosen_from * models[other].chosen_from for one, other in pairs]
    tables = []
    for score in board.in_bag:
        means = np.array([model.entry.mean(score) for model in models])
        table = pd.DataFrame(
            {"first": names[first], "second": names[second], "score": score}
            | {"first_score": means[first], "second_score": means[second]}
        )
        table = table.join(board.differences(score, [([one], [other]) for one, other in pairs]))
        tables.append(table.assign(p_corrected=holm(table["p"] * possible_pairs)))
    return pd.concat(tables, ignore_index=True)


def _find(store: Store, text: str) -> Compared:
    """Find the model that a name, a run's id or a sweep's id stands for."""
    run = run_with_id(store, text)
    if run and "sweep" in run.data.tags:
        return _leader_of_sweep(store, text)
    entry = find_entry(store, text)
    if not all(run_file(store, each, "sites.json") for each in entry.runs):
        raise UserError(f"The files of {text} are gone. Repeat its sweep.")
    if run:
        return Compared(f"{entry.name} ({text[:8]})", entry)
    return Compared(entry.name if entry.made_elsewhere else text, entry)


def _leader_of_sweep(store: Store, parent_id: str) -> Compared:
    """Find the best-ranked model of a sweep, or refuse if it has none or several."""
    _, record = find_sweep(store, parent_id)
    found = boards(store, store.runs(record.runs))
    if not found:
        raise UserError(f"Sweep {parent_id} has no finished run.")
    entries = found[0].entries
    if sum(split_of(each.entries[0].run) == split_of(entries[0].run) for each in found) > 1:
        raise UserError(f"Sweep {parent_id} has several leaderboards. Give the ids of its runs.")
    return Compared(f"{entries[0].name} (sweep {parent_id[:8]})", entries[0], len(entries))


def _check_same_cases(models: list[Compared]) -> None:
    """Raise a `UserError` unless all these models were tested on the same cases."""
    tags = [model.entry.run.data.tags for model in models]
    if len({each["data_hash"] for each in tags}) > 1:
        lines = [
            f"\n  {model.name}: {each['dataset']} ({each['data_hash'][:8]})"
            for model, each in zip(models, tags, strict=True)
        ]
        raise UserError(
            f"These were tested on different cases, so their scores cannot be paired:"
            f"{''.join(lines)}\nRun their recipes on the same cases, or use `rockburst score`."
        )


def _notes(models: list[Compared], board: Board) -> list[str]:
    """Say how the models were tested, and what besides the models a difference includes."""
    runs = {model.name: model.entry.run for model in models}
    notes = [
        f"{each.name} is the best of {each.chosen_from:,}, which flatters it. Corrected p allows "
        "for it."
        for each in models
        if each.chosen_from > 1
    ]
    if len({split_of(run) for run in runs.values()}) > 1:
        notes.append("They were not tested alike, so a difference includes that of their tests.")
        notes += [f"  {name}: {standings.CAPTIONS[split_of(run)]}." for name, run in runs.items()]
    else:
        notes.append(f"The cases: {standings.caption(board)}.")
        if len({run.data.tags["comparison"] for run in runs.values()}) > 1:
            notes.append("Their folds differ, so a difference includes the luck of the folds.")
    return notes


def _print_differences(table: pd.DataFrame) -> None:
    """Print a table for each score, with each pair's difference, interval and p-values."""
    titles = ["first", "second", "scores", "difference", "95% interval", "p", "corrected p"]
    for score, rows in table.groupby("score", sort=False):
        cells = [
            [
                printable(row["first"]),
                printable(row["second"]),
                f"{row['first_score']:.3f} {row['second_score']:.3f}",
                f"{row['difference']:+.4f}",
                f"[{row['low']:+.4f}, {row['high']:+.4f}]",
                *(f"{row[name]:.2g}" for name in ("p", "p_corrected")),
            ]
            for row in rows.to_dict("records")
        ]
        console.print(f"{SCORES[str(score)]} ({BETTER[str(score)]})")
        display.print_table(titles, cells)
    print(
        "A difference is the first less the second. Its t interval and p-value come from "
        f"resampling sites. Corrected p allows for the {len(table) // len(SCORES)} pair(s), by "
        "Holm's method."
    )


def _print_section(section: Section) -> None:
    """Print a section's text and table. Its figure is left to `--export`."""
    figure = " (--export DIR draws the figure)" if section.figure else ""
    console.print(f"\n{section.title}{figure}", style="bold")
    console.print(*map(printable, section.text.splitlines()), sep="\n", soft_wrap=True)
    header, *rows = [list(map(printable, row)) for row in section.cells()]
    display.print_table(header, rows)


if __name__ == "__main__":
    main()
