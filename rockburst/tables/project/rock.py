"""The rock of each stretch of a profile, from the specimens of its rock unit."""

from collections.abc import Mapping
from dataclasses import dataclass
from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.tables.names import its_headers, listed
from rockburst.tables.options import ReadOptions
from rockburst.tables.quantities import Quantities
from rockburst.tables.rows import names_a_statistic, written_out
from rockburst.task.cells.columns import Column, read_numbers
from rockburst.task.cells.numerals import is_blank
from rockburst.task.language import _
from rockburst.task.questions import Question
from rockburst.task.remarks import joined, remark, row_list
from rockburst.task.spelling import key
from rockburst.task.validation import impossible

UNGRADED = "ungraded"
OFFERED = 8
"""A question offers this many units that have specimens."""


@dataclass(frozen=True, eq=False)
class Rock:
    """What the specimens say of each row of a profile.

    Attributes:
        columns: Each tested property, as its unit's mean with the specimens' scatter.
        counts: The number of specimens behind each row's σc.
        judged: The name of the grade that the user gave to a row's unit by judgement, or "".
        remarks: What to beware of in each row, or "".
        warnings: The specimens that were left out.
    """

    columns: dict[str, Column]
    counts: np.ndarray
    judged: np.ndarray
    remarks: np.ndarray
    warnings: list[str]


def rock_of(
    profile: Quantities, specimens: Quantities, settled: np.ndarray, options: ReadOptions
) -> Rock:
    """Give each row of the profile the specimens of its unit, and ask about a unit that has none.

    `settled` marks the rows that need no specimens, having a strength or a grade of their own.
    """
    written, specimen_units = unit_names(profile), unit_names(specimens)
    tests, warnings = _usable_tests(specimens, specimen_units)
    tested = specimen_units[~np.isnan(tests["sigma_c"].values)]
    tested_names = dict(zip(tested.map(key), tested, strict=True))
    keys = written.map(key)
    answers = _answers(profile, written, tested_names, options)
    unmatched = written[~settled & (keys != "") & ~keys.isin([*tested_names, *answers])].unique()
    if len(unmatched):
        raise _which_unit(profile, specimens, unmatched.tolist(), list(tested_names.values()))

    borrowed = {
        unit: key(answer) for unit, answer in answers.items() if key(answer) in tested_names
    }
    sources = keys.map(lambda unit: borrowed.get(unit, unit))
    sources = sources.where(sources.isin(list(tested_names)), "")
    idle = [name for unit, name in tested_names.items() if unit not in set(sources.unique())]
    if idle:  # One of them may be a misspelling, which leaves its unit short of a specimen.
        warning = _("No stretch has the rock unit {units}, so those specimens were not used.")
        warnings.append(warning.format(units=listed(idle)))
    groups = specimen_units.map(key).to_numpy(object)
    columns = {name: _pooled(column, groups, sources) for name, column in tests.items()}
    counts = tested.map(key).value_counts().reindex(sources, fill_value=0).to_numpy()
    grades = {
        u: answer for u, answer in answers.items() if u not in borrowed and answer != UNGRADED
    }
    text = _("takes the specimens of {unit}")
    takes = {unit: text.format(unit=tested_names[source]) for unit, source in borrowed.items()}
    strength = columns["sigma_c"]
    alone = (counts == 1) & (strength.deviations + strength.half_ranges == 0)
    remarks = joined(
        keys.map(lambda unit: takes.get(unit, "")).to_numpy(object),
        remark(alone, _("its unit has one specimen, so the scatter is unknown")),
    )
    judged = keys.map(lambda unit: _(grades.get(unit, ""))).to_numpy(object)
    return Rock(columns, counts, judged, np.where(settled, "", remarks), warnings)


def unit_names(read: Quantities) -> pd.Series:
    """Read each row's rock unit, with "" for a blank. Ask for its column if none was found."""
    layout = read.layout
    if "rock_unit" in layout.labels:
        names = written_out(layout.cells[layout.labels["rock_unit"].header])
        return names.mask(names.map(is_blank), "")
    taken = [each.header for each in layout.labels.values()]
    choices = {
        f"rock_unit={header}": header
        for header, cells in layout.cells.items()
        if header not in taken and header not in layout.headers_of(layout.measurements)
        if not (read_numbers(cells).values % 1 > 0).any()  # Units may be numbered, but not 0.23.
    }
    question = _("{file} has no column for the rock unit. {headers} Which is it?")
    headers = its_headers(layout.cells)
    raise Question("column", question.format(file=layout.sheet.title, headers=headers), choices)


