"""Numbers as people type them."""

import math
import re
import unicodedata
from numbers import Real
from typing import Any

import pandas as pd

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
_LONGEST = 80
NO_VALUE = "is a formula with no stored value (open the file in a spreadsheet, and save it)"


def estimate(cell: Any, decimal: str | None = ".") -> tuple[float, float, float]:
    """A cell as its value, half its range and its deviation. A `ValueError` says why it is none.

    >>> estimate("110-140"), estimate("125 ± 15"), estimate("125")
    ((125.0, 15.0, 0.0), (125.0, 0.0, 15.0), (125.0, 0.0, 0.0))
    """
    text = _tidy(cell) if isinstance(cell, str) and len(cell) <= _LONGEST else ""
    try:
        if found := _DEVIATION.fullmatch(text):
            mean, deviation = number(found[1], decimal), number(found[2], decimal)
            return mean, 0.0, abs(mean) * deviation / 100 if found[3] else deviation
        if not (found := _RANGE.fullmatch(text)):
            return number(cell, decimal), 0.0, 0.0
        low, high = number(found[1], decimal), number(found[2], decimal)
    except NotANumber:
        raise NotANumber(cell) from None
    if low > high:
        raise ValueError(f"{quoted(cell)} is a range that starts above its end")
    return (low + high) / 2, (high - low) / 2, 0.0


class NotANumber(ValueError):
    def __init__(self, cell: Any) -> None:
        formula = isinstance(cell, str) and cell.startswith("=")
        super().__init__(f"{quoted(cell)} {NO_VALUE if formula else 'is not a number'}")


def is_blank(cell: Any) -> bool:
    """Whether a cell is empty, or says that nothing was measured."""
    if isinstance(cell, str):
        return _tidy(cell[:_LONGEST]).casefold() in BLANKS
    return pd.isna(cell) is True


def number(cell: Any, decimal: str | None = ".") -> float:
    """The cell's value, or NaN if it is blank. A `ValueError` says why it has none.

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
            raise ValueError(doubt(text))
        if (decimal or ".") in text:
            return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
    if re.fullmatch(PLAIN, text := text.replace(",", ".")):
        return float(text)
    raise NotANumber(cell)


def doubt(text: str) -> str:
    """Why a number that matches `EITHER` cannot be read."""
    return f"{quoted(text)} could be {text.replace(',', '.')} or {re.sub('[.,]', '', text)}"


def decimal_mark(cells: pd.Series) -> str | None:
    """The one decimal mark that these cells show beyond doubt."""
    if (uncertain := cells.str.contains(r"[0-9]\s*[-–—~～〜至±]")).any():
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
    """A cell as a message shows it: short, and with control characters spelt out."""
    text = str(cell)
    return repr(text if len(text) <= 40 else text[:37] + "...")


def _tidy(text: str) -> str:
    # Only widths and spaces are folded: a footnote mark, as in 62², must not become a digit.
    folded = (
        character
        if unicodedata.category(character) == "No"
        else unicodedata.normalize("NFKC", character)
        for character in text
    )
    return (text if text.isascii() else "".join(folded).replace("−", "-")).strip()
