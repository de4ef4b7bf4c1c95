"""From a log that records every round to the cases that a model learns from.

A published case is one place, graded by the worst that happened there. A face log is a census, and
most of its rounds are quiet even in a tunnel that bursts. So the log is divided into lengths of
`REACH` metres, counted from where each face started, and each becomes one case with the worst grade
in it. The cases are then the same however finely the log was cut.
"""

from dataclasses import dataclass

import numpy as np

from rockburst.errors import UserError
from rockburst.model.local.floors import REACH, Ground
from rockburst.site import line
from rockburst.site.log import MatchedLog
from rockburst.tables.stretches import Locations
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.measurements import Measurements

MAX_METRES = 1_000_000
_STEP = int(REACH * line.PER_METRE)


@dataclass(frozen=True, eq=False)
class Cases:
    """A log as cases, in the order in which they were finished.

    Attributes:
        measured: The inputs of each case: those of its least stressed part. So a burst counts
            for the lowest stress that it may have had, and quiet ground for no more than it bore.
        grades: The worst grade in each.
        metres: The length of each. A single station or a named place counts as a whole `REACH`.
            It is 0 for a case that may be only another round of the one before it.
        extents: Its interval of the `line`.
        logged_metres: (cases, grades): the metres of each that were logged at each grade.
        learnable: Whether it has the inputs that the model needs.
        first_of_entries: For each entry of the log, the first case that holds a part of it.
        first_entries: For each case, the first entry that has a part in it.
        unlearnable_entries: For each entry, whether a part of it is in a case without inputs.
    """

    measured: Measurements
    grades: np.ndarray
    metres: np.ndarray
    extents: np.ndarray
    logged_metres: np.ndarray
    learnable: np.ndarray
    first_of_entries: np.ndarray
    first_entries: np.ndarray
    unlearnable_entries: np.ndarray


def log_cases(log: MatchedLog, task: Task) -> Cases:
    """Make the cases of a log that has at least one entry.

    Only a task with stresses, such as the design task, grades a length of drive. For any other,
    the model was trained on rows like the log's own, and each entry is one case.

    Args:
        log: The matched entries.
        task: The model's task, which requires only the inputs that the model reads.
    """
    entries, extents, measured = log.pieces
    if task.stresses:
        pieces, extents, cases = _by_length(log, task)
        entries, measured = entries[pieces], measured[pieces]
        stress = np.nan_to_num(Ground.of(task, measured.values).stress, nan=np.inf)
    else:
        cases, stress = entries, np.zeros(len(entries))

    # A case is finished with its last entry. Those of one long entry follow the face's advance.
    origins = log.runs.origins[log.runs.of_entries[entries]]
    advance = _largest(cases, abs(extents - origins[:, None]).max(axis=1))
    cases = np.argsort(np.lexsort((advance, _largest(cases, entries))))[cases]

    required = [not each.optional for each in task.inputs]
    lacking = np.isnan(measured.values[:, required]).any(axis=1)
    by_stress = np.lexsort((extents[:, 0], stress, lacking, cases))
    least_stressed = by_stress[np.unique(cases[by_stress], return_index=True)[1]]
    grades, has_length = log.entries.grades[entries], log.entries.locations.lengths[entries] > 0
    logged_metres = np.zeros((len(least_stressed), len(task.grades)))
    np.add.at(logged_metres, (cases, grades), line.metres(extents) * has_length)
    spanned = np.c_[-_largest(cases, -extents[:, 0]), _largest(cases, extents[:, 1])]
    metres = np.minimum(logged_metres.sum(axis=1), line.metres(spanned))
    metres = np.where((metres > 0) & task.stresses, metres, REACH)
    first_entries = -_largest(cases, -entries)
    if task.stresses:
        ground = Ground.of(task, measured.values[least_stressed])
        metres[_may_be_rounds(log.entries.locations[first_entries], ground)] = 0
    return Cases(
        measured=measured[least_stressed],
        grades=_largest(cases, grades),
        metres=metres,
        extents=spanned,
        logged_metres=logged_metres,
        learnable=~lacking[least_stressed],
        first_of_entries=-_largest(entries, -cases),
        first_entries=first_entries,
        unlearnable_entries=_largest(entries, lacking[least_stressed][cases].astype(int)) > 0,
    )


def _by_length(log: MatchedLog, task: Task) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Cut the log's pieces at every `REACH`, and group the parts that make up one case.

    A change of ground within such a length starts another case.

    Returns:
        For each part: the position of its piece, its interval, and the number of its case.
    """
    entries, extents, measured = log.pieces
    if line.metres(extents).sum() > MAX_METRES:
        message = _("A log may cover {limit:,} m, and this one covers more. Check its chainages.")
        raise UserError(message.format(limit=MAX_METRES))
    runs = log.runs.of_entries[entries]
    origins = log.runs.origins[runs]
    first, last = ((extents - [0, 1] - origins[:, None]) // _STEP).T
    pieces, steps = line.repeated(last - first + 1)
    starts = origins[pieces] + (first[pieces] + steps) * _STEP
    parts = line.shared(extents[pieces], np.c_[starts, starts + _STEP])

    order = np.lexsort((parts[:, 0], runs[pieces]))
    pieces, parts, starts = pieces[order], parts[order], starts[order]
    changes = Ground.of(task, measured.values[pieces]).changes()
    another = (np.diff(runs[pieces]) != 0) | (np.diff(starts) != 0) | changes
    return pieces, parts, np.r_[0, np.cumsum(another)]


def _may_be_rounds(locations: Locations, ground: Ground) -> np.ndarray:
    """Find the cases that have no chainage, length or name, and repeat the ground before them.

    Each could be a whole `REACH` or a single round, so its being quiet must not lower a plan.
    """
    placeless = ~locations.has_chainage & (locations.lengths == 0) & (locations.places == "")
    return placeless & np.r_[False, ~ground.changes()]


def _largest(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Give the largest of some whole numbers in each group. The groups are numbered from 0."""
    largest = np.full(groups.max() + 1, np.iinfo(np.int64).min)
    np.maximum.at(largest, groups, values)
    return largest
