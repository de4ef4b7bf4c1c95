"""The YAML files of `conf/`, which is installed beside this package, and their `defaults` lists.

A file's `defaults` list names other files that it starts from, as in Hydra. The sweep and the
Python interface both follow such lists here, since this package does not import Hydra.
"""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import yaml

from rockburst.errors import UserError

SHIPPED = Path(__file__).parents[2] / "conf"
STACK = "stack_"
"""Before a learner's name, it makes the name of the fusion that has it as its meta-model."""

Values = dict[str, Any]


def shipped(group: str, name: str) -> Values:
    """Read one option of a config group, such as `learner` and `rf`, with all that it inherits."""
    return with_defaults(group, _read(group, name))


def with_defaults(group: str, values: Mapping[str, Any]) -> Values:
    """Merge these values with the shipped options of the group that their `defaults` list names."""
    files = in_merge_order("", values, lambda name: _read(group, name))
    return merged(own for _, own in files)


def in_merge_order(
    name: str, values: Mapping[str, Any], read: Callable[[str], Mapping[str, Any]]
) -> list[tuple[str, Values]]:
    """List a file and those that it inherits from, so that a later one wins over an earlier one.

    Args:
        name: The file's name.
        values: Its content. In its `defaults` list, `_self_` marks its own place, or it is last.
        read: Gives the content of a file that such a list names.

    Returns:
        Each file's name, with its own values.
    """
    own = dict(values)
    parents = own.pop("defaults", [])
    if not isinstance(parents, list | tuple):
        raise UserError("`defaults` must be a list, such as [design, _self_].")
    files = []
    for parent in dict.fromkeys([*map(str, parents), "_self_"]):
        if parent == "_self_":
            files.append((name, own))
        else:
            files += in_merge_order(parent, read(parent), read)
    return files


def merged(parts: Iterable[Mapping[str, Any]]) -> Values:
    """Merge nested mappings key by key. Any other value, such as a list, replaces the earlier."""
    result: Values = {}
    for part in parts:
        for key, value in part.items():
            if isinstance(value, Mapping) and isinstance(result.get(key), Mapping):
                value = merged([result[key], value])
            result[key] = value
    return result


def stack_option(name: str) -> Values:
    """Give the content of a fusion such as `stack_lr`, which has no file."""
    return {"_target_": "rockburst.fusion.Stack", "meta": name.removeprefix(STACK)}


def _read(group: str, name: str) -> Values:
    """Read one option's YAML file in `conf/`, without following its `defaults` list."""
    files = {file.stem: file for file in sorted((SHIPPED / group).glob("*.yaml"))}
    if name in files:
        return yaml.safe_load(files[name].read_text("utf-8"))
    if group == "fusion" and name.startswith(STACK):
        return stack_option(name)
    raise UserError(f"There is no {group} {name!r}. Choose from {', '.join(files)}.")
