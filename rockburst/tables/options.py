"""What a user can tell the reader about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

from rockburst.errors import UserError
from rockburst.tables.limits import Limits
from rockburst.task.language import _

UNUSED = "unused"
"""In place of a quantity's name, it tells the reader to pass a column over."""
CHOICES = {
    "stresses": ("in-situ", "induced"),
    "compression": ("positive", "negative"),
    "unreadable": ("wrong", "missing"),
}
"""The values that these options take."""
READING = ("columns", "grades", "sheet", "encoding", *CHOICES)
"""The options that describe one table, by the name that they also have in a sweep."""


@dataclass(frozen=True)
class ReadOptions:
    """The user's answers to the reader. Each option settles one kind of `Question`.

    Attributes:
        columns: Headers by the name of what they hold, which may carry a unit, as in
            `{"sigma_c/kPa": "Strength"}`. A pair may also be given the other way round.
        sheet: The sheet of a workbook.
        encoding: That of a text file. UTF-8 by default.
        grades: The scale of grades that are numerals, such as `1-4` or `roman-light-first`.
        stresses: `in-situ` if σ1 and σ3 are from before the excavation, and `induced` if they
            are at its wall.
        compression: `negative` if the file writes compressive stresses with a minus sign.
        unreadable: `missing` if a cell that is no number, such as `< 5`, counts as blank. By
            default it makes its row `wrong`.
        rock_units: For a rock unit with no specimens: another unit whose specimens it takes, a
            grade by judgement, or `ungraded`.
        parts: For a sheet or file of a project: `profile`, `specimens`, `stresses` or `unused`.
        shared: The options also serve another file, so those that do not fit this one are passed
            over and not refused.
        limits: How large a table may be.

    >>> ReadOptions().answered("column", "sigma_c=Strength").columns
    {'sigma_c': 'Strength'}
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    grades: str | None = None
    stresses: str | None = None
    compression: str | None = None
    unreadable: str | None = None
    rock_units: Mapping[str, str] = field(default_factory=dict)
    parts: Mapping[str, str] = field(default_factory=dict)
    shared: bool = False
    limits: Limits = field(default_factory=Limits)

    def __post_init__(self) -> None:
        for option, (first, second) in CHOICES.items():
            value = getattr(self, option)
            if value not in (None, first, second):
                raise UserError(
                    _("The option {option} is {first} or {second}, not {value}.").format(
                        option=option, first=first, second=second, value=repr(value)
                    )
                )

    def answered(self, option: str, value: str) -> Self:
        """Add one more answer, spelt as the command line or a `Question` spells it."""
        change: dict[str, Any]
        if option in ("sheet", "encoding", *CHOICES):
            change = {option: value}
        elif option == "grades":
            change = {"grades": ",".join(filter(None, [self.grades, value]))}
        elif option == "column":
            name, header = _pair(value.partition("="), "--column NAME=HEADER")
            # A name that comes again, as for a second file, is kept under its header.
            again = name == UNUSED or self.columns.get(name, header) != header
            change = {"columns": {**self.columns, **({header: name} if again else {name: header})}}
        elif option == "rock-unit":
            unit, meaning = _pair(value.rpartition("="), "--rock-unit UNIT=GRADE")
            change = {"rock_units": {**self.rock_units, unit: meaning}}
        elif option == "part":
            sheet, part = _pair(value.rpartition("="), "--part SHEET=PART")
            change = {"parts": {**self.parts, sheet: part}}
        else:
            raise UserError(_("The reader has no option {option}.").format(option=repr(option)))
        return replace(self, **change)


def _pair(pieces: tuple[str, str, str], form: str) -> tuple[str, str]:
    """The two sides of an equals sign. `form` shows the user what was expected."""
    left, right = pieces[0].strip(), pieces[2].strip()
    if not left or not right:
        given = repr("".join(pieces))
        raise UserError(_("Write {form}, unlike {given}.").format(form=form, given=given))
    return left, right
