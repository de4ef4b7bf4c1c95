"""The columns that are not measurements: which they are, and the sites that they name."""

import re
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

import pandas as pd

from rockburst.tables.columns.candidates import Candidate
from rockburst.tables.columns.headers import Meaning
from rockburst.tables.columns.placing import ColumnsByPart, which_of
from rockburst.tables.columns.unit_sources import unit_columns
from rockburst.tables.columns.vocabulary import (
    BARE_GRADES,
    DESCRIBING,
    LABELS,
    LOCATING,
    MINE_LEVELS,
    PLACE,
    TUNNELS,
)
from rockburst.tables.formats.cells import HEAD_ROWS
from rockburst.task.cells.grades import could_be_grades
from rockburst.task.cells.numerals import BLANKS
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.spelling import folded, key

_OBSERVED = re.compile("observed|observation|(?:observed|burst|rockburst)?damage|实际情况|破坏程度")
_STATION = r"[A-Za-z]*[0-9]*\+[0-9.]+"


def place_labels(
    path: Path,
    task: Task,
    candidates: list[Candidate],
    cells: pd.DataFrame,
    labels: Collection[str],
    taken: Collection[str],
) -> dict[str, ColumnsByPart]:
    """Find the column of each label, or ask which it is.

    Only `labels` are looked for, so that a column that a command ignores cannot stop it. The
    columns that are `taken` hold measurements.
    """
    own = {
        name: [c for c in candidates if c.meaning.name == name and c.header not in taken]
        for name in (*LABELS, *(each.name for each in (*LOCATING, *DESCRIBING)))
    }
    free = [header for header in cells if header not in taken]
    rivals = {}
    if "grade" in labels:
        rivals["grade"] = _grades(path, task, own["grade"], cells, free)
    if "site" in labels:
        sites = _sure(own["site"])
        rivals["site"] = [each for each in sites if key(each.header) == "site"] or sites
    if "chainage" in labels and "chainage" not in task.quantities:
        rivals["chainage"], rivals["chainage_to"] = _ends(
            own["chainage"] or _stations(cells), cells
        )
        rivals |= _locating(task, own, rivals, cells)
        if "site" not in labels:  # A table of cases needs test results, and no judgement.
            rivals["judged_grade"] = _sure(own["judged_grade"])
        rocks = [each for each in _sure(own["rock_unit"]) if each.header not in unit_columns(cells)]
        rivals["rock_unit"] = sorted(rocks, key=lambda each: "unit" not in key(each.header))[:1]
    for name, columns in rivals.items():
        if len(columns) > 1:
            raise which_of(path, name, [each.header for each in columns])
    return {name: {None: columns[0]} for name, columns in rivals.items() if columns}


def read_sites(cells: pd.Series) -> pd.Series:
    """Read each row's site, or NaN where it has none.

    Spellings that differ only in case or spacing are one site, or it would span two folds.
    """
    keys = cells.map({cell: re.sub(r"[\s_-]|\.$", "", folded(cell)) for cell in cells.unique()})
    return cells.groupby(keys).transform("first").str.normalize("NFKC").mask(keys.isin(BLANKS))


def _sure(candidates: list[Candidate]) -> list[Candidate]:
    """Keep the columns that the user named, or else those whose headers leave no doubt."""
    chosen = [each for each in candidates if each.meaning.chosen]
    return chosen or [each for each in candidates if each.meaning.sure]


def _grades(
    path: Path, task: Task, candidates: list[Candidate], cells: pd.DataFrame, free: list[str]
) -> list[Candidate]:
    """The columns that may hold the observed grade. `free` are those with no measurement."""
    sure = [each for each in _sure(candidates) if not each.meaning.part]
    if any(each.meaning.chosen for each in sure):
        return sure
    if task.target:
        alike = [each for each in sure if key(task.target) in map(key, (each.header, each.written))]
        return [each for each in alike if task.target in (each.header, each.written)] or alike
    bare = [each for each in sure if key(each.header) in BARE_GRADES]
    if bare and "plan_for" in cells:
        others = [each.header for each in candidates if key(each.header) != "grade"]
        raise Question(
            "column",
            _(
                "{file} holds a model's answers, so its column 'grade' may be a forecast. "
                "Which column holds the grades that were observed?"
            ).format(file=path.name),
            {f"grade={header}": header for header in [*others, "grade"] if header in cells},
        )
    in_words = [header for header in free if could_be_grades(task, cells[header], numerals=False)]
    if sure == bare and not any(each.header in in_words for each in bare):
        outranking = _grades_in_words(path, in_words, bare, cells)
        if outranking is not None:
            return outranking
    # A bare "Grade" may be a rock mass's, so even a doubtful header may be its rival.
    doubts = [
        each
        for each in candidates
        if re.search("burst|岩爆", folded(each.header))
        or could_be_grades(task, cells[each.header], numerals=False)
    ]
    rivals = list(dict.fromkeys([*sure, *(doubts if bare else [])]))
    if len(rivals) > 1:
        return [each for each in rivals if could_be_grades(task, cells[each.header])] or sure
    return rivals


