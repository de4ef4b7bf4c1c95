"""A task as a user names it outside a sweep."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.shipped import shipped

TaskLike = str | PathLike[str] | Mapping[str, Any] | Task


def find_task(task: TaskLike) -> Task:
    """A shipped task by its name, or one from a YAML file or from the values of such a file.

    As in a sweep, `defaults` may list a shipped task, which the other values then change.

    >>> find_task({"defaults": ["design"], "extra": ["depth"]}).input_names[-2:]
    ('wet', 'depth')
    """
    if isinstance(task, Task):
        return task
    if isinstance(task, Mapping):
        return make_task({"name": "table"} | _with_defaults(task))
    path = Path(task).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return shipped_task(str(task))
    try:
        values = yaml.safe_load(path.read_text("utf-8"))
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UserError(f"The task in {path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} is not a task, which has inputs and grades.")
    return make_task({"name": path.stem} | _with_defaults(values))


def _with_defaults(values: Mapping[str, Any]) -> dict[str, Any]:
    own = dict(values)
    names = own.pop("defaults", [])
    if not isinstance(names, list | tuple):
        raise UserError("A task's defaults are a list, such as [design, _self_].")
    merged: dict[str, Any] = {}
    for name in dict.fromkeys([*map(str, names), "_self_"]):
        merged = _merged(merged, own if name == "_self_" else shipped("task", name))
    return merged


def _merged(base: Any, changes: Any) -> Any:
    if not (isinstance(base, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**base, **{key: _merged(base.get(key), value) for key, value in changes.items()}}
