"""What a researcher sees in the terminal."""

import shlex
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

import pandas as pd
from mlflow.entities import Run
from rich import box
from rich.panel import Panel
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Column, Table

from experiments.command import console
from experiments.compute.schedule import Schedule
from experiments.config.grid import Grid
from experiments.selection.ranking import Board
from experiments.selection.standings import (
    NAME,
    TOP,
    caption,
    footnotes,
    left_out,
    plan_notes,
    rows,
)
from experiments.tracking import links
from experiments.tracking.record import Record
from experiments.tracking.store import Store
from rockburst.tables.writers import defused

NAMES_SHOWN = 3
WIDE = 145
"""A narrower terminal gets each interval under its score."""
NARROW = 110
"""A narrower one still gets fewer columns."""


def opening(grid: Grid) -> None:
    """Print the sweep's notices, and describe its cases."""
    _notices(grid.notices)
    for dataset in {point.dataset.cases: point.dataset for point in grid.points}.values():
        console.print(dataset.describe())


@contextmanager
def progress(points: int, finished: int, schedule: Schedule) -> Iterator[Callable[[], None]]:
    """Show a bar, and give the function that advances it by a bundle or a logged run."""
    console.print(f"{points:,} run(s), {finished:,} already finished; {schedule.fits:,} new fits.")
    columns = (*Progress.get_default_columns()[1:3], TimeElapsedColumn())
    hidden = points == finished or not console.is_terminal
    with Progress(*columns, console=console, disable=hidden, refresh_per_second=4) as bar:
        line = bar.add_task("", total=len(schedule.bundles) + points - finished)
        yield lambda: bar.advance(line)


def closing(
    store: Store, parent: Run, sweep: Record, boards: list[Board], test_lines: list[str]
) -> None:
    """Print the leaderboards, what was left out, what was promoted, and what to do next."""
    for board in boards:
        leaderboard(board, TOP, store)
    for lines in (test_lines, left_out(sweep, NAMES_SHOWN), sweep.promotion):
        if lines:
            console.print("", *lines, sep="\n", soft_wrap=True)
    _notices(sweep.notices)
    if boards:
        steps = _next_steps(store, parent, sweep, boards[0])
        console.print("\nNext:", *steps, sep="\n  ", soft_wrap=True)


def leaderboard(board: Board, top: int | None, store: Store) -> None:
    """Print the first rows of a leaderboard, with its notes."""
    console.print(f"\n{caption(board)}", style="bold")
    cells = rows(board, top)
    if console.width < WIDE:
        cells = cells.replace(r" \[", "\n[", regex=True)
    if console.width < NARROW:
        cells = cells.drop(columns=["behind the leader", "QWK", "range holds", "range width"])
    header = [title.replace(" ", "\n", 1) for title in cells]
    print_table(header, cells.to_numpy().tolist(), unbroken=set(header) - {NAME})
    console.print(*footnotes(board), *plan_notes(store, board), sep="\n")


def print_table(header: list[str], rows: list[list[str]], unbroken: Collection[str] = ()) -> None:
    """Print rows of text under a header. Long cells wrap, except in the `unbroken` columns."""
    columns = (Column(title, overflow="fold", no_wrap=title in unbroken) for title in header)
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*row)
    console.print(table)


def export(table: pd.DataFrame, form: str) -> None:
    """Print a table as `csv` or `json`."""
    if form == "csv":
        table.apply(defused).to_csv(sys.stdout, index=False, lineterminator="\n")
    else:
        print(table.to_json(orient="records", indent=1, double_precision=15))


def _next_steps(store: Store, parent: Run, sweep: Record, board: Board) -> list[str]:
    """List the links and commands to suggest to the user once a sweep has ended."""
    uri, experiment = store.client.tracking_uri, parent.info.experiment_id
    pages = {
        "this sweep": links.run_page(experiment, parent.info.run_id),
        "table of runs": links.table_page(experiment, board.entries[0].run.data.tags["comparison"]),
    }
    steps = [
        links.ui_command(uri) or "In MLflow:",
        *(f"  {name}: {links.address(uri, page)}" for name, page in pages.items()),
        "python -m experiments.leaderboard",
        "python -m experiments.report",
    ]
    for name in (each["name"] for each in sweep.decisions if each["champion"]):
        model = shlex.quote(f"models:/{name}@champion")
        option = "" if name == "rockburst" else f" --model {model}"
        steps += [
            f"rockburst predict FILE{option}",
            f"mlflow models serve -m {model} --env-manager local",
        ]
    return steps


def _notices(notices: list[str]) -> None:
    """Print these messages in a yellow box, if there are any."""
    if notices:
        console.print(Panel("\n".join(notices), style="bold yellow", expand=False))
