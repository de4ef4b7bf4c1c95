"""How large a table may be. Each limit is checked before the work that it limits."""

from dataclasses import dataclass
from pathlib import Path

from rockburst.errors import UserError
from rockburst.task.language import _

SPARE_ROWS = 50
"""Titles, headers and footnotes may take this many rows beyond the limit."""


class TooLarge(UserError):
    """A file, or one sheet of it, is over a limit."""


@dataclass(frozen=True)
class Limits:
    """The most that one table may have. A zipped file's `bytes` are counted unpacked."""

    rows: int = 2_000_000
    columns: int = 1_000
    cells: int = 50_000_000
    bytes: int = 500_000_000

    def check(
        self, path: Path, *, rows: int = 0, columns: int = 0, cells: int = 0, bytes: int = 0
    ) -> None:
        """Raise `TooLarge` if one of these counts is over its limit."""
        if bytes > self.bytes:
            message, limit = _("{file} holds more than {limit} MB of data."), self.bytes // 10**6
        elif columns > self.columns:
            message, limit = _("{file} has more than {limit} columns."), self.columns
        elif rows > self.rows + SPARE_ROWS:
            message, limit = _("{file} has more than {limit} rows."), self.rows
        elif cells > self.cells:
            message, limit = _("{file} has more than {limit} cells."), self.cells
        else:
            return
        advice = _("That is the limit. Split the file.")
        raise TooLarge(f"{message.format(file=path.name, limit=f'{limit:,}')} {advice}")


PAGE_LIMITS = Limits(rows=10_000, cells=1_000_000, bytes=50_000_000)
"""For a table that is to be shown as a page."""
