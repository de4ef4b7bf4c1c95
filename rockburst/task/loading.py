"""A `Task` from plain values, as a YAML file, a command line or a stored model gives them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import cache
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.shipped import shipped

MAX_GRADES = 10
MAX_INPUTS = 200
RESERVED = (
    *("grade", "site", "source", "repeat", "rock_group"),
    *("fold", "real", "truth", "rps", "plan_for", "grade_low", "grade_high"),
    *("frequency_rps", "rps_without_learning", "alarm_chance"),
    *("order_drive", "order_step", "order_label"),
)
"""The columns that stand beside the inputs in tables of cases and of predictions."""


def make_task(values: Mapping[str, Any]) -> Task:
    """Build a task from plain values, or raise a `UserError` that says what is wrong with them.

    Grades, inputs, derived features and criteria may each be a list, or a mapping by name. An
    entry of a list may be a bare name, a derived feature a bare formula, and `extra` adds inputs.
    """
    full = dict(values)
    extra = [{"optional": True} | each for each in _entries(full.pop("extra", None))]
    for section in ("grades", "inputs", "derived", "criteria"):
        full[section] = _entries(full.get(section))
    full["inputs"] += extra
    if full.get("target") is not None:
        full["target"] = str(full["target"])
    try:
        task = _schema().validate_python(full, extra="forbid")
    except ValidationError as error:
        first = error.errors()[0]
        raise UserError(f"task.{'.'.join(map(str, first['loc']))}: {first['msg']}.") from None
    _check(task)
    return task


@cache
def shipped_task(name: str = "design") -> Task:
    """Load one of the tasks in `conf/task/`."""
    return make_task(shipped("task", name))


@cache
def _schema() -> TypeAdapter[Task]:
    """Build, once, the pydantic validator that turns plain values into a `Task`."""
    return TypeAdapter(Task)


def _entries(section: Any) -> list[dict[str, Any]]:
    """Expand a section's short forms into a list of mappings, each with a `name`."""
    if isinstance(section, Mapping):
        return [
            {"name": str(name), **(each if isinstance(each, Mapping) else _formula(each))}
            for name, each in section.items()
        ]
    if section is None:
        return []
    listed = section if isinstance(section, list | tuple) else [section]
    return [dict(each) if isinstance(each, Mapping) else {"name": str(each)} for each in listed]


def _formula(text: Any) -> dict[str, Any]:
    """Expand a bare formula into the settings of a derived feature. None gives none."""
    return {} if text is None else {"formula": text}


def _check(task: Task) -> None:
    """Refuse a task that contradicts itself, or that names something which it does not have."""
    if not 2 <= len(task.grades) <= MAX_GRADES:
        raise UserError(
            f"task.grades must list 2 to {MAX_GRADES} grades from the mildest, "
            f"not {len(task.grades)}."
        )
    if not 1 <= len(task.inputs) <= MAX_INPUTS:
        raise UserError(f"task.inputs must list 1 to {MAX_INPUTS} headers, not {len(task.inputs)}.")
    names = [quantity.name for quantity in (*task.inputs, *task.derived)]
    for kind, listed in (("grade", task.grade_names), ("feature", names)):
        for name, count in Counter(name.casefold() for name in listed).items():
            if count > 1:
                raise UserError(f"The task has the {kind} {name} twice.")
    if task.target in names:
        raise UserError(f"task.target, {task.target}, cannot be an input too.")
    for name in set(names) & {*RESERVED, *task.probability_names}:
        raise UserError(
            f"No input can be called {name}, which names a column of the results. Call it "
            f"something else, such as {name}_value, and give its header with data.columns."
        )
    _check_names("rock", task.rock, task.input_names)
    _check_names("inputs", [each.below for each in task.inputs if each.below], task.input_names)
    _check_names("criteria", [criterion.feature for criterion in task.criteria], names)
    _check_names("probes", [*task.probes.values, *task.probes.inputs], names)
    _check_names("baseline", filter(None, [task.baseline]), [each.name for each in task.criteria])
    for subset, features in task.subsets.items():
        _check_names(f"subsets.{subset}", features, names)
    for quantity in task.quantities.values():
        if quantity.rising and quantity.falling:
            raise UserError(f"{quantity.name} cannot be both rising and falling.")
        if quantity.onset is not None and not (quantity.rising and 0 < quantity.onset < np.inf):
            raise UserError(f"{quantity.name} can have an onset only above 0, and if it is rising.")
    for criterion in task.criteria:
        criterion.check(len(task.grades))
    task.features(np.ones((1, len(task.inputs))), task.input_names)  # refuses a wrong formula
    for feature in task.derived:
        sources = task.sources([feature.name])
        if not sources:
            raise UserError(f"The formula of {feature.name} names no input.")
        for name in filter(task.is_category, sources):
            raise UserError(f"The formula of {feature.name} cannot use the category {name}.")


def _check_names(where: str, given: Iterable[str], known: Iterable[str]) -> None:
    """Refuse any name in the task's section `where` that is not among the known ones."""
    known = list(known)
    for name in given:
        if name not in known:
            raise UserError(f"task.{where} names {name}, which is none of {', '.join(known)}.")
