"""The columns that are not measurements: site and chainage."""

import re

import numpy as np
import pandas as pd

from rockburst.task.numerals import BLANKS, decimal_mark, number
from rockburst.task.spelling import folded

_STATION = re.compile(r"([a-z]*) ?(\d+) ?\+ ?(\d+)(?:[.,](\d+))?")


def chainages(cells: pd.Series) -> np.ndarray:
    """Where each row starts and ends, as (rows, 2). Both are the same unless it gives a span."""
    decimal = decimal_mark(cells)
    return np.array([_span(folded(cell), decimal) for cell in cells])


def sites(cells: pd.Series) -> pd.Series:
    """Spellings that differ only in case or spacing are one site, or it would span two folds."""
    keys = cells.map({cell: re.sub(r"[\s_-]|\.$", "", folded(cell)) for cell in cells.unique()})
    names = cells.groupby(keys).transform("first").str.normalize("NFKC")
    return names.mask(keys.isin(BLANKS))


def _span(text: str, decimal: str | None) -> tuple[float, float]:
    ends = []
    for line, whole, part, fraction in _STATION.findall(text):
        # K12+345 counts kilometres. A station without K, such as 12+34, counts hundreds.
        size = 100 if len(part) == 2 and "k" not in line else 1000
        ends.append(float(whole) * size + float(f"{part}.{fraction or 0}"))
    try:
        ends = ends or [number(end, decimal) for end in re.split(r"~|–|to|(?<=\d) ?-", text)]
    except ValueError:
        return np.nan, np.nan
    return min(ends), max(ends)
