"""Observed grades as people write them: words, numbers or Roman numerals."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rockburst.task.cells.categories import as_text
from rockburst.task.cells.numerals import is_blank, quoted
from rockburst.task.cells.scales import ROMANS, Numeral, chosen_scales, evident_scale
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.spelling import folded

_FILLER = re.compile(r"[\s-]*(?:rock[ -]?)?bursts?\b|岩爆|级|\b(?:grade|level|class|intensity)\b")
_BETWEEN = re.compile(r"\s*(?:[-–—~〜/至到]|\bto\b|\bor\b)\s*")
_NOUGHT = Numeral(roman=False, value=0)


@dataclass(frozen=True, eq=False)
class Grades:
    """A column of observed grades as it was read."""

    values: np.ndarray
    """Each row's grade, counted from 0. NaN is blank or unreadable."""
    problems: np.ndarray
    """For each row, why its cell is no grade, or ""."""
    notes: list[str]
    """How the cells were read that did not simply name a grade."""


@dataclass(frozen=True)
class _Term:
    """One grade in a cell: a word, a numeral, or both, as in "moderate (III)"."""

    word: int | None
    numeral: Numeral | None


def read_grades(
    task: Task, cells: pd.Series, scale: str | None = None, trusted: np.ndarray | None = None
) -> Grades:
    """Read a column of observed grades.

    Args:
        task: Its grades and their spellings.
        cells: The column.
        scale: The scale of numerals, as `--grades` names it. By default the cells must show it.
        trusted: Which rows may show the scale. By default all.

    Raises:
        Question: The numerals fit more than one scale, or none.
    """
    kinds, distinct = pd.factorize(cells.map(as_text, na_action="ignore").fillna(""))
    texts, words = distinct.tolist(), _words(task)
    cells_terms = [_terms(text, words) for text in texts]
    deciding = np.unique(kinds if trusted is None else kinds[trusted])
    terms = [term for kind in deciding for term in cells_terms[kind]]
    scales, notes = _scales(task, terms, scale)

    worst = len(task.grades) - 1
    values, problems = np.full(len(texts), np.nan), np.full(len(texts), "", object)
    for kind, (text, found) in enumerate(zip(texts, cells_terms, strict=True)):
        ends = [_grade(term, scales) for term in found]
        if ends and None not in ends:
            highest = max(filter(None, ends), default=0)
            values[kind] = grade = min(highest, worst)
            fields = {"cell": quoted(text), "grade": _(task.grade_names[grade])}
            if highest > worst:
                notes.append(
                    _("{cell} was read as {grade}, the worst grade here.").format(**fields)
                )
            elif len(set(ends)) > 1:
                notes.append(
                    _("{cell} was read as {grade}, the higher of the two.").format(**fields)
                )
        elif not is_blank(text):
            problems[kind] = _("grade: {cell} is not {grades} or a known spelling of one").format(
                cell=quoted(text), grades=_(", ").join(map(_, task.grade_names))
            )
    return Grades(values[kinds], problems[kinds], notes)


def could_be_grades(task: Task, cells: pd.Series, numerals: bool = True) -> bool:
    """Tell whether most filled cells are grades on some scale, unlike ore grades or depths.

    With `numerals=False`, only grades in words count.
    """
    words = _words(task)
    found = [_terms(cell, words) for cell in cells[cells != ""].head(200) if not is_blank(cell)]
    most = len(task.grades) + 2
    fitting = [terms for terms in found if terms and (terms[0].numeral or _NOUGHT).value <= most]
    return 2 * sum(numerals or terms[0].word is not None for terms in fitting) > len(found)


def _scales(
    task: Task, terms: list[_Term], scale: str | None
) -> tuple[dict[bool, range], list[str]]:
    """The numerals that stand for the grades, for numbers (False) and Roman numerals (True)."""
    scales, notes = chosen_scales(task, scale), []
    for roman in {term.numeral.roman for term in terms if term.numeral} - scales.keys():
        own = [term for term in terms if term.numeral and term.numeral.roman == roman]
        alone = {term.numeral.value for term in own if term.numeral and term.word is None}
        paired = {t.numeral.value - t.word for t in own if t.numeral and t.word is not None}
        mildest_apart = any(
            term == _Term(0, None) or (roman and term == _Term(None, _NOUGHT)) for term in terms
        )
        if alone:
            scales[roman] = evident_scale(task, roman, alone, paired, mildest_apart)
            if roman:
                one = task.grade_names[1 - scales[roman].start]
                notes.append(_("The Roman numeral I was read as {grade}.").format(grade=_(one)))
    return scales, notes


def _grade(term: _Term, scales: dict[bool, range]) -> int | None:
    """Give a term's grade, or None if its numeral is off the scale or contradicts its word."""
    if term.numeral is None or term.numeral.roman not in scales:
        return term.word
    scale = scales[term.numeral.roman]
    grade = scale.index(term.numeral.value) if term.numeral.value in scale else None
    return grade if term.word in (None, grade) else None


def _words(task: Task) -> dict[str, int]:
    """Map each spelling to its grade. A grade beyond the task's is one above the worst."""
    words = {_bare(word): len(task.grades) for word in task.grades[-1].beyond}
    for position, grade in enumerate(task.grades):
        words |= {_bare(word): position for word in (grade.name, *grade.spellings)}
    return words | {folded(name): position for position, name in enumerate(task.grade_names)}


def _terms(text: str, words: dict[str, int]) -> list[_Term]:
    """Read the grades in a cell: one, two as in "light to moderate", or none at all."""
    for whole in (folded(text), _bare(text)):
        if whole and whole in words:
            return [_Term(words[whole], None)]
    if len(text) > 80:
        return []
    parts = _BETWEEN.split(_bare(text))
    terms = [_term(part, words) for part in parts]
    if len(terms) > 2 or None in terms:
        return []
    first, last = terms[0], terms[-1]
    if first and last and (first.word is None) != (last.word is None):  # as in "III - moderate"
        terms = [_term(" ".join(parts), words)]
    return [term for term in terms if term]


def _term(text: str, words: dict[str, int]) -> _Term | None:
    """Read text as one grade: a word, a numeral or both. Give None if it is no grade."""
    text = re.sub(r"(?<=\d)[.,]0+\b", "", text)
    if text in words:
        return _Term(words[text], None)
    # Where the task's own names are numerals, no other numeral can be a grade.
    numerals = re.findall(r"(?<![a-z\d.,])(?:\d{1,2}|[ivx]+)(?![a-z\d]|[.,]\d)", text)
    if len(numerals) > 1 or any(word.isdigit() or word in ROMANS[:2] for word in words):
        numerals = []
    for numeral in numerals:
        text = re.sub(rf"(?<![a-z]){numeral}(?![a-z])", " ", text)
    parts = [part.strip() for part in re.split(r"[().:,]", text) if part.strip()]
    named = {words.get(part) for part in parts}
    if None in named or len(named) > 1 or not (named or numerals):
        return None
    return _Term(named.pop() if named else None, Numeral.of(numerals[0]) if numerals else None)


def _bare(text: str) -> str:
    """Put a grade's text in lower case, without words such as rockburst, grade or level."""
    return " ".join(_FILLER.sub(" ", folded(text)).split())
