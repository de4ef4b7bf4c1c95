"""Which of a table's drives, and which of its places, each entry of a log belongs to."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rockburst.site.reaches import Alignment
from rockburst.tables.stretches import Locations
from rockburst.task.spelling import folded

_FACE_WORDS = re.compile(
    r"\b(?:inlet|outlet|entrance|exit|(?:up|down)stream"
    r"|(?:(?:north|south|east|west) )?(?:portal|face)(?: \w{1,2})?)\b"
    r"|(?:进口|出口|[大小]里程|[上下]游)(?:端|方向)?|掌子面|工作面|工区"
)
"""A log may give these in place of a drive's name, or after it."""


@dataclass(frozen=True, eq=False)
class Matches:
    """The drive of each entry of a log.

    Attributes:
        drives: The number of the table's drive. Other drives get numbers after the table's.
        faces: The name of the face from which the entry was driven, or "".
        unknown: Whether the entry's drive is not one of the table's.
        ambiguous: Whether that is because it could lie on several of them.
    """

    drives: np.ndarray
    faces: np.ndarray
    unknown: np.ndarray
    ambiguous: np.ndarray


def match_drives(table: Alignment, log: Locations) -> Matches:
    """Match each entry by its drive's name, or else by its prefix, or else by its chainage.

    A name that the table lacks is never taken for another name, since the metres of one tube would
    then be counted as driven in its twin.
    """
    prefixes = [set[str]() for _name in table.drive_names]
    for drive, prefix in set(zip(table.drives.tolist(), table.locations.prefixes, strict=True)):
        prefixes[drive].add(prefix)
    kinds = pd.Series(np.arange(len(log))).groupby([log.drives, log.prefixes]).indices
    one_line = len({(_drive_part(name, prefix), prefix) for name, prefix in kinds}) == 1
    numbers = {_plain(name): number for number, name in enumerate(table.drive_names) if name}

    drives, ambiguous, faces = np.full(len(log), -1), np.zeros(len(log), bool), log.faces.copy()
    for (name, prefix), entries in kinds.items():
        if _plain(name) not in numbers and _FACE_WORDS.search(folded(name)):
            faces[entries] = np.where(faces[entries] == "", name, faces[entries])
        candidates = _candidates(name, prefix, numbers, prefixes, one_line)
        if len(candidates) == 1:
            drives[entries] = candidates[0]
        elif candidates:
            covering = np.array([_covers(table, each, log.spans[entries]) for each in candidates])
            # If some entries could be on either tube, so could those beyond the shorter one's end.
            ambiguous[entries] = (covering.sum(axis=0) > 1).any()
            found = covering.any(axis=0) & ~ambiguous[entries]
            drives[entries] = np.where(found, np.array(candidates)[covering.argmax(axis=0)], -1)
    unknown = drives < 0
    others = pd.factorize(log.drives + " " + log.prefixes)[0]
    return Matches(np.where(unknown, len(prefixes) + others, drives), faces, unknown, ambiguous)


def match_places(table: Alignment, log: Locations, drives: np.ndarray) -> np.ndarray:
    """For each entry with no chainage, give the one row that has its drive and its name, or -1."""
    named = np.flatnonzero((table.locations.places != "") & ~table.locations.has_chainage)
    keys = pd.MultiIndex.from_arrays(
        [table.drives[named], _plain_all(table.locations.places[named])]
    )
    single = ~keys.duplicated(keep=False)
    found = keys[single].get_indexer(pd.MultiIndex.from_arrays([drives, _plain_all(log.places)]))
    return np.where(log.has_chainage, -1, np.r_[named[single], -1][found])


def _candidates(
    name: str, prefix: str, numbers: dict[str, int], prefixes: list[set[str]], one_line: bool
) -> list[int]:
    """List the table's drives that entries with this name and this prefix could lie on.

    Args:
        name: What the log calls their drive.
        prefix: That of their chainages.
        numbers: The table's drives by name.
        prefixes: Those that each of the table's drives has.
        one_line: Whether the whole log is of one drive.
    """
    own_name = _drive_part(name, prefix)
    named = numbers.get(_plain(name), numbers.get(own_name))
    if named is not None:
        agrees = prefix in prefixes[named] or not prefix or prefixes[named] == {""}
        return [named] if agrees else []
    same_prefix = [drive for drive, own in enumerate(prefixes) if prefix in own]
    if prefix and (len(same_prefix) == 1 or not own_name) and same_prefix:
        return same_prefix
    if own_name and (numbers or not one_line):
        return []
    if same_prefix:
        return same_prefix
    # A plain chainage may be on any drive. One with a prefix may be on a table's only, plain one.
    return list(range(len(prefixes))) if one_line and (not prefix or prefixes == [{""}]) else []


def _covers(table: Alignment, drive: int, spans: np.ndarray) -> np.ndarray:
    """Tell which of these spans have their middles between the ends of a drive of the table."""
    own = table.locations.spans[(table.drives == drive) & table.locations.has_chainage]
    middles = spans.mean(axis=1)
    return (middles >= own.min(initial=np.inf)) & (middles <= own.max(initial=-np.inf))


def _drive_part(name: str, prefix: str) -> str:
    """Give what is left of a name without the words for a face. A mere prefix is no name."""
    return "" if name == (prefix or "K") else _plain(_FACE_WORDS.sub("", folded(name)))


def _plain(name: str) -> str:
    """Drop case, spaces and punctuation, but keep the minus sign of a level."""
    return re.sub(r"(?!(?<!\w)-\d)[\W_]", "", folded(name))


def _plain_all(names: np.ndarray) -> list[str]:
    """Drop case, spaces and punctuation from each name, so that names can be compared."""
    return [_plain(name) for name in names]
