"""Which rows of a table are one case, one rock and one site."""

import numpy as np
import pandas as pd

from rockburst.cases.copies import equal_by_chance, find_copies
from rockburst.cases.groups import certain_rocks, chain, components, equal_rows, rocks
from rockburst.cases.sources import is_own, is_published
from rockburst.task.definition import Task

UNNAMED = "(no site)"


def case_numbers(task: Task, inputs: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
    """Number the different cases. Rows with the same inputs and grade are usually one case.

    But a user's table may be so coarse that different cases are equal by luck, and dropping those
    would change how common each grade is. So unless the task names a rock, which equal rows would
    share, each such row is a case of its own.

    Args:
        task: What the inputs mean.
        inputs: The rows' inputs as an array.
        rows: Their `grade` and `source`.
    """
    lucky = equal_by_chance(inputs) & is_own(rows["source"]) & (not task.rock)
    own_number = np.where(lucky, np.arange(len(rows)), -1)
    return equal_rows(np.column_stack([inputs, rows["grade"], own_number]))


def originals(task: Task, inputs: np.ndarray, rows: pd.DataFrame, kinds: np.ndarray) -> np.ndarray:
    """Find the position of the row that each row repeats, or its own if it repeats none.

    A user's row is also a repeat if it retells a published case with rounded values, and adds no
    input that the case lacks.

    Args:
        task: What the inputs mean.
        inputs: The rows' inputs as an array.
        rows: Their `grade` and `source`.
        kinds: Each row's number from `case_numbers`.
    """
    grades = rows["grade"].to_numpy()
    first = np.unique(kinds, return_index=True)[1]
    own, published = (first[test(rows["source"])[first]] for test in (is_own, is_published))
    pairs = find_copies(task, inputs[own], inputs[published])
    retold, case = own[pairs[0]], published[pairs[1]]
    adds = (np.isnan(inputs[case]) & ~np.isnan(inputs[retold])).any(axis=1)
    same = (grades[retold] == grades[case]) & ~adds
    retold, nearest = np.unique(retold[same], return_index=True)
    first[kinds[retold]] = case[same][nearest]
    return first[kinds]


def rocks_and_sites(
    task: Task, inputs: np.ndarray, named: pd.Series, sources: pd.Series
) -> tuple[np.ndarray, np.ndarray]:
    """Give each distinct case the number of its rock and the name of its site.

    Sites are joined where they share a rock or hold copies of one case, and take the first of
    their names. Simulated sites are known exactly, and are never joined. `named` holds the sites
    as they were written, and may have gaps.
    """
    size, own = len(inputs), is_own(sources)
    copies = np.empty((2, 0), int)
    if own.any():
        copies = find_copies(task, inputs, inputs, chance=1 / size)
        copies = copies[:, own[copies].any(axis=0)]
    rock = components(size, [chain(rocks(task, inputs)), copies])
    if named.isna().all():
        return rock, np.char.add("rock-" if task.rock else "case-", (rock + 1).astype(str))
    # A published site is only the paper that a case was cited from, which others have retold.
    loose = named.isna().to_numpy() | is_published(sources)
    edges = [
        chain(pd.factorize(named)[0]),
        chain(np.where(np.isin(rock, rock[loose]), rock, -1)),
        *([chain(certain_rocks(task, inputs)), copies] if own.any() else []),
    ]
    # Unnamed cases may all be neighbours, so none may be tested on the others as a new site.
    first_name = named.groupby(components(size, edges)).transform("first")
    return rock, first_name.fillna(UNNAMED).to_numpy()
