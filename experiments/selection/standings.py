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
    "time": "tested on later rows than it was trained on",
    "rock": "tested on new rocks, which overstates the score at a new site",
    "case": "tested on held-out cases of the same projects, which overstates the score elsewhere",
    "clean": "LEAKY: split at random, so a rock can be on both sides. For comparison only",
    "paper": "LEAKY: oversampled, then split at random. For comparison only",
}
RESAMPLED = {"case": "cases", "time": "blocks of neighbouring rows"}
"""By protocol, what the bootstrap draws, where that is not sites."""


def caption(board: Board) -> str:
    """Name the board's cases, and say how they were split."""
    run = board.entries[0].run
    return f"{run.data.tags['dataset']}, {CAPTIONS[split_of(run)]}"


def rows(board: Board, top: int | None) -> pd.DataFrame:
    """Format the first rows of a leaderboard. A score that a run does not have is left blank."""
    plan_cells = _warning_cells if _two_grades(board) else _plan_cells
    return pd.DataFrame(
        {
            "#": str(row["rank"]),
            NAME: _model_name(row),
            "RPS": _interval(row, "rps", ".3f"),
            "behind the leader": _interval(row, "rps_gap", "+.3f") if row["rank"] > 1 else "",
            "accuracy": _interval(row, "accuracy", ".2f"),
            "QWK": _number(row["qwk"], ".2f"),
            **plan_cells(entry),
            "range holds": _number(row["range_coverage"], ".0%"),
            "range width": _number(row["range_width"], ".1f"),
        }
        for row, entry in zip(board.table[:top].to_dict("records"), board.entries, strict=False)
    )


def footnotes(board: Board) -> list[str]:
    """Say what the columns mean, and give the leader's score less the luck of being chosen."""
    notes = column_notes(board)
    corrected = board.leader_corrected
    if corrected:
        notes.append(
            f"Corrected for choosing the best of {len(board.entries):,}: "
            f"RPS {corrected['rps']:.3f}, accuracy {corrected['accuracy']:.2f}."
        )
    return notes


def column_notes(board: Board) -> list[str]:
    """Say what a leaderboard's columns mean."""
    protocol = board.entries[0].run.data.params["protocol"]
    notes = [
        "Lower RPS is better. Brackets are 95% intervals, from a bootstrap over "
        f"{RESAMPLED.get(protocol, 'sites')}: percentiles for a score, and a t interval for how "
        "far it is behind."
    ]
    if _two_grades(board):
        notes.append(
            "A warning is a plan for the worse grade. Hits and misses: the cases of that grade "
            "with and without a warning. False alarms: the other cases that had one."
        )
    else:
        notes.append(
            "Plan covers: plan_for is at least the true grade. "
            "2 too high: it is two grades or more above the truth."
        )
    if protocol == "time":
        baseline = board.entries[0].mean("frequency_rps")
        notes.append(f"With no model, the recent frequency of each grade has RPS {baseline:.3f}.")
    return notes


def plan_notes(store: Store, board: Board) -> list[str]:
    """Give `plan_lines` for the leader, if it has a plan."""
    if "plan_covers" not in board.entries[0].run.data.metrics:
        return []
    own, *others = plan_lines(store, board.entries[0])
    return [f"Rank 1: {own}", *others]


def plan_lines(store: Store, entry: Entry) -> list[str]:
    """Put into words how an entry's plan and range did, and the task's rule of thumb too."""
    run = entry.run
    task, cases = task_of(store, run), store.read_table(run, "cases.json")
    worst = [f"plan_{task.grade_names[-1]}_{name}" for name in ("share", "recall")]
    scores = {name: entry.mean(key(name)) for name in [*run.data.metrics, *worst]}
    risk = Recipe.from_dict(store.read_json(run, "recipe.json")).caution["risk"]
    lines = [plan_record(scores, task, risk), baseline_record(task, cases[~cases["repeat"]])]
    return list(filter(None, lines))


def left_out(record: Record, most: int) -> list[str]:
    """Give a line for each reason why points were skipped or failed, with up to `most` names."""
    lines = []
    for title, reasons in (("Skipped", record.skipped), ("Failed", record.failed)):
        names = defaultdict(list)
        for name, reason in reasons.items():
            names[reason].append(name)
        for reason, affected in names.items():
            lines.append(f"{title} {some(affected, most=most)}: {reason}")
    return lines


def _model_name(row: dict) -> str:
    """Give a model's name, with its name in a paper and its number of seeds if it has any."""
    name = row["model"]
    if row["paper_name"]:
        name += f" ({row['paper_name']})"
    if row["seeds"] > 1:
        name += f" ×{row['seeds']} seeds"
    return name


def _plan_cells(entry: Entry) -> dict[str, str]:
    """Format how often the grade to plan for covered the truth, or was two too high."""
    covers = entry.mean("plan_covers")
    # The plan's cost is shown only beside the score that it bought.
    too_high = "" if isnan(covers) else f"{entry.mean('plan_over_by_two'):.0%}"
    return {"plan covers": _number(covers, ".0%"), "plan 2 too high": too_high}


def _warning_cells(entry: Entry) -> dict[str, str]:
    """Format an entry's hits, misses and false alarms as shares, and as counts if it has them."""
    hit_rate = entry.mean("hit_rate")
    shares = {
        "hits": hit_rate,
        "misses": 1 - hit_rate,
        "false_alarms": entry.mean("false_alarm_rate"),
    }
    cells = {}
    for name, share in shares.items():
        count, percent = _number(entry.mean(name), ",.0f"), _number(share, ".0%")
        cells[name.replace("_", " ")] = f"{count} ({percent})" if count else percent
    return cells


def _two_grades(board: Board) -> bool:
    """Say whether the leaderboard's task has just two grades, such as burst and no burst."""
    return board.entries[0].run.data.tags.get("grades") == "2"


def _number(value: float, spec: str) -> str:
    """Format a number, or give an empty text if it is NaN."""
    return "" if isnan(value) else format(value, spec)


def _interval(row: dict, score: str, spec: str) -> str:
    """Format a score with its interval, as `value [low,high]`."""
    value, low, high = (format(row[score + end], spec) for end in ("", "_low", "_high"))
    return f"{value} [{low},{high}]"
