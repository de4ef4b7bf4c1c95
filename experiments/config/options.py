"""The config groups, and the options that each has."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED, STACK

GROUPS = (
    *("task", "data", "sampler", "learner", "fusion", "features", "tuning", "protocol"),
    *("caution", "promotion"),
)
Config = dict[str, Any]


def choices(group: str, own_folders: Sequence[Path] = ()) -> list[str]:
    """The names of a group's options. Each learner but a pool gives a fusion `stack_<learner>`."""
    names = {file.stem for file in _files(group, own_folders)}
    if group == "fusion":
        learners = [file for file in _files("learner", own_folders) if not _is_pool(file)]
        names |= {STACK + file.stem for file in learners}
    return sorted(names)


def listing(group: str, names: Iterable[str]) -> str:
    plain = [name for name in names if not name.startswith(STACK)]
    return ", ".join(plain + [f"{STACK}<learner, not a pool>"] * (group == "fusion"))


def unknown_choice(group: str, choice: str, names: Sequence[str]) -> UserError:
    hint = suggestion(choice, names)
    return UserError(f"There is no {group}={choice}.{hint} Options: {listing(group, names)}.")


def suggestion(word: str, known: Iterable[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(word, known, n=1))


def _files(group: str, own_folders: Sequence[Path]) -> list[Path]:
    return [file for folder in (*own_folders, SHIPPED) for file in (folder / group).glob("*.yaml")]


def _is_pool(file: Path) -> bool:
    """A pool's file holds nothing but a defaults list."""
    return not re.search(rb"^(?!defaults:)[^\s#-]", file.read_bytes(), re.MULTILINE)
