"""`rockburst audit`: what is in a table of cases, and what would mislead a model trained on it."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rockburst.app.terminal import printable
from rockburst.cases.downloads import Unavailable
from rockburst.cases.groups import rocks
from rockburst.cases.published import published_rows
from rockburst.cases.table import CASE, assemble, conflicts
from rockburst.errors import UserError
from rockburst.evaluation.protocols import MAX_CASES, MIN_CASES
from rockburst.features import derive
from rockburst.recipe import Protocol
from rockburst.schema import FEATURES, GRADES, INPUTS
from rockburst.tables.labels import graded
from rockburst.tables.reader import Table
from rockburst.task.loading import shipped_task
from rockburst.task.validation import LISTED, listing, row_list

USUAL = {
    "sigma_theta": (2, 300),
    "sigma_c": (15, 350),
    "sigma_t": (0.4, 30),
    "wet": (0.5, 30),
    "stress_ratio": (0.04, 2),
    "brittleness": (4, 80),
}
"""Round bounds on ordinary hard rock. A value outside is possible, but worth a second look."""
RATIO_TOLERANCE = 0.05
UNGRADED = -1


def audit(table: Table, scale: str | None) -> bool:
    """Print the findings. Returns whether no row is wrong."""
    if len(table.cells) > MAX_CASES:
        raise UserError(f"An audit takes up to {MAX_CASES:,} rows, not {len(table.cells):,}.")
    labels, problems = graded(table, scale)
    rows = pd.DataFrame(table.inputs, table.cells.index, list(INPUTS)).join(labels)
    rows = rows[problems == ""].fillna({"grade": UNGRADED}).astype({"grade": int})
    complete = rows.dropna(subset=list(INPUTS))
    cases = complete[complete["grade"] != UNGRADED].drop_duplicates(CASE)
    sections = {
        "Wrong rows": [line.strip() for line in listing(table.rows, problems).splitlines()],
        "Incomplete rows": _incomplete(table, rows),
        "Repeats": _repeats(complete),
        "Conflicting grades": _conflicts(cases),
        "Grade balance": _balance(cases),
        "Sites": _sites(cases),
        "Suspicious values": _suspicious(table, rows, problems == ""),
        "Overlap with the published cases": _overlap(complete),
    }
    print(f"{table.path.name}: {len(table.cells):,} rows, {len(cases):,} distinct graded cases.")
    read = ", ".join(f"{header!r} as {name}" for name, header in table.headers.items())
    print(f"Read {read}.", *table.notes(), sep="\n")
    if len(cases) < MIN_CASES:
        print(f"A sweep needs {MIN_CASES} cases. data.extra adds fewer to the published ones.")
    for title, findings in sections.items():
        print(f"\n{title}", *(f"  {printable(f)}" for f in list(findings) or ["none"]), sep="\n")
    return not problems.any()


def _incomplete(table: Table, rows: pd.DataFrame) -> Iterator[str]:
    gaps = rows[list(INPUTS)].isna().assign(grade=rows["grade"] == UNGRADED)
    for name, gap in gaps.items():
        yield from _finding(f"no {name}, so left out of training", rows.index[gap])
    for note in np.unique(table.derived[table.derived != ""]):
        yield from _finding(note, table.rows[table.derived == note])


def _repeats(rows: pd.DataFrame) -> Iterator[str]:
    if count := rows.duplicated(CASE).sum():
        yield f"{count:,} row(s) repeat an earlier row's inputs and grade, and count once."
    sets = rows[rows.duplicated(CASE, keep=False)].groupby(CASE, sort=False)
    yield from _first([row_list(index.to_numpy()) for index in _indexes(sets)])


def _conflicts(cases: pd.DataFrame) -> Iterator[str]:
    yield from _first(
        [
            "same inputs: "
            + ", ".join(f"row {row} {GRADES[cases.at[row, 'grade']]}" for row in index)
            for index in conflicts(shipped_task(), cases)
        ]
    )


def _balance(cases: pd.DataFrame) -> Iterator[str]:
    counts = np.bincount(cases["grade"], minlength=len(GRADES))
    for grade, count in zip(GRADES, counts, strict=True) if len(cases) else ():
        remark = "" if count else ": a model could not learn this grade"
        yield f"{grade:<8} {count:>6,} {count / len(cases):>4.0%}{remark}"


def _sites(cases: pd.DataFrame) -> Iterator[str]:
    if cases.empty:
        return
    merged = assemble("", shipped_task(), cases).rows
    if cases["site"].isna().all():
        yield f"No site is named. The cases have {merged['rock_group'].nunique():,} different rocks."
        yield "A sweep can keep rocks apart, but cannot tell how a model does at a new site."
        return
    sizes = merged["site"].value_counts()
    yield f"{len(sizes):,} site(s). The largest has {sizes.iloc[0] / len(cases):.0%} of cases."
    if len(sizes) < Protocol.folds:
        yield f"Testing at a new site takes at least {Protocol.folds}."
    yield from _finding("no site, so grouped by rock", cases.index[cases["site"].isna()])
    yield from _first([f"{size:>6,}  {site}" for site, size in sizes.items()])


def _suspicious(table: Table, rows: pd.DataFrame, good: np.ndarray) -> Iterator[str]:
    features = derive(rows[list(INPUTS)].to_numpy())
    for name, values in zip(FEATURES, features.T, strict=True):
        low, high = USUAL[name]
        yield from _finding(f"{name} below {low}", rows.index[values < low])
        yield from _finding(f"{name} above {high}", rows.index[values > high])
        if name not in INPUTS and name in table.numbers:
            # Ratios are often listed to two decimals.
            off = np.abs(table.numbers[name][good] - values) > RATIO_TOLERANCE * values + 0.005
            text = f"{table.headers[name]!r} is over {RATIO_TOLERANCE:.0%} off the inputs' {name}"
            yield from _finding(text, rows.index[off])


def _overlap(rows: pd.DataFrame) -> Iterator[str]:
    try:
        published = published_rows()
    except Unavailable as error:
        yield f"Not checked: {error}"
        return
    both = pd.concat([rows, published], ignore_index=True)[CASE].round(6)
    own = len(rows)

    def shared(kinds: np.ndarray) -> np.ndarray:
        return np.isin(kinds[:own], kinds[own:])

    case, inputs = (shared(both.groupby(k).ngroup().to_numpy()) for k in (CASE, list(INPUTS)))
    other = inputs & ~case & (rows["grade"] != UNGRADED).to_numpy()
    yield from _finding("a published case", rows.index[inputs & ~other])
    yield from _finding("a published case's inputs, with another grade", rows.index[other])
    yield from _finding("a published rock, within 2%", rows.index[shared(rocks(shipped_task(), both[list(INPUTS)].to_numpy())) & ~inputs])


def _finding(text: str, rows: pd.Index | np.ndarray) -> Iterator[str]:
    if len(rows):
        yield f"{text}: {row_list(np.asarray(rows))}"


def _indexes(sets: "pd.api.typing.DataFrameGroupBy") -> list[pd.Index]:
    return sorted(sets.groups.values(), key=min)


def _first(lines: list[str]) -> Iterator[str]:
    yield from lines[:LISTED]
    if len(lines) > LISTED:
        yield f"and {len(lines) - LISTED:,} more"
