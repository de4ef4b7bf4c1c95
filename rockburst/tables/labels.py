"""The columns that are not measurements: grade, site and chainage."""

import re
import unicodedata

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.schema import GRADES
from rockburst.tables.reader import Table, joined
from rockburst.task.numerals import BLANKS, decimal_mark, number, quoted
from rockburst.task.validation import parse

SCALES = {"0-3": 0, "1-4": 1}
SPELLINGS = (
    ("none", "no", "non", "n", "i", "无"),
    ("light", "weak", "slight", "low", "mild", "minor", "l", "ii", "轻微", "轻", "弱", "轻度"),
    ("moderate", "medium", "m", "iii", "中等", "中", "中度"),
    ("strong", "intense", "high", "heavy", "severe", "violent", "h", "iv", "强烈", "强", "剧烈"),
)
_GRADE = {word: grade for grade, words in enumerate(SPELLINGS) for word in words}
_FILLER = re.compile(r"[\s-]*(?:rock ?)?bursts?|岩爆|级|grade|level|class")
_OPTION = "--grades 0-3 or --grades 1-4 (in a sweep, data.grades=0-3 or data.grades=1-4)"
_STATION = re.compile(r"([a-z]*) ?(\d+) ?\+ ?(\d+)(?:[.,](\d+))?")


def graded(table: Table, scale: str | None) -> tuple[pd.DataFrame, np.ndarray]:
    """Each row's `grade` (0 to 3) and `site`, NaN where blank, and all its problems."""
    grades, problems = np.full(len(table.cells), np.nan), table.problems
    if (cells := table.column("grade")) is not None:
        kinds, spellings = pd.factorize(cells)
        # A totals row must not decide the scale.
        trusted = np.isin(np.arange(len(spellings)), kinds[table.good])
        values, reasons = _grades(spellings.tolist(), trusted, scale, table)
        grades, problems = values[kinds], joined(problems, reasons[kinds])
    return pd.DataFrame({"grade": grades, "site": _sites(table)}, table.cells.index), problems


def chainages(cells: pd.Series) -> np.ndarray:
    """Where each row starts and ends, as (rows, 2). Both are the same unless it gives a span."""
    decimal = decimal_mark(cells)
    return np.array([_span(_folded(cell), decimal) for cell in cells])


def _grades(
    spellings: list[str], trusted: np.ndarray, scale: str | None, table: Table
) -> tuple[np.ndarray, np.ndarray]:
    words = [_FILLER.sub("", _folded(spelling)) for spelling in spellings]
    numbers, _ = parse(words)
    numbers -= _lowest(set(numbers[trusted].tolist()) & {0, 1, 2, 3, 4}, scale, table)
    grades = np.array([_named(word) for word in words], float)
    grades = np.where(np.isin(numbers, range(len(GRADES))), numbers, grades)
    reasons = [
        f"grade: {quoted(spelling)} is not {', '.join(GRADES)} or a known spelling of one"
        if np.isnan(grade) and _folded(spelling) not in BLANKS
        else ""
        for spelling, grade in zip(spellings, grades, strict=True)
    ]
    return grades, np.array(reasons, object)


def _named(text: str) -> float:
    """The grade on which all the words agree, as in "moderate (III)"."""
    grades = {_GRADE.get(word) for word in re.split(r"[\s().]+", text) if word}
    grade = grades.pop() if len(grades) == 1 else None
    return np.nan if grade is None else grade


def _lowest(numbers: set[float], scale: str | None, table: Table) -> int:
    """The number that stands for no rockburst."""
    if scale is not None:
        if scale not in SCALES:
            raise UserError(f"{scale!r} is not a scale of grades. Use {_OPTION}.")
        return SCALES[scale]
    if numbers and (0 in numbers) == (4 in numbers):
        fit = "neither scale" if 0 in numbers else "both scales"
        shown = ", ".join(f"{value:g}" for value in sorted(numbers))
        raise UserError(
            f"The grades in {table.path} ({shown}) fit {fit}, 0 to 3 and 1 to 4. "
            f"Say which it is with {_OPTION}."
        )
    return int(4 in numbers)


def _sites(table: Table) -> pd.Series | float:
    """Spellings that differ only in case or spacing are one site, or it would span two folds."""
    if (cells := table.column("site")) is None:
        return np.nan
    keys = cells.map({cell: re.sub(r"[\s_-]|\.$", "", _folded(cell)) for cell in cells.unique()})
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


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()
