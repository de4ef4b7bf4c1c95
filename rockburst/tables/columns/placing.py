"""Which column holds which quantity. Where the headers leave a doubt that matters, it is asked."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path

import pandas as pd

from rockburst.mechanics.derivation import routes_of, still_wanted
from rockburst.mechanics.routes import reachable
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.header_rows import is_value
from rockburst.tables.columns.headers import unit_in
from rockburst.tables.columns.plausibility import could_hold, could_hold_in_some_unit
from rockburst.tables.columns.vocabulary import is_literal
from rockburst.tables.names import its_headers, listed
from rockburst.tables.options import UNUSED
from rockburst.task.cells.numerals import quoted
from rockburst.task.definition import Quantity, Task
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import key

_RATIO = re.compile(r"/(?![kmg]?pa|c?m|psi)|ratio|class|grade|比|系数|级")


ColumnsByPart = dict[str | None, Candidate]
"""A quantity's columns by their part. None is the value itself."""


def place_measurements(
    path: Path,
    task: Task,
    known: Mapping[str, Quantity],
    candidates: list[Candidate],
    labels: Collection[str],
    head: pd.DataFrame,
) -> dict[str, ColumnsByPart]:
    """Find the columns of each measured quantity, or ask where a doubt could change an input.

    Args:
        path: The file, for messages.
        task: Its inputs must be given, or follow from what is.
        known: All that a column may hold, by name.
        candidates: All that each column may hold.
        labels: The names among `known` that are not measurements.
        head: The first rows of the table.
    """
    measured = [each for each in candidates if each.meaning.name not in labels]
    by_name = defaultdict(list)
    for candidate in measured:
        by_name[candidate.meaning.name].append(candidate)
    arranged = {name: _arranged(known[name], each) for name, each in by_name.items()}
    places = {name: columns for name, columns in arranged.items() if columns}
    wanted = still_wanted(task, places)
    for name in known:
        if name in wanted and name not in places and by_name[name]:
            fitting = [
                each
                for each in measured
                if each.meaning.name not in places
                if could_hold_in_some_unit(known[each.meaning.name], head[each.header])
            ]
            # A column that resembles an input is asked about even if its values rule that out.
            rivals = [c for c in by_name[name] if c in fitting or name in task.input_names]
            if rivals:
                raise _which_column(path, known, rivals, fitting)
    for name in task.input_names:
        if name in places:
            rivals = _doubtful_rivals(known[name], places[name], by_name[name], head)
            if rivals:
                raise which_of(path, name, [c.header for c in (*places[name].values(), *rivals)])
    possible = reachable(places, routes_of(task))
    # An input whose kind is still open was asked for by its header, so it must be there.
    needed = [each.name for each in task.inputs if not each.optional or each.kind is None]
    absent = [name for name in needed if name not in possible]
    if absent:
        taken = {each.header for columns in places.values() for each in columns.values()}
        if not is_literal(known[absent[0]]):
            taken |= {c.header for c in candidates if c.meaning.sure and c.meaning.name in labels}
        raise _where_is(path, task, known, absent, "depth" in places, head, taken)
    return places


def _where_is(
    path: Path,
    task: Task,
    known: Mapping[str, Quantity],
    absent: list[str],
    has_depth: bool,
    head: pd.DataFrame,
    taken: Collection[str],
) -> Question:
    """Ask for the first of the `absent` inputs, among the columns whose values could be its."""
    quantity, choices = known[absent[0]], {}
    free = [header for header in head if header not in taken]
    for header in free:
        if could_hold(quantity, head[header]):
            choices[f"{quantity.name}={header}"] = header
        elif quantity.unit == "MPa" and not unit_in(header, "MPa"):
            for unit in ("kPa", "psi"):
                if could_hold(quantity, head[header], unit) and not unit_in(header, "m"):
                    choices[f"{quantity.name}/{unit}={header}"] = f"{header} ({unit})"
    sentences = [
        _("{file} has no column for {name}.").format(file=path.name, name=_(" or ").join(absent)),
        its_headers(head),
    ]
    if task.stresses and "sigma_theta" in absent:
        sentences.append(
            _(
                "σθ can also be derived from depth and k0, from σ1 and σ3, from σH, σh and σv, "
                "or from the largest stress."
            )
        )
        for header in free if has_depth else ():
            if could_hold(known["k0"], head[header]):
                choices[f"k0={header}"] = _("none, but {header} holds k0").format(header=header)
    sentences.append(_("Which column holds {quantity}?").format(quantity=_words(quantity)))
    return Question("column", " ".join(sentences), choices)


def _doubtful_rivals(
    quantity: Quantity, place: ColumnsByPart, candidates: list[Candidate], head: pd.DataFrame
) -> list[Candidate]:
    """Find other columns that may hold a quantity, such as "UCS soaked" beside "UCS"."""
    if any(each.meaning.chosen or each.header == quantity.name for each in place.values()):
        return []
    return [
        each
        for each in candidates
        if not (each.meaning.sure or _RATIO.search(each.header.casefold()))
        and any(map(is_value, head[each.header]))
    ]


def _arranged(quantity: Quantity, candidates: list[Candidate]) -> ColumnsByPart | None:
    """Arrange a quantity's columns as a value, a range or a mean and deviation, or give None."""
    sure = [each for each in candidates if each.meaning.sure]
    chosen = [each for each in sure if each.meaning.chosen]
    exact = [c for c in sure if is_literal(quantity) and quantity.name in (c.header, c.written)]
    whole = [each for each in chosen if not each.meaning.part] or exact
    if whole:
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
    """Make the question of which of several columns holds a quantity or a label."""
    question = _("{file} has several columns for {name}: {headers}. Which one should be used?")
    return Question(
        "column",
        question.format(file=path.name, name=name, headers=listed(headers)),
        {f"{name}={header}": header for header in headers},
    )


def _which_column(
    path: Path,
    known: Mapping[str, Quantity],
    rivals: list[Candidate],
    fitting: Iterable[Candidate],
) -> Question:
    """Make the question of which of the `rivals` holds a quantity, or what one of them holds."""
    name = rivals[0].meaning.name
    rivals = [each for each in rivals if each.meaning.sure] or rivals
    if len(rivals) > 1 and rivals[0].meaning.sure:
        return which_of(path, name, [each.header for each in rivals])
    header = rivals[0].header
    names = [each.meaning.name for each in fitting if each.header == header]
    return Question(
        "column",
        _(
            "In {file}, the header {header} may mean {names}, but does not say so beyond doubt. "
            "What does the column hold?"
        ).format(file=path.name, header=quoted(header), names=_(" or ").join(names or [name])),
        {f"{each}={header}": _words(known[each]) for each in names}
        | {f"{UNUSED}={header}": _("something else, which is not to be used")},
    )


def _words(quantity: Quantity) -> str:
    """Describe a quantity for a question, by its symbol, its title and its unit."""
    words = _(", ").join(dict.fromkeys(filter(None, [_(quantity.label), _(quantity.title)])))
    if not quantity.unit:
        return words
    return _("{quantity} in {unit}").format(quantity=words, unit=quantity.unit)
