"""Chainages as people write them, in metres."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rockburst.task import units
from rockburst.task.cells.columns import read_numbers
from rockburst.task.cells.numerals import BLANKS, decimal_mark

_END = r"(?:[a-z]+[0-9]k|[a-z.]{0,8})[0-9]*\+[0-9]+(?:[.,][0-9]+)?|[a-z.]{0,8}-?[0-9][0-9.,']*"
_SPAN = (
    rf"^(?P<words>\p{{Han}}*)(?P<start>{_END})m?"
    rf"(?:(?:[-–—~〜至到→/]+|to|bis|\.\.+)\p{{Han}}*(?P<end>{_END})m?)?(?:段|\(.*\))?$"
)
_POSITION = (
    r"^(?P<line>[a-z]+[0-9]k|[a-z.]*)(?:(?P<whole>[0-9]*)\+(?P<part>[0-9]+)(?:[.,](?P<fraction>[0-9]+))?"
    r"|(?P<number>-?[0-9][0-9.,']*))$"
)
_IN_METRES = ("", "ch", "ch.", "tm", "rd", "rd.")
_IN_KILOMETRES = ("k", "km")
_NO_DRIVE = (*_IN_METRES, *_IN_KILOMETRES, "sta", "sta.", "st", "st.")
"""Prefixes that only say that a chainage follows."""
_FOOTNOTE_MARKS = "[⁰¹²³⁴-⁹⁽⁾*†‡]"
BLOCK = 100_000
FARTHEST = 1e8
"""A number of more metres than this is no chainage."""


@dataclass(frozen=True, eq=False)
class Chainages:
    """A column of chainages, or a pair of columns, as it was read."""

    ends: np.ndarray
    """(rows, 2): each row's first and second position in metres, as written. NaN is unreadable."""
    prefixes: np.ndarray
    """What names each row's line, such as ZK or YK. It is "" for a plain K, or for no prefix."""


def read_chainages(
    start: pd.Series,
    end: pd.Series | None = None,
    unit: str | None = None,
    decimal: str | None = None,
) -> Chainages:
    """Read a column of stations or spans, or two columns that hold the ends of spans.

    Args:
        start: The cells, as text.
        end: The cells of the other end, if that has a column of its own.
        unit: That of plain numbers. By default they are metres.
        decimal: The file's decimal mark, if the cells themselves do not show it.

    >>> read_chainages(pd.Series(["K1+020~+900", "1020至1000", "K2+500"])).ends.tolist()
    [[1020.0, 1900.0], [1020.0, 1000.0], [2500.0, 2500.0]]
    >>> read_chainages(pd.Series(["ZK1+020", "YK1+020", "K1+020"])).prefixes.tolist()
    ['ZK', 'YK', '']
    """
    texts = start if end is None else start.where(end.isin(BLANKS), start + "~" + end)
    if texts.str.contains(",", regex=False).any():
        decimal = decimal_mark(texts.drop_duplicates()) or decimal
    blocks = (texts.iloc[at : at + BLOCK] for at in range(0, len(texts), BLOCK))
    ends, prefixes = zip(*(_spans(block, unit or "m", decimal) for block in blocks), strict=True)
    return Chainages(np.concatenate(ends), np.concatenate(prefixes))


def station(prefix: str, metres: float, digits: int = 3) -> str:
    """Write a chainage as a station, to the millimetre, with this many `digits` after its plus.

    >>> station("ZK", 1020.5), station("", 1234, digits=2)
    ('ZK1+020.5', '12+34')
    """
    whole, part = divmod(round(metres, 3), 10**digits)
    return f"{prefix}{whole:.0f}+{part:0{digits + 4}.3f}".rstrip("0").rstrip(".")


def _spans(cells: pd.Series, unit: str, decimal: str | None) -> tuple[np.ndarray, np.ndarray]:
    """Read chainages as (rows, 2) ends in metres, and give each one's prefix, such as ZK."""
    texts = pa.chunked_array(pa.array(cells)).combine_chunks()
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        # The marks go first, because normalising would turn a raised digit into a plain one.
        texts = pc.utf8_normalize(pc.replace_substring_regex(texts, _FOOTNOTE_MARKS, ""), "NFKC")
    span = pc.extract_regex(pc.replace_substring(pc.ascii_lower(texts), " ", ""), _SPAN)
    first = pc.extract_regex(pc.struct_field(span, "start"), _POSITION)
    start, origin, step = _positions(first, unit, decimal)
    prefixes = _prefixes(pc.struct_field(span, "words"), pc.struct_field(first, "line"))
    prefixes[np.isnan(start)] = ""
    ends = pc.struct_field(span, "end")
    alone = pc.equal(ends, "").fill_null(True).to_numpy(zero_copy_only=False)
    if alone.all():
        return np.column_stack([start, start]), prefixes
    end, end_origin, _ = _positions(pc.extract_regex(ends, _POSITION), unit, decimal)
    # After K1+020, both +900 and 900 are short for K1+900. Before it, they could be K2's.
    short = np.isnan(end_origin) & (end < step)
    end = np.where(short, np.where(origin + end >= start, origin + end, np.nan), end)
    end = np.where(alone, start, end)
    both = np.column_stack([start, end])
    return np.where(np.isnan(both).any(axis=1, keepdims=True), np.nan, both), prefixes


def _prefixes(words: pa.Array, letters: pa.Array) -> np.ndarray:
    """Join the Chinese words and the letters that stand before each chainage."""
    words = pc.replace_substring_regex(words.fill_null(""), "里程|桩号", "")
    joined = pc.binary_join_element_wise(words, letters.fill_null(""), pa.scalar("", words.type))
    kinds = joined.dictionary_encode()
    names = ["" if name in _NO_DRIVE else name.upper() for name in kinds.dictionary.to_pylist()]
    return np.array(names, object)[kinds.indices.to_numpy()]


def _positions(
    found: pa.Array, unit: str, decimal: str | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Convert matches of `_POSITION` to metres.

    Returns:
        Each position and, for a station such as K1+020, its last full step and a step's size.
    """

    def field(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(found, name).fill_null(""), dtype="str")

    def number(cells: pd.Series, mark: str | None = ".") -> np.ndarray:
        given, values = (cells != "").to_numpy(), np.full(len(cells), np.nan)
        values[given] = read_numbers(cells[given], mark).values
        return values

    line, part, size = field("line"), field("part"), units.LENGTH[unit]
    # K12+345 counts kilometres. A station without K, such as 12+34, counts hundreds.
    metric = line.str.contains("k").to_numpy()
    hundreds = (part.str.len() == 2).to_numpy() & ~metric
    scale = np.where(metric | (unit != "ft"), 1.0, size)
    step = np.where(hundreds, 100, 1000) * scale
    origin = number(field("whole")) * step
    within = number((part + "." + field("fraction")).where(part != "", "")) * scale
    # A number after other letters, such as S12, is a label and no position.
    sizes = np.select([line.isin(_IN_METRES), line.isin(_IN_KILOMETRES)], [size, 1e3], np.nan)
    plain = number(field("number"), decimal) * sizes
    positions = np.where(np.isnan(within), plain, np.nan_to_num(origin) + within)
    positions = np.where(abs(positions) < FARTHEST, positions, np.nan)
    return positions.round(6), origin, np.where(np.isnan(origin), np.nan, step)
