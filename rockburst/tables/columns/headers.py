"""What a header means. It is sure only if it is made of known words alone."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from rockburst.mechanics.survey import with_subscripts
from rockburst.tables.columns.vocabulary import ENDS, FILLERS, PARTS, is_literal
from rockburst.task import units
from rockburst.task.definition import Derived, Quantity
from rockburst.task.spelling import key, resembles, spellings, words

MAX_WORDS = 8


@dataclass(frozen=True)
class Meaning:
    """What a header says that its column holds."""

    name: str
    part: str | None = None
    """One of `PARTS`, if the column is not simply the quantity."""
    unit: str | None = None
    sure: bool = True
    """False if the header only resembles the quantity's, so that the user must be asked."""
    chosen: bool = False
    """Whether the user named this column."""
    at_end: bool = False
    """Whether its part is where a stretch starts (`min`) or ends (`max`), and not a bound."""


Word = tuple[str, str]
"""What a piece of a header is (name, vague, part, end, unit or filler), and which of them."""
_COMMON: dict[str, Word] = {
    **{key(word): ("filler", "") for word in FILLERS},
    **{key(word): ("part", part) for part, listed in PARTS.items() for word in listed},
    **{key(word): ("end", part) for part in PARTS for word in PARTS[part] if word in ENDS},
    **{spelling: ("unit", unit) for spelling, unit in units.BY_KEY.items()},
}
_ENDS = tuple(map(key, ENDS))


class HeaderLexicon:
    """The meanings of headers, for one set of quantities."""

    def __init__(self, quantities: Mapping[str, Quantity], suspected: set[str]) -> None:
        """Any header that holds a name of one of the `suspected` quantities may mean it."""
        self.quantities, self._suspected = quantities, suspected
        self._words: dict[str, dict[str, Word]] = defaultdict(dict)
        for name, quantity in quantities.items():
            own = self._words[name]
            own |= {_key(text): ("name", name) for text in spellings(quantity)}
            own |= {_key(text): ("vague", name) for text in quantity.vague_headers}
            own.pop("", None)
            if isinstance(quantity, Derived) and not quantity.unit:
                own["%"] = ("filler", "")
            if quantity.unit and quantity.unit not in units.SPELLINGS:
                own[key(quantity.unit)] = ("unit", quantity.unit)
        self.meanings = lru_cache(maxsize=5_000)(self._meanings)

    def sure(self, header: str) -> list[Meaning]:
        """List the meanings that a header has beyond doubt."""
        return [meaning for meaning in self.meanings(header) if meaning.sure]

    def _meanings(self, header: str) -> list[Meaning]:
        """List the quantities that a header may mean.

        At most one is sure, except that an input known by this header may be a survey's too.
        """
        if header in self.quantities and not is_literal(self.quantities[header]):
            return [Meaning(header)]
        if not re.search(r"[^\W\d]", header) and header not in self.quantities:
            return []
        found = sorted(self._readings(_key(header)), key=lambda reading: reading[0])
        literal = [each for _, each in found if is_literal(self.quantities[each.name])]
        if header in self.quantities:
            literal = [Meaning(header)]
        others = [
            (size, each) for size, each in found if not is_literal(self.quantities[each.name])
        ]
        sizes = [size for size, each in others if each.sure]
        best = [each for size, each in others if each.sure and size == sizes[0]]
        if len(best) == 1 or (literal and literal[0].sure):
            return [*[each for each in literal[:1] if each.sure], *best[:1]]
        doubts = {each.name: replace(each, sure=False) for _, each in found}
        for name in () if doubts else self._suspected:
            quantity = self.quantities[name]
            if resembles(header, (*spellings(quantity), *quantity.vague_headers)):
                doubts[name] = Meaning(name, sure=False)
        return [doubts[name] for name in self.quantities if name in doubts]

    def _readings(self, text: str) -> Iterator[tuple[int, Meaning]]:
        """Yield each meaning whose known words make up the whole text, with their count first."""
        for name, own in self._words.items():
            end = name == "chainage" and (text.startswith(_ENDS) or text.endswith(_ENDS))
            if not (end or any(spelling in text for spelling in own)):
                continue
            pieces = _split(text, _COMMON | own, MAX_WORDS) or ()
            roles = {role for role, _ in pieces}
            parts = {part for role, part in pieces if role in ("part", "end")}
            stated = {unit for role, unit in pieces if role == "unit"}
            named = "name" in roles or (end and bool(parts))
            if not (named or "vague" in roles):
                continue
            quantity = self.quantities[name]
            any_unit = is_literal(quantity) and not quantity.unit
            fits = len(stated) <= 1 and (any_unit or stated <= units.alike(quantity.unit).keys())
            # The strength of a rock is a strength, but the grade of a rock is not that of a burst.
            sure = named and fits and not (name == "grade" and roles != {"name"})
            part = min(parts) if len(parts) == 1 else None
            unit = min(stated, default=None)
            yield len(pieces), Meaning(name, part, unit, sure, at_end="end" in roles)


def is_subheader(cell: str) -> bool:
    """Tell whether a cell holds only a unit, or words such as "min" or "saturated"."""
    return bool(key(cell)) and _split(key(cell), _COMMON, 3) is not None


def unit_in(text: str, wanted: str) -> str | None:
    """Find the last unit that a text names, among those that can be converted to `wanted`."""
    parts, fitting = words(text), units.alike(wanted)
    for end in range(len(parts), 0, -1):
        for start in range(max(end - 4, 0), end):
            unit = units.BY_KEY.get("".join(parts[start:end]))
            if unit in fitting:
                return unit
    return None


def _split(text: str, known: Mapping[str, Word], most: int) -> tuple[Word, ...] | None:
    """Split a text into at most `most` known words, trying long ones first, or give None."""
    if not text:
        return ()
    for end in range(min(len(text), 60) if most else 0, 0, -1):
        rest = _split(text[end:], known, most - 1) if text[:end] in known else None
        if rest is not None:
            return known[text[:end]], *rest
    return None


def _key(header: str) -> str:
    """Reduce a header for comparison, without case or spaces, but keep σH and σh apart."""
    return key(with_subscripts(header[:200]))
