"""A refusal that one answer from the user settles."""

from collections.abc import Mapping
from typing import Any, Literal

from rockburst.errors import UserError

Option = Literal["sheet", "encoding", "column", "grades"]


class Question(UserError):
    """A table could mean several things. A command prints the message, and a form can ask.

    Attributes:
        option: The option of the reader that takes the answer.
        question: The cause and the question, in words that name no option.
        choices: Each value that the option may take, and what it means in words.
    """

    def __init__(self, option: Option, question: str, choices: Mapping[str, str]) -> None:
        self.option, self.question, self.choices = option, question, dict(choices)
        setting = "data.columns" if option == "column" else f"data.{option}"
        lines = [f"  --{option} {_argument(value)}  ({label})" for value, label in choices.items()]
        advice = f"Say so with --{option} (in a sweep, {setting}){':' if lines else '.'}"
        super().__init__("\n".join([f"{question} {advice}", *lines]))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.option, self.question, self.choices)


def _argument(value: str) -> str:
    return value if all(each.isalnum() or each in "=_-/." for each in value) else f'"{value}"'
