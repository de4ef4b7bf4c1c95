"""A refusal that one answer from the user settles."""

from collections.abc import Mapping
from typing import Any, Literal, get_args

from rockburst.errors import UserError
from rockburst.task.language import _

Option = Literal[
    "sheet",
    "encoding",
    "column",
    "grades",
    "stresses",
    "compression",
    "unreadable",
    "rock-unit",
    "part",
]
OPTIONS: tuple[str, ...] = get_args(Option)
"""The options of the reader, as the command line and the web form name them."""
_ONLY_FOR_PROJECTS = ("rock-unit", "part")


class Question(UserError):
    """A table could mean several things. A command prints the message, and a form can ask.

    Attributes:
        option: The option of the reader that takes the answer.
        question: The cause and the question, in words that name no option.
        choices: Each value that the option may take, and what it means in words.
    """

    def __init__(self, option: Option, question: str, choices: Mapping[str, str]) -> None:
        self.option, self.question, self.choices = option, question, dict(choices)
        lines = [f"  --{option} {_argument(value)}  ({label})" for value, label in choices.items()]
        super().__init__("\n".join([f"{question} {_advice(option, bool(lines))}", *lines]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.option, self.question, self.choices)


def _advice(option: Option, lists_choices: bool) -> str:
    """Say which option settles the question. It ends in a colon if choices follow."""
    if option in _ONLY_FOR_PROJECTS and lists_choices:
        advice = _("Say so with --{option}:")
    elif option in _ONLY_FOR_PROJECTS:
        advice = _("Say so with --{option}.")
    elif lists_choices:
        advice = _("Say so with --{option} (in a sweep, data.{setting}):")
    else:
        advice = _("Say so with --{option} (in a sweep, data.{setting}).")
    return advice.format(option=option, setting="columns" if option == "column" else option)


def _argument(value: str) -> str:
    """Quote a value as it is typed in a shell."""
    return value if all(each.isalnum() or each in "=_-/." for each in value) else f'"{value}"'
