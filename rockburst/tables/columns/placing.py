"""Which column holds which quantity. Where the headers leave a doubt that matters, it is asked."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd

from rockburst.mechanics.derivation import other_ways, routes_of, still_wanted
from rockburst.mechanics.routes import reachable
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.heading import is_value
from rockburst.tables.columns.vocabulary import is_literal
from rockburst.tables.names import listed, seen
from rockburst.tables.options import UNUSED
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Quantity, Task
from rockburst.task.questions import Question
from rockburst.task.spelling import key

_RATIO = re.compile(r"/(?![kmg]?pa|c?m|psi)|ratio|class|grade|比|系数|级")


Place = dict[str | None, Candidate]
"""A quantity's columns by their part. None is the value itself."""


def place_measurements(
    path: Path,
    task: Task,
    known: Mapping[str, Quantity],
    candidates: list[Candidate],
    head: pd.DataFrame,
) -> dict[str, Place]:
    """`head` holds the first rows of the table."""
    headers = head.columns.tolist()
    by_name = defaultdict(list)
    for candidate in candidates:
        by_name[candidate.meaning.name].append(candidate)
    places = {
        name: place for name, each in by_name.items() if (place := _arranged(known[name], each))
    }
    wanted = still_wanted(task, places)
    for name in known:
        if name in wanted and name not in places and by_name[name]:
            raise _which_column(
                path, known, by_name[name], [c for c in candidates if c.meaning.name not in places]
            )
    for name in filter(places.__contains__, task.input_names):
        if rivals := _doubtful_rivals(known[name], places[name], by_name[name], head):
            raise which_of(path, name, [each.header for each in (*places[name].values(), *rivals)])
    possible = reachable(places, routes_of(task))
    # An input whose kind is still open was asked for by its header, so it must be there.
    needed = [each.name for each in task.inputs if not each.optional or each.kind is None]
    if absent := [name for name in needed if name not in possible]:
        taken = {each.header for place in places.values() for each in place.values()}
        ways, instead = other_ways(task, absent, places)
        free = [h for h in headers if h not in taken]
        raise Question(
            "column",
            f"{path.name} has no column for {' or '.join(absent)}. {seen(headers)}{ways} "
            f"Which column holds {_words(known[absent[0]])}?",
            {
                f"{name}={header}": header if name in absent else f"none, but {header} holds {name}"
                for name in (absent[0], *instead)
                for header in free
            },
        )
    return places


def _doubtful_rivals(
    quantity: Quantity, place: Place, candidates: list[Candidate], head: pd.DataFrame
) -> list[Candidate]:
    """Columns of numbers such as "UCS soaked", beside one such as "UCS"."""
    if any(each.meaning.chosen or each.header == quantity.name for each in place.values()):
        return []
    return [
        each
        for each in candidates
        if not (each.meaning.sure or _RATIO.search(each.header.casefold()))
        and any(map(is_value, head[each.header]))
    ]


def _arranged(quantity: Quantity, candidates: list[Candidate]) -> Place | None:
    """The columns as one value, a range or a mean with its deviation. None if they are not."""
    sure = [each for each in candidates if each.meaning.sure]
    chosen = [each for each in sure if each.meaning.chosen]
    exact = [each for each in sure if is_literal(quantity) and each.header == quantity.name]
    if whole := [each for each in chosen if not each.meaning.part] or exact:
        sure = [*whole, *(each for each in chosen if each.meaning.part)]
    else:
        named = {each.meaning.part for each in chosen}
        sure = [*chosen, *(each for each in sure if each.meaning.part not in named)]
    parts = [None if each.meaning.part == "mean" else each.meaning.part for each in sure]
    place = dict(zip(parts, sure, strict=True))
    if len(place) < len(sure):
        return None
    # "σθ max" alone is the quantity itself. Beside "σθ min" it is the end of a range.
    if place.keys() == {None, "min"} and "max" in key(place[None].header)[1:]:
        place["max"] = place.pop(None)
    if {"min", "max"} <= place.keys():
        return {part: each for part, each in place.items() if part != "sd"}
    if None in place:
        return {part: each for part, each in place.items() if part in (None, "sd")}
    return None


def which_of(path: Path, name: str, headers: list[str]) -> Question:
    return Question(
        "column",
        f"{path.name} has several columns for {name}: {listed(headers)}. Which one should be used?",
        {f"{name}={header}": header for header in headers},
    )


def _which_column(
    path: Path,
    known: Mapping[str, Quantity],
    rivals: list[Candidate],
    everyone: Iterable[Candidate],
) -> Question:
    name = rivals[0].meaning.name
    rivals = [each for each in rivals if each.meaning.sure] or rivals
    if len(rivals) > 1 and rivals[0].meaning.sure:
        return which_of(path, name, [each.header for each in rivals])
    header = rivals[0].header
    names = [each.meaning.name for each in everyone if each.header == header]
    return Question(
        "column",
        f"In {path.name}, the header {quoted(header)} may mean {' or '.join(names)}, but does not "
        "say so beyond doubt. What does the column hold?",
        {f"{each}={header}": _words(known[each]) for each in names}
        | {f"{UNUSED}={header}": "something else, which is not to be used"},
    )


def _words(quantity: Quantity) -> str:
    words = ", ".join(dict.fromkeys(filter(None, [quantity.label, quantity.title])))
    return f"{words} in {quantity.unit}" if quantity.unit else words
