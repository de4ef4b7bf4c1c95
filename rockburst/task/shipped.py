"""The YAML files of `conf/`, which is installed beside this package."""

from pathlib import Path
from typing import Any

import yaml

from rockburst.errors import UserError

SHIPPED = Path(__file__).parents[2] / "conf"
STACK = "stack_"
"""Before a learner's name, it makes the name of the fusion that has it as its meta-model."""


def shipped(group: str, name: str) -> Any:
    """The content of one option's file."""
    files = {file.stem: file for file in sorted((SHIPPED / group).glob("*.yaml"))}
    if name not in files:
        raise UserError(f"There is no {group} {name!r}. Choose from {', '.join(files)}.")
    return yaml.safe_load(files[name].read_text("utf-8"))
