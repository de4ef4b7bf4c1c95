"""The faces of a site: the ends of its driven ground that are advancing."""

from dataclasses import dataclass

import numpy as np

from rockburst.site import line
from rockburst.site.forecast import NEAR, Forecast
from rockburst.site.reaches import Pieces


@dataclass(frozen=True, eq=False)
class Face:
    """One face, and the ground before it.

    Attributes:
        drive: The number of its drive.
        name: What the log calls it, or "".
        chainage: Where it stands, in metres.
        direction: 1 if it advances towards higher chainages, and otherwise -1.
        entries: The positions of the log's entries that it drove, the earliest first.
        next_pieces: The undriven parts of the table's rows within `NEAR` metres of it.
    """

    drive: int
    name: str
    chainage: float
    direction: int
    entries: np.ndarray
    next_pieces: Pieces


def find_faces(forecast: Forecast) -> list[Face]:
    """Find each end of a logged run that is not its origin and has undriven ground before it."""
    log = forecast.log
    if log is None:
        return []
    runs, faces, reach = log.runs, [], int(NEAR * line.PER_METRE)
    ends = runs.extents.T.ravel()
    directions, numbers = (
        np.repeat([-1, 1], len(runs.origins)),
        np.tile(range(len(runs.origins)), 2),
    )
    windows = np.sort(np.c_[ends, ends + directions * reach], axis=1)
    at_ends, pieces = line.overlapping(windows, forecast.undriven.extents)
    for end in np.unique(at_ends).tolist():
        run, direction = numbers[end], int(directions[end])
        if ends[end] == runs.origins[run]:
            continue
        beyond_origin = (log.intervals.mean(axis=1) - runs.origins[run]) * direction > 0
        entries = np.flatnonzero((runs.of_entries == run) & beyond_origin)
        if not log.entries.locations.lengths[entries].any():
            continue  # Single stations do not show where a face is.
        near = _clipped(forecast.undriven[pieces[at_ends == end]], windows[end])
        name, chainage = log.matches.faces[entries[-1]], float(line.chainage_of(ends[end]))
        faces.append(Face(int(line.drive_of(ends[end])), name, chainage, direction, entries, near))
    # A named face whose log has a gap has moved on from the end before that gap.
    latest = {
        (face.drive, face.name or face.chainage, face.direction): face
        for face in sorted(faces, key=lambda face: face.entries[-1])
    }
    return sorted(latest.values(), key=lambda face: (face.drive, face.chainage))


def _clipped(pieces: Pieces, window: np.ndarray) -> Pieces:
    """Cut pieces down to an interval of the line, and measure them in metres."""
    extents = pieces.extents.clip(*window)
    return Pieces(pieces.rows, extents, line.chainage_of(extents), line.metres(extents))
