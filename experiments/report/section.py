"""One part of the report. The page and the exported files are both made from these."""

from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Section:
    title: str
    """Up to any colon, it also names the exported files."""
    text: str
    figure: Figure | None = None
    table: pd.DataFrame | None = None
    decimals: int = 3
    data: pd.DataFrame | None = None
    """For the CSV file: the table's numbers, if its cells are text."""

    def cells(self) -> list[list[str]]:
        """The table as a reader sees it, with its header first."""
        assert self.table is not None
        rows = [self.table.columns, *self.table.itertuples(index=False)]
        return [[self._cell(value) for value in row] for row in rows]

    def _cell(self, value: object) -> str:
        if pd.isna(value):  # type: ignore[call-overload]
            return ""
        return f"{value:z,.{self.decimals}f}" if isinstance(value, float) else str(value)


Chapters = dict[str, list[Section]]