def _grades_in_words(
    path: Path, in_words: list[str], bare: list[Candidate], cells: pd.DataFrame
) -> list[Candidate] | None:
    """The column of grades where no header says beyond doubt which it is, or None for `bare`.

    Numerals under a `bare` "Level" or "Grade" may be a mine's levels or a rock mass's classes, so
    a column with grades `in_words` outranks them.
    """
    observed = [header for header in in_words if _OBSERVED.fullmatch(key(header))]
    if len(observed) == 1:
        return [Candidate(observed[0], Meaning("grade"))]
    others = [each.header for each in bare]
    if in_words and bare:
        raise which_of(path, "grade", [*in_words, *others])
    in_a_mine = any(key(header) in map(key, PLACE.headers) for header in cells)
    return [] if in_a_mine and list(map(key, others)) == ["level"] else None


def _locating(
    task: Task,
    own: dict[str, list[Candidate]],
    placed: dict[str, list[Candidate]],
    cells: pd.DataFrame,
) -> dict[str, list[Candidate]]:
    """Find the columns that say, beside the chainage, where a row lies and when it was driven."""
    lengths = _sure(own["length"])
    found = {
        "length": lengths if len(lengths) == 1 else [],
        "drive": _sure(own["drive"]),
        # Of two such columns, the later is the finer place, or the day on which a round ended.
        **{name: _sure(own[name])[-1:] for name in ("face", "place", "date")},
    }
    taken = {
        each.header for columns in (placed.get("grade", []), *found.values()) for each in columns
    }
    free = [header for header in cells if header not in taken and header not in task.quantities]
    for header in free:
        column, candidate = cells[header], [Candidate(header, Meaning("drive"))]
        if key(header) in map(key, MINE_LEVELS):
            # Grades taken for levels would cut a tunnel into four drives.
            if not could_be_grades(task, column, numerals=bool(placed["chainage"])):
                found["level"] = candidate
        elif key(header) in map(key, TUNNELS) and not found["drive"] and column.nunique() > 1:
            found["drive"] = candidate
    return found


def _stations(cells: pd.DataFrame) -> list[Candidate]:
    """The one column of stations such as K1+020, which can be nothing else whatever its header."""
    head = cells.head(HEAD_ROWS)
    found = [h for h in head if head[h].str.match(r"[A-Z]*K[0-9]+\+[0-9]").mean() > 0.5]
    return [Candidate(header, Meaning("chainage")) for header in found if len(found) == 1]


def _ends(
    candidates: list[Candidate], cells: pd.DataFrame
) -> tuple[list[Candidate], list[Candidate]]:
    """The columns that may hold where a row starts, and those that may hold where it ends."""
    ends = _sure([each for each in candidates if each.meaning.part == "max"])
    starts = _sure([each for each in candidates if each.meaning.part in (None, "min")])
    if ends:
        return (starts := [c for c in starts if c.meaning.part] or starts), ends if starts else []
    if not starts:
        return [], []
    # One header may span both ends, and a column of dashes between them.
    first, headers = starts[0], cells.columns.tolist()
    spanned = rf"column_\d+|{re.escape(first.header)}_\d"
    for header in headers[headers.index(first.header) + 1 :][:2]:
        if not re.fullmatch(spanned, header):
            break
        given = cells[header].head(HEAD_ROWS).str.normalize("NFKC")
        pattern = _STATION if header.startswith("column_") else f"{_STATION}|[0-9.,]+"
        if given.str.fullmatch(pattern).mean() > 0.5:
            return [first], [replace(first, header=header)]
    return [each for each in starts if not re.fullmatch(spanned, each.header)], []
