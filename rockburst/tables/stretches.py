"""Where each row of a table lies: on which drive, between which chainages, and from what date."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.chainage import read_chainages
from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.labels import read_sites
from rockburst.tables.dates import read_dates
from rockburst.tables.rows import written_out
from rockburst.task import units
from rockburst.task.cells.columns import read_numbers
from rockburst.task.cells.numerals import BLANKS
from rockburst.task.language import _
from rockburst.task.remarks import row_list


@dataclass(frozen=True, eq=False)
class Locations:
    """The place of each row of a table. Every attribute is an array with an item for each row.

    Attributes:
        drives: The name of the row's tube, adit or level. It is "" where the table names none.
        prefixes: What stands before the row's chainage and names a line, such as ZK, or "".
        spans: (rows, 2): the lower and the higher chainage in metres. They are equal for a single
            station, and NaN for a row with no chainage.
        backwards: Whether the row is written as running towards lower chainages.
        lengths: The row's metres, from its span or else from a column of lengths. 0 is unknown.
        faces: The name of the face from which the row was driven, or "".
        places: The name of a place that has no chainage, such as a stope, or "".
        dates: When the row was driven, or NaT.
    """

    drives: np.ndarray
    prefixes: np.ndarray
    spans: np.ndarray
    backwards: np.ndarray
    lengths: np.ndarray
    faces: np.ndarray
    places: np.ndarray
    dates: np.ndarray

    @classmethod
    def of(cls, count: int, **known: np.ndarray) -> Self:
        """Make the locations of `count` rows from the attributes that are known."""
        unnamed = np.broadcast_to(np.array("", object), count)
        unknown = {
            **dict.fromkeys(("drives", "prefixes", "faces", "places"), unnamed),
            "spans": np.broadcast_to(np.nan, (count, 2)),
            "backwards": np.broadcast_to(False, count),
            "lengths": np.broadcast_to(0.0, count),
            "dates": np.broadcast_to(np.datetime64("NaT", "s"), count),
        }
        if "spans" in known:
            unknown["lengths"] = np.nan_to_num(np.diff(known["spans"])[:, 0]).round(6)
        return cls(**unknown | known)

    def __len__(self) -> int:
        return len(self.drives)

    def __getitem__(self, rows: np.ndarray | slice) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def has_chainage(self) -> np.ndarray:
        """Which rows have a chainage that could be read."""
        return ~np.isnan(self.spans[:, 0])


def locate(
    cells: pd.DataFrame,
    labels: Mapping[str, Candidate],
    decimal: str | None,
    good: np.ndarray,
) -> tuple[Locations, list[str]]:
    """Read where each row lies, and return notes on how that was done.

    Args:
        cells: The table as text, indexed by row number.
        labels: The columns that were found for the chainage, the drive and so on.
        decimal: The file's decimal mark, if it is known.
        good: The rows that the notes may name. The others are listed as wrong anyway.
    """
    texts = {name: cells[each.header] for name, each in labels.items()}
    count, rows, notes = len(cells), cells.index.to_numpy(), []
    ends, prefixes = np.full((count, 2), np.nan), Locations.of(count).prefixes
    if "chainage" in labels:
        start, end = labels["chainage"], labels.get("chainage_to")
        unit = start.meaning.unit or (end.meaning.unit if end else None)
        chainages = read_chainages(texts["chainage"], texts.get("chainage_to"), unit, decimal)
        ends, prefixes = chainages.ends, chainages.prefixes
        notes += _unread_chainages(texts["chainage"], ends, good)

    known = {"drives": _drives(texts, prefixes), "prefixes": prefixes}
    known |= {f"{name}s": _names(texts[name]) for name in ("face", "place") if name in texts}
    if "date" in texts:
        try:
            known["dates"] = read_dates(texts["date"])
        except UserError as error:
            notes.append(_("The dates were not used. {reason}").format(reason=error))

    stated = np.zeros(count)
    if "length" in labels:
        size = units.LENGTH[labels["length"].meaning.unit or "m"]
        stated = read_numbers(texts["length"], decimal).values * size
        stated = np.where((stated > 0) & np.isfinite(stated), stated, 0)
        spanned, header = abs(ends[:, 1] - ends[:, 0]), repr(labels["length"].header)
        wrong = good & (spanned > 0) & (stated > 0) & (abs(spanned - stated) > 1)
        if wrong.any():
            note = _(
                "{header} is not the length between the chainages in {rows}. "
                "The chainages were used."
            )
            notes.append(note.format(header=header, rows=row_list(rows[wrong])))
        if stated.any() and (spanned == 0).any() and not (spanned > 0).any():
            lines = [known[name] for name in ("drives", "faces") if name in known]
            ends[:, 1] += stated * _directions(ends[:, 0], stated, lines)
            note = _("Each stretch starts at its chainage and runs for its {header}.")
            notes.append(note.format(header=header))

    spanned = abs(ends[:, 1] - ends[:, 0]).round(6)
    known["lengths"] = np.where(spanned > 0, spanned, stated)
    known |= {"spans": np.sort(ends, axis=1), "backwards": ends[:, 1] < ends[:, 0]}
    return Locations.of(count, **known), notes


def _unread_chainages(cells: pd.Series, ends: np.ndarray, good: np.ndarray) -> list[str]:
    """Write a note on the rows whose chainage cannot be read, if there are any."""
    unread = good & np.isnan(ends[:, 0]) & ~cells.isin(BLANKS).to_numpy()
    if np.isnan(ends).all():
        note = _("{header} holds no chainage that can be read, so it only names rows.")
        return [note.format(header=repr(cells.name))]
    if unread.any():
        rows = row_list(cells.index.to_numpy()[unread])
        return [_("The chainage cannot be read in {rows}.").format(rows=rows)]
    return []


def _names(cells: pd.Series) -> np.ndarray:
    """Read a column of names, in which case and spacing make no difference. A blank is ""."""
    return read_sites(written_out(cells)).fillna("").to_numpy(object)


def _drives(texts: Mapping[str, pd.Series], prefixes: np.ndarray) -> np.ndarray:
    """Name each row's drive by its level and its own column, and by its chainage's prefix.

    A prefix counts only where it tells rows apart that the columns do not.
    """
    columns = [_group_names(texts[name]) for name in ("level", "drive") if name in texts]
    if not columns:
        if len(set(prefixes)) == 1:
            return Locations.of(len(prefixes)).drives
        return np.where(prefixes == "", "K", prefixes)
    names = columns[0] if len(columns) == 1 else (columns[0] + " " + columns[1]).str.strip()
    own = pd.Series(prefixes, names.index).replace("", None)
    several = own.groupby(names).transform("nunique") > 1
    return names.mask(several, (names + " " + own.fillna("K")).str.strip()).to_numpy(object)


def _group_names(cells: pd.Series) -> pd.Series:
    """Read names that may be written only in the first row of their group.

    A bare number takes its header with it, so that "850" under "Level" becomes "Level 850".
    """
    written = written_out(cells).replace("", None).ffill().fillna("")
    numbers = written.str.fullmatch(r"[-+−]?[0-9.]+ ?m?")
    # Levels at -600 and at 600 are two, although names that differ in a dash are one.
    names = read_sites(written).fillna("")
    return names.mask(numbers, f"{str(cells.name).split('(')[0].strip()} " + written)


def _directions(starts: np.ndarray, lengths: np.ndarray, lines: list[np.ndarray]) -> np.ndarray:
    """Find whether each stretch runs up (1) or down (-1) from its chainage, or neither (0).

    Along each line, the direction is the one in which more stretches end where another starts.
    If both fit as well, it is the direction in which the rows are listed.
    """
    directions = np.zeros(len(starts))
    placed = pd.Series(np.where(np.isnan(starts), np.nan, 0))
    for rows in placed.groupby([placed, *lines]).indices.values():
        own, steps = starts[rows].round(3), np.diff(starts[rows])
        up, down = (np.isin((own + way * lengths[rows]).round(3), own).sum() for way in (1, -1))
        if up != down:
            directions[rows] = np.sign(up - down)
        elif (steps <= 0).all() and steps.any():
            directions[rows] = -1
        elif up or (steps >= 0).all():
            directions[rows] = 1
    return directions
