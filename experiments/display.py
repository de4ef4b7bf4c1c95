"""What a researcher sees in the terminal."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pandas as pd
from rich import box
from rich.panel import Panel
from rich.progress import Progress, TimeElapsedColumn
from rich.table import Column, Table

from experiments.command import console
from experiments.config.grid import Grid
from experiments.execution.schedule import Schedule
from experiments.selection.aliases import Registered
from experiments.selection.ranking import Bootstrap, rung
from experiments.tracking.record import Record
from experiments.tracking.store import Store

TOP = 10
NAME = "learner/sampler/fusion/features"
WIDE = 130
"""A narrower terminal gets fewer columns, and each interval under its score."""
CAPTIONS = {
    "site": "tested at new sites",
    "rock": "tested on new rocks, which overstates the score at a new site",
    "clean": "LEAKY: split at random, so a rock can be on both sides. For comparison only",
    "paper": "LEAKY: oversampled, then split at random. For comparison only",
}


def opening(grid: Grid) -> None:
    _notices(grid.notices)
    for dataset in {id(point.dataset): point.dataset for point in grid.points}.values():
        console.print(dataset.describe())


@contextmanager
def progress(points: int, finished: int, schedule: Schedule) -> Iterator[Callable[[], None]]:
    console.print(f"{points:,} run(s), {finished:,} already finished; {schedule.fits:,} new fits.")
    columns = (*Progress.get_default_columns()[1:3], TimeElapsedColumn())
    hidden = points == finished or not console.is_terminal
    with Progress(*columns, console=console, disable=hidden, refresh_per_second=4) as bar:
        task = bar.add_task("", total=len(schedule.tasks) + points - finished)
        yield lambda: bar.advance(task)


def closing(store: Store, grid: Grid, record: Record, boards: list[Bootstrap]) -> None:
    for board in boards:
        leaderboard(board, TOP)
    for title, reasons in (("Skipped", record.skipped), ("Failed", record.failed)):
        names = defaultdict(list)
        for name, reason in reasons.items():
            names[reason].append(name)
        for reason, affected in names.items():
            more = f" and {len(affected) - TOP} more" if len(affected) > TOP else ""
            console.print(f"{title} {', '.join(affected[:TOP])}{more}: {reason}", soft_wrap=True)
    console.print()
    for line in record.promotion:
        console.print(line, soft_wrap=True)
    _notices(record.notices)
    commands = ["mlflow ui", "python -m experiments.leaderboard", "python -m experiments.report"]
    name = grid.settings["registry"]["name"] or grid.points[0].dataset.model_name
    if "champion" in Registered(store, name).aliases():
        uri = f"models:/{name}@champion"
        commands += [
            "rockburst predict FILE" + f" --model {uri}" * (name != "rockburst"),
            f"mlflow models serve -m {uri} --env-manager local",
        ]
    console.print("\nNext:", *commands, sep="\n  ", soft_wrap=True)


def leaderboard(board: Bootstrap, top: int | None) -> None:
    console.print(f"\n{caption(board)}", style="bold")
    cells = rows(board, top)
    if console.width < WIDE:
        cells = cells.drop(columns=["QWK", "range coverage"]).replace(r" \[", "\n[", regex=True)
    table = Table(
        *(Column(h.replace(" ", "\n", 1), overflow="fold", no_wrap=h != NAME) for h in cells),
        box=box.SIMPLE_HEAD,
        pad_edge=False,
        collapse_padding=True,
    )
    for row in cells.itertuples(index=False):
        table.add_row(*row)
    console.print(table, *footnotes(board), sep="\n")


def caption(board: Bootstrap) -> str:
    run = board.entries[0].run
    return f"{run.data.tags['dataset']}, {CAPTIONS[rung(run)]}"


def rows(board: Bootstrap, top: int | None) -> pd.DataFrame:
    """The leaderboard as text."""
    return pd.DataFrame(
        {
            "#": str(row["rank"]),
            NAME: row["model"]
            + f" ({row['paper_name']})" * bool(row["paper_name"])
            + f" ×{row['seeds']} seeds" * (row["seeds"] > 1),
            "RPS": _interval(row, "rps", ".3f"),
            "behind the leader": _interval(row, "rps_gap", "+.3f") if row["rank"] > 1 else "",
            "accuracy": _interval(row, "accuracy", ".2f"),
            "QWK": f"{row['qwk']:.2f}",
            "strong caught": f"{row['plan_strong_recall']:.0%}".replace("nan%", ""),
            "range coverage": f"{row['range_coverage']:.0%}",
        }
        for row in board.table().iloc[:top].to_dict("records")
    )


def footnotes(board: Bootstrap) -> list[str]:
    notes = [
        "Lower RPS is better. Brackets are 95% intervals, from a bootstrap over sites.",
        "Strong caught is the share of strong bursts for which plan_for is strong.",
    ]
    if len(board.entries) > 1 and board.entries[0].run.data.params["protocol"] != "paper":
        corrected = board.corrected(board.entries)
        notes.append(
            f"Corrected for choosing the best of {len(board.entries):,}: "
            f"RPS {corrected['rps']:.3f}, accuracy {corrected['accuracy']:.2f}."
        )
    return notes


def _interval(row: dict, score: str, spec: str) -> str:
    value, low, high = (format(row[score + end], spec) for end in ("", "_low", "_high"))
    return f"{value} [{low},{high}]"


def _notices(notices: list[str]) -> None:
    if notices:
        console.print(Panel("\n".join(notices), style="bold yellow", expand=False))
