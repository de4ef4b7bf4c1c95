"""Numbers as people type them."""

import math
import re
import statistics
import unicodedata
from numbers import Real
from typing import Any

import pandas as pd

from rockburst.task.language import _

BLANKS = frozenset(
    {"", "-", "--", "–", "—", "/", "?", "na", "n/a", "n.a.", "nan", "null", "nd", "n.d."}
    | {"n.a", "n.d", "n.b.", "n.m.", "n.t.", "k.a.", "tbd", "tbc", "unknown", "no data", "\\"}
    | {"not measured", "not tested", "not available", "not determined", "---", "——", "<na>"}
    | {"未测", "未测试", "未测定", "未知", "缺", "缺测", "缺失", "暂无", "无数据"}
)
PLAIN = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
EITHER = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"
"""A number whose one mark could set off decimals or thousands."""
_GROUPED = re.compile(r"([+-]?[1-9]\d{0,2}([., '’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](\d+))?")
_RANGE = re.compile(r"(.*?[\d.])\s*(?:[-–—~〜至到…]|\.{2,3}|to|bis)\s*([+-]?\.?\d.*)")
_DEVIATION = re.compile(r"(.*?[\d.])\s*(?:±|\+/?-)\s*(\.?\d.*?)\s*(%?)")
_SPECIMENS = re.compile(r"[^,;、]+(?:, +[^,;、]+){2,}|[^;、]+(?:[;、][^;、]+)+")
"""Several values in a cell. With commas it takes three, since "62, 5" may be a slip for 62,5."""
_DASH = "[-–—~〜至]"
_RANGE_AND_MEAN = (
    re.compile(rf"(?P<range>[\d.,]+ *{_DASH} *[\d.,]+) *(?:/ *|\( *)(?P<mean>[\d.,]+) *\)?"),
    re.compile(rf"(?P<mean>[\d.,]+) *\( *(?P<range>[\d.,]+ *{_DASH} *[\d.,]+) *\)"),
)
_FOOTNOTE = re.compile(r"\d ?(?:\^|[⁰¹²³⁴-⁹])")
_LONGEST = 300


def estimate(cell: Any, decimal: str | None = ".") -> tuple[float, float, float]:
    """Read a cell as its value, half its range and its standard deviation.

    Several specimens give their mean and deviation. A `ValueError` says why a cell has no value.

    >>> estimate("110-140"), estimate("125 ± 15"), estimate("125")
    ((125.0, 15.0, 0.0), (125.0, 0.0, 15.0), (125.0, 0.0, 0.0))
    >>> estimate("110, 120, 130"), estimate("110~140/122")
    ((120.0, 0.0, 10.0), (125.0, 15.0, 0.0))
    """
    text = _tidy(cell) if isinstance(cell, str) and len(cell) <= _LONGEST else ""
    try:
        return _uncertain_value(text, decimal) or (number(cell, decimal), 0.0, 0.0)
    except NotANumber:
        raise NotANumber(cell) from None


def _uncertain_value(text: str, decimal: str | None) -> tuple[float, float, float] | None:
    """Read a range, a mean ± deviation or a list as `estimate` does. Other text gives None."""
    if _SPECIMENS.fullmatch(text):
        values = [number(each, decimal) for each in re.split(r", +|[;、]", text)]
        if not all(map(math.isfinite, values)):
            raise NotANumber(text)
        return statistics.mean(values), 0.0, statistics.stdev(values)
    found = _DEVIATION.fullmatch(text)
    if found:
        mean, deviation = number(found[1], decimal), number(found[2], decimal)
        return mean, 0.0, abs(mean) * deviation / 100 if found[3] else deviation
    with_mean = _RANGE_AND_MEAN[0].fullmatch(text) or _RANGE_AND_MEAN[1].fullmatch(text)
    found = _RANGE.fullmatch(with_mean["range"] if with_mean else text)
    if not found:
        return None
    low, high = number(found[1], decimal), number(found[2], decimal)
    if low > high:
        raise ValueError(_("{cell} is a range that starts above its end").format(cell=quoted(text)))
    if with_mean and not low <= number(with_mean["mean"], decimal) <= high:
        raise ValueError(_("{cell} has a mean outside its range").format(cell=quoted(text)))
    return (low + high) / 2, (high - low) / 2, 0.0


class NotANumber(ValueError):
    """A cell holds something other than a number."""

    def __init__(self, cell: Any) -> None:
        if isinstance(cell, str) and cell.startswith("="):
            message = _(
                "{cell} is a formula with no stored value (open the file in a spreadsheet, and "
                "save it)"
            )
        elif isinstance(cell, str) and _FOOTNOTE.search(cell):
            message = _("{cell} is not a number, as it has a footnote mark or an exponent")
        else:
            message = _("{cell} is not a number")
        super().__init__(message.format(cell=quoted(cell)))


def is_blank(cell: Any) -> bool:
    """Tell whether a cell is empty, or says that nothing was measured."""
    if isinstance(cell, str):
        return _tidy(cell[:_LONGEST]).casefold() in BLANKS
    return pd.isna(cell) is True


def number(cell: Any, decimal: str | None = ".") -> float:
    """Read a cell as one number, or NaN if it is blank. A `ValueError` says why it has none.

    `decimal` is the mark that the cell's neighbours use, or None if they do not tell.
    """
    if cell is None or cell is pd.NA:
        return math.nan
    if isinstance(cell, Real) and not isinstance(cell, bool):
        # Through text, a whole number too large for a float becomes infinite instead of raising.
        return float(str(cell)) if isinstance(cell, int) else float(cell)
    text = _tidy(str(cell))
    if text.casefold() in BLANKS:
        return math.nan
    if re.fullmatch(EITHER, text):
        if "," in text and not decimal:
            raise ValueError(two_readings(text))
        if (decimal or ".") in text:
            return float(text.replace(",", "."))
    grouped = _GROUPED.fullmatch(text)
    if grouped:
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    text = text.replace(",", ".")
    if re.fullmatch(PLAIN, text):
        return float(text)
    raise NotANumber(cell)


def two_readings(text: str) -> str:
    """Say why a number that matches `EITHER` cannot be read."""
    return _("{cell} could be {small} or {large}").format(
        cell=quoted(text), small=text.replace(",", "."), large=re.sub("[.,]", "", text)
    )


def decimal_mark(cells: pd.Series) -> str | None:
    """Find the one decimal mark that these cells show beyond doubt, or None."""
    uncertain = cells.str.contains(r"[0-9]\s*[-–—~～〜至±]")
    if uncertain.any():
        ends = cells[uncertain].str.split(r"\s*[-–—~～〜至±]\s*", regex=True).explode()
        cells = pd.concat([cells[~uncertain], ends.astype("str")])
    clear = cells[~cells.str.fullmatch(EITHER)]
    marks = [
        mark
        for mark, other in (".,", ",.")
        if clear.str.fullmatch(rf"[+-]?[0-9{other}\s'’]*[{mark}][0-9]+").any()
    ]
    return marks[0] if len(marks) == 1 else None


def quoted(cell: Any) -> str:
    """Quote a cell for a message: short, and with control characters spelt out."""
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _tidy(text: str) -> str:
    """Strip a cell's text, and make its full-width characters and minus signs ordinary."""
    # Only widths and spaces are folded: a footnote mark, as in 62², must not become a digit.
    folded = (
        character
        if unicodedata.category(character) == "No"
        else unicodedata.normalize("NFKC", character)
        for character in text
    )
    return (text if text.isascii() else "".join(folded).replace("−", "-")).strip()
