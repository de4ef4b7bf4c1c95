"""A file as a grid of text. Rows are numbered from 1, as a spreadsheet shows them."""

from collections.abc import Callable, Iterator
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError

HEAD = 50
"""The header is looked for in this many rows."""
MAX_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 50_000_000

Score = Callable[[list[str]], int]
"""How much a row looks like the header of a table."""
TABLE = 3
"""The least score of a header that names two quantities."""


def grid_of(path: Path, rows: Iterator[list[str]]) -> pd.DataFrame:
    """The rows that have cells, with NaN where one ends before the longest."""
    # In batches, because a Python string takes ten times the room of a cell in a frame.
    parts, last, height, width = [], 0, 0, 0
    while batch := list(islice(rows, 10_000)):
        numbers, last = last + 1 + np.flatnonzero(list(map(len, batch))), last + len(batch)
        height, width = height + len(numbers), max(width, *map(len, batch))
        limit(path, width, MAX_COLUMNS, "columns")
        limit(path, height * width, MAX_CELLS, "cells")
        if columns := dict(enumerate(zip_longest(*filter(None, batch)))):
            parts.append(pd.DataFrame(columns, numbers, dtype="str"))
    if not parts:
        raise UserError(f"{path} is empty.")
    return pd.concat([part.reindex(columns=range(width)).astype("str") for part in parts])


def limit(path: Path, count: int, most: int, what: str) -> None:
    if count > most:
        raise UserError(f"{path} has more than {most:,} {what}, which is the limit. Split it.")
