"""A leaderboard as text, for the terminal, MLflow's UI and the report."""

from collections import defaultdict
from math import isnan

import pandas as pd

from experiments.selection.ranking import Board, Entry, split_of
from experiments.tracking.names import key
from experiments.tracking.record import Record
from experiments.tracking.store import Store, task_of
from rockburst.learning.recipe import Recipe
from rockburst.model.caveats import baseline_record, plan_record
from rockburst.task.text import some

TOP = 10
NAME = "learner/sampler/fusion/features"
CAPTIONS = {
    "site": "tested at new sites",
    "rock": "tested on new rocks, which overstates the score at a new site",
    "case": "tested on held-out cases of the same projects, which overstates the score elsewhere",
    "clean": "LEAKY: split at random, so a rock can be on both sides. For comparison only",
    "paper": "LEAKY: oversampled, then split at random. For comparison only",
}


def caption(board: Board) -> str:
    run = board.entries[0].run
    return f"{run.data.tags['dataset']}, {CAPTIONS[split_of(run)]}"


def rows(board: Board, top: int | None) -> pd.DataFrame:
    """The first rows, with the plan's and the range's record each beside what it costs."""
    cost, metric = (
        ("plan too high", "plan_excess")
        if _two_grades(board)
        else ("plan 2 too high", "plan_over_by_two")
    )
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
            # A run of format 1 scored another plan, and has no `plan_covers`.
            "plan covers": "" if isnan(row["plan_covers"]) else f"{row['plan_covers']:.0%}",
            cost: "" if isnan(row["plan_covers"]) else f"{entry.mean(metric):.0%}",
            "range holds": f"{row['range_coverage']:.0%}",
            "range width": f"{row['range_width']:.1f}",
        }
        for row, entry in zip(board.table()[:top].to_dict("records"), board.entries, strict=False)
    )


def footnotes(board: Board) -> list[str]:
    """What the columns mean, and the leader's score less the luck of having been chosen."""
    protocol = board.entries[0].run.data.params["protocol"]
    cost = (
        "Too high: the share of the milder cases that it plans as the worse grade."
        if _two_grades(board)
        else "2 too high: it is two grades or more above the truth."
    )
    notes = [
        "Lower RPS is better. Brackets are 95% intervals, from a bootstrap over "
        f"{'cases' if protocol == 'case' else 'sites'}.",
        f"Plan covers: plan_for is at least the true grade. {cost}",
    ]
    if len(board.entries) > 1 and protocol != "paper":
        corrected = board.corrected(board.entries)
        notes.append(
            f"Corrected for choosing the best of {len(board.entries):,}: "
            f"RPS {corrected['rps']:.3f}, accuracy {corrected['accuracy']:.2f}."
        )
    return notes


def plan_notes(store: Store, board: Board) -> list[str]:
    """The leader's plan and range in words, and the task's rule of thumb on the same cases."""
    if "plan_covers" not in board.entries[0].run.data.metrics:
        return []
    own, *others = plan_lines(store, board.entries[0])
    return [f"Rank 1: {own}", *others]


def plan_lines(store: Store, entry: Entry) -> list[str]:
    run = entry.run
    task, cases = task_of(store, run), store.read_table(run, "cases.json")
    worst = [f"plan_{task.grade_names[-1]}_{name}" for name in ("share", "recall")]
    scores = {name: entry.mean(key(name)) for name in [*run.data.metrics, *worst]}
    risk = Recipe.from_dict(store.read_json(run, "recipe.json")).caution["risk"]
    lines = [plan_record(scores, task, risk), baseline_record(task, cases[~cases["repeat"]])]
    return list(filter(None, lines))


def left_out(record: Record, most: int) -> list[str]:
    """A line for each reason why points were skipped or failed, naming the first of them."""
    lines = []
    for title, reasons in (("Skipped", record.skipped), ("Failed", record.failed)):
        names = defaultdict(list)
        for name, reason in reasons.items():
            names[reason].append(name)
        for reason, affected in names.items():
            lines.append(f"{title} {some(affected, most=most)}: {reason}")
    return lines


def _two_grades(board: Board) -> bool:
    return board.entries[0].run.data.tags.get("grades") == "2"


def _interval(row: dict, score: str, spec: str) -> str:
    value, low, high = (format(row[score + end], spec) for end in ("", "_low", "_high"))
    return f"{value} [{low},{high}]"
