"""The unit of a column whose header has none, from a title, a footnote or a column of units."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from rockburst.task import units
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Quantity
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
    plain: bool
    """False if it need not hold for all that the subject names, as above a group of columns."""


def statements(remarks: Iterable[str], plain: bool = True) -> Iterator[Statement]:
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
            yield Statement(unit, worded[-1] if worded else "", remark, plain and not multiple)


def stated_unit(
    path: Path,
    header: str,
    quantity: Quantity,
    said: Iterable[Statement],
    known: Mapping[str, Quantity],
) -> str | None:
    """The unit that the statements give this column, or a `Question` if they leave it open."""
    sizes = units.alike(quantity.unit)
    ranked = [
        (rank, each)
        for each in said
        if each.unit in sizes and (rank := _bearing(each, header, quantity, known))
    ]
    if not ranked:
        return None
    best = max(rank for rank, _ in ranked)
    closest = [each for rank, each in ranked if rank == best]
    options = {sizes[each.unit]: each.unit for each in closest}
    if best == _MAYBE:
        options.setdefault(1.0, quantity.unit)
    if len(options) == 1:
        return closest[0].unit
    raise Question(
        "column",
        f"{path.name} says {' and '.join(dict.fromkeys(quoted(each.remark) for each in closest))}, "
        f"and the header {quoted(header)} has no unit. Which is its unit?",
        {f"{quantity.name}/{unit}={header}": unit for unit in options.values()},
    )


_NOT, _MAYBE, _GENERAL, _KIND, _NAMED = range(5)


def _bearing(
    said: Statement, header: str, quantity: Quantity, known: Mapping[str, Quantity]
) -> int:
    """How closely a statement is about this column."""
    subject = re.sub(r"(?<=[a-z]{4}[^s])s\b", "", said.subject)
    if resembles(subject, (header, *spellings(quantity))):
        return _NAMED if said.plain else _MAYBE
    about_others = _OTHERS.search(subject) or any(
        resembles(subject, spellings(other)) for other in known.values() if other.unit
    )
    everything = _EVERYTHING.search(said.subject) or not subject
    if quantity.unit not in units.STRESS:
        return _GENERAL if everything and said.plain and not about_others else _NOT
    stresses, strengths = _STRESSES.search(subject), _STRENGTHS.search(subject)
    if about_others:
        named_in_full = not _OTHERS.search(subject) and not re.search(
            r"\band\b|[,&和与及]", subject
        )
        return _MAYBE if (stresses or strengths) and not named_in_full else _NOT
    if not said.plain:
        return _MAYBE
    if strengths if _STRENGTHS.search(quantity.title) else stresses:
        return _KIND
    # A strength is a kind of stress, but not the other way round.
    return _GENERAL if stresses or (everything and not strengths) else _MAYBE
