"""Converting older runs and versions as they are read, so that other code meets only today's.

Nothing is changed in the store. A metric that a run never logged stays absent.
"""

import json
import re
import shlex
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from mlflow.entities import Run
from mlflow.entities.model_registry import ModelVersion

from experiments.config.arguments import PROGRAM
from rockburst.task.loading import shipped_task

FORMAT_TAG = "rockburst.format"
"""Marks a run that was converted. It is never stored."""


def current_run(run: Run) -> Run:
    """Give a point's run the params, tags and names of metrics that it would have today."""
    tags, metrics = run.data.tags, run.data.metrics
    if not tags.keys() >= {"recipe", "comparison", "registered_name"}:
        return run
    run.data.params.setdefault("preprocess", "none")
    if tags.get("grades") == "2":  # Format 2 had these two rates under other names.
        for name in [name for name in metrics if re.fullmatch("plan_.+_recall", name)]:
            metrics.setdefault("hit_rate", metrics[name])
            metrics.setdefault("false_alarm_rate", metrics["plan_excess"])
    if "task" in tags:
        return run
    tags |= {FORMAT_TAG: "1", "task": "design", "grades": str(len(shipped_task().grades))}
    # These were the learners' own measures, as in the papers, and not from permutation.
    for name in [name for name in metrics if name.startswith("importance.")]:
        metrics[f"paper_{name}"] = metrics.pop(name)
    return run


def current_version(version: ModelVersion) -> ModelVersion:
    """Give a champion of format 1 the tag `turn`. It listed the champions before it instead."""
    if "replaced" in version.tags:
        version.tags.setdefault("turn", str(len(version.tags["replaced"].split()) + 1))
    return version


def identifying_tags(version: ModelVersion) -> tuple[str, str]:
    """Name the tags by which to tell whether today's run has a version's recipe, and its cases.

    Format 1 hashed both in another way, and format 2 the recipe, so there the names must serve.
    """
    if "plan_strong_recall" in version.tags:  # Only format 1 wrote this tag.
        return "model", "dataset"
    if "tried" in version.tags:  # Only format 2 wrote this one.
        return "model", "data_hash"
    return "recipe", "data_hash"


def current_file(run: Run, name: str, read: Callable[[], bytes]) -> bytes:
    """Read one of a run's files as it would be written today.

    Args:
        run: From `current_run`.
        name: The file's name.
        read: Gives the content that is stored.
    """
    if name == "sweep.json":  # A sweep's own run does not show its format.
        return _changed(read(), _with_command)
    if FORMAT_TAG not in run.data.tags:
        return read()
    if name == "task.json":  # There was only one task, so none was stored.
        return json.dumps(asdict(shipped_task())).encode()
    change = {"cases.json": _with_rock_group, "trials.json": _with_folds}.get(name)
    return _changed(read(), change) if change else read()


def check_rows(run: Run, read: Callable[[str], bytes | None]) -> bytes | None:
    """Read the check rows that a run keeps for its model. Since format 2, the model has them."""
    return read("check.json") if FORMAT_TAG in run.data.tags else None


def _changed(content: bytes, change: Callable[[dict[str, Any]], dict[str, Any]]) -> bytes:
    """Apply a change to the content of a JSON file. A damaged one is given back as it is."""
    try:
        return json.dumps(change(json.loads(content))).encode()
    except ValueError, LookupError, TypeError:  # It is damaged, which is for its reader to say.
        return content


def _with_command(record: dict[str, Any]) -> dict[str, Any]:
    """Add to an old sweep's record the command that repeats it, if it lacks one."""
    return {"command": f"{PROGRAM} -m {shlex.join(record['arguments'])}".strip()} | record


def _with_rock_group(table: dict[str, Any]) -> dict[str, Any]:
    """Rename the column `rock` of an old table to `rock_group`."""
    return table | {"columns": ["rock_group" if c == "rock" else c for c in table["columns"]]}


def _with_folds(table: dict[str, Any]) -> dict[str, Any]:
    """Add the column `folds` to an old table of search trials.

    No trial was dropped early then, so all are given the same count of folds.
    """
    return {"columns": [*table["columns"], "folds"], "data": [[*row, 0] for row in table["data"]]}
