"""Finding the run that a user means: by its id, or by its name on the leaderboard."""

import re

from mlflow.entities import Run

from experiments.selection.ranking import Entry, comparable, split_of
from experiments.tracking.lookup import live_run
from experiments.tracking.record import Record, completed_sweeps, find_sweep
from experiments.tracking.store import SCORED_TAGS, Store, is_scored
from rockburst.errors import UserError

LISTED = 10


def sweep_runs(store: Store, record: Record) -> list[Run]:
    """List a sweep's runs, and the models made elsewhere that were tested on the same folds."""
    runs = store.runs(record.runs)
    for comparison in record.comparisons:
        runs += store.search(f"tags.made_elsewhere = 'true' AND tags.comparison = '{comparison}'")
    return runs


def run_with_id(store: Store, text: str) -> Run | None:
    """Find the run or sweep with this id. Give None if the text is not an id."""
    if not re.fullmatch(r"[0-9a-f]{32}", text):
        return None
    run = live_run(store, text)
    if run:
        return run
    raise UserError(f"This store has no run with the id {text}.")


def run_with_model(store: Store, run_id: str) -> Run:
    """Find the finished run of one point by its id, or raise a `UserError` that says why not."""
    run = run_with_id(store, run_id)
    if not run:
        raise UserError(f"The store has no run {run_id}. The leaderboard's JSON gives the ids.")
    if not is_scored(run):
        raise UserError(f"Run {run_id} is not a finished run of one point of a sweep.")
    if Entry([run]).made_elsewhere:
        raise UserError(f"Run {run_id} was made elsewhere, so it has no recipe and no model.")
    return run


def find_entry(store: Store, text: str, sweep: str | None = None) -> Entry:
    """Find one run by its id, or a model with all its seeds by its name.

    A name is looked for in the given sweep. Without one, it is looked for on the latest sweep's
    leaderboards, and then in the whole store.
    """
    run = run_with_id(store, text)
    if run:
        if not run.data.tags.keys() >= SCORED_TAGS:
            raise UserError(f"{text} is not the run of a model. If it is a sweep, use --sweep.")
        if run.info.status != "FINISHED":
            raise UserError(f"Run {text}, {run.info.run_name}, did not finish.")
        return Entry([run])
    if sweep:
        found = _named(sweep_runs(store, find_sweep(store, sweep)[1]), text)
    else:
        # A store may hold no sweep, but only models made elsewhere.
        latest = find_sweep(store)[1].comparisons if completed_sweeps(store) else []
        found = _named(store.tagged("comparison", latest), text)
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
    """Pick the entries of this name that were tested most honestly.

    A leakier run is found by its whole name, which ends with its protocol.
    """
    named = [
        run
        for run in filter(is_scored, runs)
        if name in (run.data.tags["model"], run.info.run_name, run.data.tags.get("paper_name"))
    ]
    entries = [entry for group in comparable(named) for entry in group]
    return [entry for entry in entries if split_of(entry.run) == split_of(entries[0].run)]
