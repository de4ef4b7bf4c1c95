"""The config groups, and the options that each has."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED, STACK

GROUPS = (
    *("task", "data", "preprocess", "sampler", "learner", "fusion", "features", "tuning"),
    *("protocol", "caution", "promotion"),
)
LISTED_GROUPS = ("learner", "preprocess")
"""A point may have several of their options, as a pool or a chain. Each has a key of its own."""
Config = dict[str, Any]


def choices(group: str, own_folders: Sequence[Path] = ()) -> list[str]:
    """List a group's options by name. Each learner but a pool gives a fusion `stack_<learner>`."""
    names = {file.stem for file in _files(group, own_folders)}
    if group == "fusion":
        learners = [file for file in _files("learner", own_folders) if not _is_pool(file)]
        names |= {STACK + file.stem for file in learners}
    return sorted(names)


def listing(group: str, names: Iterable[str]) -> str:
    """Join a group's options for a message, with one entry in place of all the stacks."""
    listed = [name for name in names if not name.startswith(STACK)]
    if group == "fusion":
        listed.append(f"{STACK}<learner, not a pool>")
    return ", ".join(listed)


def unknown_choice(group: str, choice: str, names: Sequence[str]) -> UserError:
    """Make the error for an option that a group does not have."""
    hint = suggestion(choice, names)
    return UserError(f"There is no {group}={choice}.{hint} Options: {listing(group, names)}.")


def suggestion(word: str, known: Iterable[str]) -> str:
    """Suggest the closest known word in a sentence to append, or give "" if none is close."""
    close = get_close_matches(word, known, n=1)
    return f" Did you mean {close[0]}?" if close else ""


def _files(group: str, own_folders: Sequence[Path]) -> list[Path]:
    """List a config group's YAML files, the user's first and then the built-in ones."""
    return [file for folder in (*own_folders, SHIPPED) for file in (folder / group).glob("*.yaml")]


def _is_pool(file: Path) -> bool:
    """Say whether a learner's file only lists other learners, in a `defaults` list."""
    return not re.search(rb"^(?!defaults:)[^\s#-]", file.read_bytes(), re.MULTILINE)
