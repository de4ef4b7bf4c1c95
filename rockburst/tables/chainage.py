"""Chainages as people write them, in metres."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rockburst.task import units
from rockburst.task.cells.columns import read_numbers
from rockburst.task.cells.numerals import BLANKS, decimal_mark

_END = r"[a-z.]{0,8}[0-9]*\+[0-9]+(?:[.,][0-9]+)?|[a-z.]{0,8}-?[0-9][0-9.,']*"
_SPAN = (
    rf"^\p{{Han}}*(?P<start>{_END})m?"
    rf"(?:(?:[-–—~〜至到→/]+|to|bis|\.\.+)\p{{Han}}*(?P<end>{_END})m?)?(?:段|\(.*\))?$"
)
_POSITION = (
    r"^(?P<line>[a-z.]*)(?:(?P<whole>[0-9]*)\+(?P<part>[0-9]+)(?:[.,](?P<fraction>[0-9]+))?"
    r"|(?P<number>-?[0-9][0-9.,']*))$"
)
BLOCK = 100_000


def read_spans(
    start: pd.Series,
    end: pd.Series | None = None,
    unit: str | None = None,
    decimal: str | None = None,
) -> np.ndarray:
    """Where each row starts and ends, as (rows, 2). Both are the same unless it gives a span.

    >>> read_spans(pd.Series(["K1+020~+900", "1000至1020", "K2+500"])).tolist()
    [[1020.0, 1900.0], [1000.0, 1020.0], [2500.0, 2500.0]]
    """
    texts = start if end is None else start.where(end.isin(BLANKS), start + "~" + end)
    if texts.str.contains(",", regex=False).any():
        decimal = decimal_mark(texts.drop_duplicates()) or decimal
    blocks = (texts.iloc[at : at + BLOCK] for at in range(0, len(texts), BLOCK))
    return np.concatenate([_spans(block, unit or "m", decimal) for block in blocks])


def _spans(cells: pd.Series, unit: str, decimal: str | None) -> np.ndarray:
    texts = pa.chunked_array(pa.array(cells)).combine_chunks()
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    span = pc.extract_regex(pc.replace_substring(pc.ascii_lower(texts), " ", ""), _SPAN)
    start, origin, step = _positions(pc.struct_field(span, "start"), unit, decimal)
    ends = pc.struct_field(span, "end")
    alone = pc.equal(ends, "").fill_null(True).to_numpy(zero_copy_only=False)
    if alone.all():
        return np.column_stack([start, start])
    end, end_origin, _ = _positions(ends, unit, decimal)
    # After K1+020, both +900 and 900 are short for K1+900. Before it, they could be K2's.
    short = np.isnan(end_origin) & (end < step)
    end = np.where(short, np.where(origin + end >= start, origin + end, np.nan), end)
    end = np.where(alone, start, end)
    return np.column_stack([np.minimum(start, end), np.maximum(start, end)])


def _positions(
    texts: pa.Array, unit: str, decimal: str | None
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """In metres: each position and, for a station, its last full step and the size of a step."""
    found = pc.extract_regex(texts, _POSITION)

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
    sizes = np.select(
        [line.isin(["", "ch", "ch.", "tm"]), line.isin(["k", "km"])], [size, 1e3], np.nan
    )
    plain = number(field("number"), decimal) * sizes
    positions = np.where(np.isnan(within), plain, np.nan_to_num(origin) + within)
    return positions.round(6), origin, np.where(np.isnan(origin), np.nan, step)
