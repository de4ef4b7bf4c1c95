"""Dates as people write them."""

import re

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.task.language import _

_TIME = r"(?:[ T]+(?P<hour>\d{1,2}):(?P<minute>\d{2})(?::(?P<second>\d{2})(?:\.\d+)?)?)?Z?$"
_YEAR_FIRST = r"^(?P<year>\d{4}) ?[-/.年] ?(?P<month>\d{1,2}) ?[-/.月] ?(?P<day>\d{1,2})日?" + _TIME
_YEAR_LAST = r"^(?P<day>\d{1,2})(?P<mark>[-/.])(?P<month>\d{1,2})[-/.](?P<year>\d{4})" + _TIME
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})[a-z]*\.?"
_NAMED_MONTH = (
    re.compile(rf"^(?P<day>\d\d?)[- ]{_MONTH}[- ](?P<year>\d{{4}})", re.IGNORECASE),
    re.compile(rf"^{_MONTH} (?P<day>\d\d?),? (?P<year>\d{{4}})", re.IGNORECASE),
)


def read_dates(cells: pd.Series) -> np.ndarray:
    """Read a column of text as `datetime64[s]`, with NaT where a cell is not a date.

    A date may start with its year, or end with it, and may have a time of day. Its month may
    be an English name.

    Raises:
        UserError: The days and the months could be exchanged, and no cell shows which is which.

    >>> read_dates(pd.Series(["2026年9月1日", "13/09/2026 06:30", "soon"])).astype(str).tolist()
    ['2026-09-01T00:00:00', '2026-09-13T06:30:00', 'NaT']
    """
    codes, distinct = pd.factorize(cells.fillna(""))
    texts = pd.Series(distinct, dtype="str").str.normalize("NFKC").str.strip()
    for pattern in _NAMED_MONTH:
        texts = texts.str.replace(pattern, _in_numbers, regex=True)
    year_first = _assembled(texts.str.extract(_YEAR_FIRST))
    return np.where(np.isnat(year_first), _with_year_last(texts), year_first)[codes]


def _in_numbers(date: re.Match[str]) -> str:
    """Rewrite a date that names its month, with the year first."""
    return f"{date['year']}-{_MONTHS.index(date['month'].lower()) + 1}-{date['day']}"


def _with_year_last(texts: pd.Series) -> np.ndarray:
    """Read dates such as 13/09/2026. Refuse them if day and month cannot be told apart."""
    parts = texts.str.extract(_YEAR_LAST)
    day_first = _assembled(parts.drop(columns="mark"))
    exchanged = parts.drop(columns="mark").rename(columns={"day": "month", "month": "day"})
    month_first = _assembled(exchanged)
    only_day_first = np.isnat(month_first) & ~np.isnat(day_first)
    only_month_first = np.isnat(day_first) & ~np.isnat(month_first)
    differing = ~np.isnat(day_first) & (day_first != month_first)
    # Nobody puts the month first in a date that is written with points.
    if (parts["mark"].dropna() == ".").all():
        return day_first
    if only_day_first.any() != only_month_first.any():
        return day_first if only_day_first.any() else month_first
    if differing.any():
        raise UserError(
            _(
                "The date {date} may start with its day or with its month. "
                "Write dates as 2026-09-30."
            ).format(date=texts[differing].iloc[0])
        )
    return day_first


def _assembled(parts: pd.DataFrame) -> np.ndarray:
    """Make dates of columns named year, month, day, hour, minute and second."""
    numbers = parts.astype(float).fillna(0)
    return pd.to_datetime(numbers, errors="coerce").to_numpy("datetime64[s]")
