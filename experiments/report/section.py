"""One part of the report. The page and the exported files are both made from these."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Section:
    """A title, a text, and perhaps a figure and a table."""

    title: str
    """Up to any colon, it also names the exported files."""
    text: str
    """Each line is a paragraph."""
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    decimals: int = 3
    data: pd.DataFrame | None = None
    """What the CSV file holds, if the table is cut short or has its numbers as text."""

    def cells(self) -> list[list[str]]:
        """Give the table's rows as the text that a reader sees, with its header first."""
        assert self.table is not None
        rows = [self.table.columns, *self.table.itertuples(index=False)]
        return [[self._cell(value) for value in row] for row in rows]

    def _cell(self, value: object) -> str:
        """Format a table's value as text: blank if missing, and rounded if it is a float."""
        if pd.isna(value):  # type: ignore[call-overload]
            return ""
        return f"{value:z,.{self.decimals}f}" if isinstance(value, float) else str(value)


Chapters = dict[str, list[Section]]