def _usable_tests(specimens: Quantities, units: pd.Series) -> tuple[dict[str, Column], list[str]]:
    """The columns of the task's inputs with wrong values blanked, and a warning about those."""
    task, layout = specimens.task, specimens.layout
    wrong = (units == "").to_numpy() | (layout.ragged != "")
    # A laboratory lists each unit's mean and deviation below its specimens, or in place of them.
    statistics = names_a_statistic(layout.cells)
    wrong |= statistics & units.map(key).isin(units[~statistics].map(key)).to_numpy()
    tests, left_out = {}, wrong.copy()
    properties = [name for name in task.input_names if name not in ("sigma_theta", "depth")]
    for name, column in specimens.columns.items():
        if name in properties and not task.is_category(name):
            faults = column.faults | impossible(task[name], column)
            unusable = wrong | np.isin(np.arange(len(units)), list(faults))
            tests[name] = Column.blank(len(units)).updated(~unusable, column)
            left_out |= unusable
    if not left_out.any():
        return tests, []
    warning = _("Left out of {file}, as a summary, or for a wrong value or no rock unit: {rows}.")
    rows = row_list(units.index.to_numpy()[left_out])
    return tests, [warning.format(file=layout.sheet.title, rows=rows)]


def _pooled(tests: Column, groups: np.ndarray, wanted: pd.Series) -> Column:
    """The mean and the standard deviation of each `wanted` group of specimens.

    A specimen's own range or deviation adds to the scatter. One that is alone keeps it as it is.
    """
    frame = pd.DataFrame(
        {"value": tests.values, "half": tests.half_ranges, "deviation": tests.deviations}
    ).assign(variance=tests.deviations**2 + tests.half_ranges**2 / 3)
    known = ~np.isnan(tests.values)
    grouped = frame[known].groupby(groups[known])
    means = grouped.mean().reindex(wanted)
    between = grouped["value"].var().reindex(wanted).to_numpy()
    alone = np.isnan(between)
    deviations = np.where(alone, means["deviation"], np.sqrt(between + means["variance"]))
    half_ranges = np.where(alone, means["half"], 0)
    values = means["value"].to_numpy()
    return Column(values, np.nan_to_num(half_ranges), np.nan_to_num(deviations), {})


def _answers(
    profile: Quantities, written: pd.Series, tested: Mapping[str, str], options: ReadOptions
) -> dict[str, str]:
    """What the user said of units with no specimens, by the `key` of the unit."""
    untested = {key(name) for name in written.unique()} - tested.keys()
    allowed = [*profile.task.grade_names, UNGRADED]
    answers = {}
    for unit, answer in options.rock_units.items():
        if key(unit) not in untested:
            problem = _("The profile has no rock unit {unit} that lacks specimens.")
            raise UserError(problem.format(unit=repr(unit)))
        if key(answer) not in tested and answer.casefold() not in allowed:
            problem = _("{answer} is neither a unit with specimens nor one of {choices}.")
            raise UserError(problem.format(answer=repr(answer), choices=listed(allowed)))
        answers[key(unit)] = answer.casefold()
    return answers


def _which_unit(
    profile: Quantities, specimens: Quantities, unmatched: list[str], tested: list[str]
) -> Question:
    """Make the question of how to grade the first rock unit that has no specimens."""
    unit = unmatched[0]
    question = _(
        "{file} has no specimens of the rock unit {unit}. How should it be graded?"
    ).format(file=specimens.layout.sheet.title, unit=repr(unit))
    if len(unmatched) > 1:
        later = _("The same will be asked of {units}.").format(units=listed(unmatched[1:]))
        question = f"{question} {later}"
    alike = sorted(tested, key=lambda name: -SequenceMatcher(None, key(name), key(unit)).ratio())
    choices = {
        name: _("with the specimens of {unit}").format(unit=name) for name in alike[:OFFERED]
    }
    for grade in profile.task.grade_names:
        choices[grade] = _("by judgement, as {grade}").format(grade=_(grade))
    choices[UNGRADED] = _("leave it without a grade")
    return Question("rock-unit", question, {f"{unit}={c}": words for c, words in choices.items()})
