"""The unit of a column whose header has none, from a title, a footnote or a column of units."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from rockburst.tables.columns.plausibility import could_hold
from rockburst.task import units
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Quantity
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import folded, key, resembles, spellings

_EVERYTHING = re.compile(
    r"\b(?:all|alle|values?|werte|units?(?! weight)|einheit(?:en)?|figures|dimensions)\b|单位|均"
)
_STRESSES = re.compile("stress|spannung|应力")
_STRENGTHS = re.compile("strength|festigkeit|强度")
_OTHERS = re.compile(
    r"\be[a-z]?\d*\b|modul|young|pressure|water|pore|cohesion|shear|point load|is50|support|bolt"
    r"|concrete|grout|druck\b|模量|弹模|水压|压力|[黏粘]聚力|点荷载|抗剪|混凝土"
)
_SPELLINGS = sorted(map(folded, units.SPELLINGS), key=len, reverse=True)
_UNIT = re.compile(rf"(?<![a-z/])/?({'|'.join(map(re.escape, _SPELLINGS))})(?![a-z/0-9])")
_ALSO_WORDS = ("bar", "Pa", "m", "deg", "rad")
_LEAD = re.compile(r"(?:\bin|[:=(\[/为]|^|\bunits?|单位)\s*$")
_MULTIPLE = re.compile(r"(?:\bin|[x×*(])\s*(?:10+\d?|thousands?(?: of)?)\s*$")


@dataclass(frozen=True)
class Statement:
    """A unit in a remark, with the words that say what it is the unit of."""

    unit: str
    subject: str
    remark: str
    binding: bool
    """False if it need not hold for all that the subject names, as above a group of columns."""


def statements(remarks: Iterable[str], binding: bool = True) -> Iterator[Statement]:
    """Find the units that lines of prose state, such as "All stresses in kPa"."""
    for remark in remarks:
        text, start = folded(remark[:2000]).replace("^", ""), 0
        for found in _UNIT.finditer(re.sub(r"(?<=[a-z])/(?=[kmg]pa|psi)", "(", text)):
            before, start = text[start : found.start(1)], found.end()
            unit, multiple = units.BY_KEY[key(found[1])], _MULTIPLE.search(before)
            amount = re.search(r"(?<![a-zσ\d])[\d.]+\s*$", before) and not multiple
            if amount or (unit in _ALSO_WORDS and not _LEAD.search(before)):
                continue  # "30 GPa" and "Bar Hill" set no unit.
            clauses = re.split(r"[;(\[。]|\.\s", before)
            worded = [each for each in clauses if key(each) not in ("", "in", "/")]
            yield Statement(unit, worded[-1] if worded else "", remark, binding and not multiple)


def stated_unit(
    path: Path,
    cells: pd.Series,
    quantity: Quantity,
    found: Iterable[Statement],
    known: Mapping[str, Quantity],
) -> str | None:
    """Give the unit that the statements set for a column, or None. Ask if they leave it open."""
    header, sizes = str(cells.name), units.alike(quantity.unit)
    fitting = [each for each in found if each.unit in sizes]
    ranked = [(_relevance(each, header, quantity, known), each) for each in fitting]
    best = max((rank for rank, _each in ranked), default=_NOT)
    if best == _NOT:
        return None
    closest = [each for rank, each in ranked if rank == best]
    options = {sizes[each.unit]: each.unit for each in closest}
    if best == _MAYBE:
        options.setdefault(1.0, quantity.unit)
    possible = [unit for unit in options.values() if could_hold(quantity, cells, unit)]
    choices = possible if possible and best == _MAYBE else list(options.values())
    if len(choices) == 1:
        return choices[0]
    remarks = _(" and ").join(dict.fromkeys(quoted(each.remark) for each in closest))
    question = _("{file} says {remarks}, and the header {header} has no unit. Which is its unit?")
    raise Question(
        "column",
        question.format(file=path.name, remarks=remarks, header=quoted(header)),
        {f"{quantity.name}/{unit}={header}": unit for unit in choices},
    )


_NOT, _MAYBE, _GENERAL, _KIND, _NAMED = range(5)


def _relevance(
    statement: Statement, header: str, quantity: Quantity, known: Mapping[str, Quantity]
) -> int:
    """Rank how surely a stated unit applies to this column, from `_NOT` up to `_NAMED`."""
    subject = re.sub(r"(?<=[a-z]{4}[^s])s\b", "", statement.subject)
    if resembles(subject, (header, *spellings(quantity))):
        return _NAMED if statement.binding else _MAYBE
    about_others = _OTHERS.search(subject) or any(
        resembles(subject, spellings(other)) for other in known.values() if other.unit
    )
    everything = _EVERYTHING.search(statement.subject) or not subject
    if quantity.unit not in units.STRESS:
        return _GENERAL if everything and statement.binding and not about_others else _NOT
    stresses, strengths = _STRESSES.search(subject), _STRENGTHS.search(subject)
    if about_others:
        named_in_full = not _OTHERS.search(subject) and not re.search(
            r"\band\b|[,&和与及]", subject
        )
        return _MAYBE if (stresses or strengths) and not named_in_full else _NOT
    if not statement.binding:
        return _MAYBE
    if strengths if _STRENGTHS.search(quantity.title) else stresses:
        return _KIND
    # A strength is a kind of stress, but not the other way round.
    return _GENERAL if stresses or (everything and not strengths) else _MAYBE
