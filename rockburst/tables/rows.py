"""Rows that are not what they seem: repeated headers, shifted lines, summaries and ditto marks."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.columns.header_rows import HeaderRows, is_value, line_of
from rockburst.tables.columns.stated_units import statements
from rockburst.tables.formats.cells import HEAD_ROWS, TABLE_SCORE, Score
from rockburst.task.cells.numerals import PLAIN
from rockburst.task.language import _
from rockburst.task.remarks import remark
from rockburst.task.units import STRESS

DITTOS = ('"', "''", "〃", "″", "”", "“", "„", '-"-', "同上", "ditto", "Ditto", "do.", "idem")
_TOTAL = (
    r"(?:(?:grand|section|tunnel) |sub-? ?)?totals?|sum|summe|gesamt|σ|∑"
    r"|(?:mean|average|m(?:in|ax)(?:imum)?) values?"
    r"|mittelwert|standard deviation|[合总小共] *计|总和|平 *均 *值|均值|最[大小]值|标准差"
)
_STATISTIC = (
    r"(?:(?:overall|weighted|arithmetic|section|tunnel) )?(?:mean|average|avg)"
    r"|median|m(?:in|ax)(?:imum)?|overall"
    r"|std(?:\.? ?dev)?|s\.?d|count|(?:加权)?平 *均值?|中位数|最[大小]"
)
_FOOTNOTE = (
    r"(?:\(?[0-9a-z]\)|\^[0-9a-z]|[*†‡¹²³])\s*\S.{8}|(?:notes?|sources?|remarks?|n\.?b\.?) *[0-9]?:"
    r"|(?:备?注|说明|资料来源)[0-9]?[:：]"
)
_AFTER = r"[.:：]?(?: *[(（].*| (?:of|for|over|length|all)\b.*)?"


def below_header(
    path: Path, grid: pd.DataFrame, header_rows: HeaderRows, score: Score
) -> pd.DataFrame:
    """Take the table's rows, without those that only repeat the header, as at a page break.

    Any other header or unit is refused: the rows below it may mean something else.
    """
    body = grid[grid.index > max(header_rows.rows)]
    head = body.head(HEAD_ROWS).fillna("")
    numeric = [column for column in body if head[column].str.match(r"-?\.?[0-9]").any()]
    worded = body
    for column in numeric[:10]:
        worded = worded[~worded[column].str.fullmatch(r"[-+.,0-9 ]*[0-9]\.?")]
    worded = worded.fillna("")
    repeated = np.logical_or.reduce(
        [worded.eq(row).all(axis=1) for row in header_rows.rows.values()]
    )
    others = worded[~repeated].drop_duplicates().head(1000 if numeric else 0)
    last = body.index.difference(worded.index).max()
    for row, cells in others.T.to_dict("list").items():
        if any(map(is_value, cells)):
            continue
        stated = {each.unit for each in statements(cells)} & STRESS.keys() - {"MPa"}
        if (stated and row < last) or score(cells) > TABLE_SCORE + 1:
            problem = _(
                "{file}, row {row}: a second table starts here. Give each a file or a sheet."
            )
            raise UserError(problem.format(file=path, row=row))
    return body.drop(worded.index[repeated]) if repeated.any() else body


def ragged(body: pd.DataFrame, header_rows: HeaderRows, measured: Collection[str]) -> np.ndarray:
    """Say for each row why its cells may have slipped sideways, or ""."""
    within = body.columns.difference(header_rows.beyond)
    # A line may leave out notes at its end, but a missing number may be missing from anywhere.
    needed = [column for column in within if header_rows.names[column] in measured]
    last = body[within[-1]]
    if last.hasnans and last.dropna().str.fullmatch(PLAIN).mean() > 0.9:
        needed.append(within[-1])
    problems = remark(
        body[needed].isna().any(axis=1).to_numpy(), _("the line has fewer cells than the header")
    )
    problems[body[header_rows.beyond].fillna("").ne("").any(axis=1).to_numpy(bool)] = _(
        "the line has more cells than the header (a decimal comma or a separator outside quotes?)"
    )
    return problems


def summaries(cells: pd.DataFrame, categories: Collection[str], values: np.ndarray) -> np.ndarray:
    """Find the rows that are totals or means of the others.

    "Average" may also describe a rock, so such a word counts only as the first in its row.
    """
    found, first = np.zeros(len(cells), bool), np.ones(len(cells), bool)
    for at, (header, texts) in enumerate(cells.items()):
        if header not in categories and (at < 3 or first.any()):
            words = texts.str.fullmatch(f"(?:{_TOTAL}|{_STATISTIC}){_AFTER}", case=False).to_numpy()
            if words.any() and not words.all():
                totals = texts.str.fullmatch(f"(?:{_TOTAL}){_AFTER}", case=False).to_numpy()
                found |= (words & first) | totals
        first &= (texts == "").to_numpy()
    if len(cells) > 2 and cells.iat[-1, 0] == "":  # A last row with no label may be a total too.
        given = np.isfinite(values[-1]) & (values[-1] != 0)
        sums = np.nansum(values[:-1][~found[:-1]], axis=0)
        found[-1] |= given.sum() > 1 and np.allclose(values[-1, given], sums[given], rtol=1e-3)
    return found


def names_a_statistic(cells: pd.DataFrame) -> np.ndarray:
    """Find the rows in which any cell is a word such as "mean" or "SD"."""
    pattern = f"(?:{_TOTAL}|{_STATISTIC}){_AFTER}"
    return (
        cells.apply(lambda texts: texts.str.fullmatch(pattern, case=False)).any(axis=1).to_numpy()
    )


def footnotes(cells: pd.DataFrame) -> np.ndarray:
    """Find the rows below a table that hold nothing but a note, such as "1) estimated"."""
    found, last = np.zeros(len(cells), bool), cells.tail(HEAD_ROWS).to_numpy().tolist()
    for back, row in enumerate(reversed(last), 1):
        texts = list(filter(None, row))
        if any(map(is_value, texts)) or not re.match(_FOOTNOTE, line_of(texts), re.IGNORECASE):
            break
        found[-back] = True
    return found


def written_out(cells: pd.Series) -> pd.Series:
    """Replace each ditto mark by what stands above it."""
    dittos = cells.isin(DITTOS)
    return cells.mask(dittos).ffill().fillna(cells) if dittos.any() else cells
