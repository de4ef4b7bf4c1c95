"""The columns that the user has named."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rockburst.errors import UserError
from rockburst.mechanics.survey import ALIASES
from rockburst.tables.columns.header_rows import HeaderRows
from rockburst.tables.columns.headers import HeaderLexicon, Meaning, unit_in
from rockburst.tables.names import its_headers, listed
from rockburst.tables.options import UNUSED
from rockburst.task import units
from rockburst.task.definition import Quantity
from rockburst.task.language import _
from rockburst.task.spelling import key

OPTION = "--column NAME=HEADER (in a sweep, data.columns)"
SUFFIXES = {"min": "min", "max": "max", "sd": "sd", "from": "min", "to": "max"}


def parse_choices(columns: Mapping[str, str], known: Mapping[str, Quantity]) -> dict[str, Meaning]:
    """Read what `--column` says, by header. The name may stand on either side, and carry a unit."""
    chosen: dict[str, Meaning] = {}
    for pair in columns.items():
        first, second = map(str, pair)
        meaning, header = None if second == UNUSED else _named(first, known), second
        if not meaning:
            meaning, header = _named(second, known), first
        if not meaning:
            names = ", ".join([*known, "chainage_to", UNUSED])
            raise UserError(f"In {OPTION}, {first!r} is no NAME. Use one of {names}.")
        # A later answer may add a unit, or leave the column out after all.
        if header in chosen and meaning.name not in (chosen[header].name, UNUSED):
            raise UserError(f"In {OPTION}, {header!r} is given twice.")
        chosen[header] = meaning
    return chosen


def chosen_columns(
    path: Path,
    chosen: Mapping[str, Meaning],
    header_rows: HeaderRows,
    lexicon: HeaderLexicon,
    shared: bool,
) -> dict[int, Meaning]:
    """Find the column of each header that the user named, whole or by any one of its rows.

    If the options are `shared` with another file, a header that this one lacks is passed over.
    """
    found: dict[int, Meaning] = {}
    for header, meaning in chosen.items():
        columns = [column for column, name in header_rows.names.items() if name == header] or [
            column
            for column, parts in header_rows.parts.items()
            if key(header) in map(key, (header_rows.names[column], " ".join(parts), *parts))
        ]
        texts = {column: " ".join(header_rows.parts[column]) for column in columns}
        fitting = [
            column
            for column in columns
            if any(each.name == meaning.name for each in lexicon.meanings(texts[column]))
        ]
        if not columns and shared:
            continue
        if not columns:
            raise UserError(
                _("{file} lacks the header {header}, which was given for {name}. {headers}").format(
                    file=path,
                    header=repr(header),
                    name=meaning.name,
                    headers=its_headers(header_rows.names.values()),
                )
            )
        if meaning.name == UNUSED:
            found |= dict.fromkeys(columns, meaning)
            continue
        columns = fitting or columns
        if len(columns) > 1:
            rivals = listed(header_rows.names[column] for column in columns)
            raise UserError(f"In {OPTION}, {header!r} could be {rivals}. Give one of these.")
        unit = meaning.unit or unit_in(texts[columns[0]], lexicon.quantities[meaning.name].unit)
        found[columns[0]] = replace(meaning, unit=unit)
    return found


def _named(text: str, known: Mapping[str, Quantity]) -> Meaning | None:
    """Read the NAME of `--column`, such as `sigma_c_min/kPa`. None if it names nothing."""
    if text in known or text == UNUSED:
        return Meaning(text, chosen=True)
    name, _slash, unit = text.partition("/")
    stem, _underscore, suffix = name.rpartition("_")
    part = None
    if name not in known and suffix in SUFFIXES:
        name, part = stem, SUFFIXES[suffix]
    name = name if name in known else ALIASES.get(name, "")
    if name not in known:
        return None
    fitting = units.alike(known[name].unit)
    if unit and units.BY_KEY.get(key(unit)) not in fitting:
        if any(key(unit) == key(each.symbol) for each in known.values()) or unit in known:
            return None  # a header such as sigma_theta/sigma_c
        advice = f"is not one of {', '.join(fitting)}" if fitting else f"is no unit of {name}"
        raise UserError(f"In {OPTION}, {unit!r} {advice}.")
    at_end = bool(part) and suffix in ("from", "to")
    return Meaning(name, part, units.BY_KEY.get(key(unit)), chosen=True, at_end=at_end)
