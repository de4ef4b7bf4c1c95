"""What a user can tell the reader about a file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self

from rockburst.errors import UserError

UNUSED = "unused"
"""In place of a quantity's name, it tells the reader to pass a column over."""


@dataclass(frozen=True)
class ReadOptions:
    """Each option settles one kind of `Question`.

    Attributes:
        columns: Headers by the name of what they hold, which may carry a unit, as in
            `{"sigma_c/kPa": "Strength"}`. A pair may also be given the other way round.
        sheet: The sheet of a workbook.
        encoding: That of a text file. UTF-8 by default.
        grades: The scale of grades that are numerals, such as `1-4` or `roman-light-first`.
        shared: The options also serve another file, so those that do not fit this one are passed
            over and not refused.

    >>> ReadOptions().answered("column", "sigma_c=Strength").columns
    {'sigma_c': 'Strength'}
    """

    columns: Mapping[str, str] = field(default_factory=dict)
    sheet: str | None = None
    encoding: str | None = None
    grades: str | None = None
    shared: bool = False

    def answered(self, option: str, value: str) -> Self:
        """These options and one more, as the command line or a `Question` spells it."""
        if option == "grades":
            return replace(self, grades=",".join(filter(None, [self.grades, value])))
        if option == "sheet":
            return replace(self, sheet=value)
        if option == "encoding":
            return replace(self, encoding=value)
        if option != "column":
            raise UserError(f"The reader has no option {option!r}.")
        name, _, header = (part.strip() for part in value.partition("="))
        if not name or not header:
            raise UserError(f"--column takes NAME=HEADER, unlike {value!r}.")
        # A name that comes again, as for a second file, is kept under its header.
        again = name == UNUSED or self.columns.get(name, header) != header
        pair = {header: name} if again else {name: header}
        return replace(self, columns={**self.columns, **pair})
