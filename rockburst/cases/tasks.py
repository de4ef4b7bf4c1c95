"""A task as a user names it outside a sweep."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

import yaml

from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.loading import make_task, shipped_task
from rockburst.task.shipped import with_defaults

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
        return make_task({"name": "table"} | with_defaults("task", task))
    path = Path(task).expanduser()
    if path.suffix.lower() not in (".yaml", ".yml"):
        return shipped_task(str(task))
    try:
        values = yaml.safe_load(path.read_text("utf-8"))
    except (OSError, ValueError, yaml.YAMLError) as error:
        raise UserError(f"The task in {path} cannot be read: {error}") from None
    if not isinstance(values, dict):
        raise UserError(f"{path} is not a task, which has inputs and grades.")
    return make_task({"name": path.stem} | with_defaults("task", values))
