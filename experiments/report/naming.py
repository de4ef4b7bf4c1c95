"""Finding the run that a user means: by its id, or by its name on the leaderboard."""

import re

from mlflow.entities import Run

from experiments.selection.ranking import Entry, comparable, split_of
from experiments.tracking.lookup import live_run
from experiments.tracking.record import find_sweep
from experiments.tracking.store import Store
from rockburst.errors import UserError

LISTED = 10


def run_with_id(store: Store, text: str) -> Run | None:
    """The run or sweep with this id, or None if the text is not an id."""
    if not re.fullmatch(r"[0-9a-f]{32}", text):
        return None
    if run := live_run(store, text):
        return run
    raise UserError(f"This store has no run with the id {text}.")


def find_entry(store: Store, text: str, sweep: str | None = None) -> Entry:
    """One run by its id, or a recipe with all its seeds by its name.

    A name is looked for in the given sweep. Without one, it is looked for on the latest sweep's
    leaderboards, and then in the whole store.
    """
    if run := run_with_id(store, text):
        if "comparison" not in run.data.tags:
            raise UserError(f"{text} is not the run of a model. If it is a sweep, use --sweep.")
        if run.info.status != "FINISHED":
            raise UserError(f"Run {text}, {run.info.run_name}, did not finish.")
        return Entry([run])
    _, record = find_sweep(store, sweep)
    if sweep:
        found = _named(store.runs(record.runs), text)
    else:
        found = _named(store.tagged("comparison", record.comparisons), text)
        found = found or _named(list(store.search("tags.comparison LIKE '%'")), text)
    if not found:
        raise UserError(
            f"No run is named {text!r}. `python -m experiments.leaderboard` lists them."
        )
    if len(found) > 1:
        lines = [
            f"\n  {run.info.run_id}  {run.info.run_name}, on {run.data.tags['dataset']}"
            for run in (entry.run for entry in found[:LISTED])
        ]
        raise UserError(f"{len(found)} runs are named {text!r}. Give an id:{''.join(lines)}")
    return found[0]


def _named(runs: list[Run], name: str) -> list[Entry]:
    """Those of this name that were tested most honestly. The others' names say how they were."""
    named = [
        run
        for run in runs
        if name in (run.data.tags["model"], run.info.run_name, run.data.tags.get("paper_name"))
    ]
    entries = [entry for group in comparable(named) for entry in group]
    return [entry for entry in entries if split_of(entry.run) == split_of(entries[0].run)]
