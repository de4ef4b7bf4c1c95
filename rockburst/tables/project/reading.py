"""Read the files that describe a site: one table, or the parts of a project."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from rockburst.errors import UserError
from rockburst.mechanics.survey import AZIMUTHS, STRESSES
from rockburst.tables import notes
from rockburst.tables.columns.candidates import HeaderRules
from rockburst.tables.columns.layout import read_layout
from rockburst.tables.formats.cells import TABLE_SCORE, Sheet
from rockburst.tables.formats.files import only_table, read_sheets
from rockburst.tables.names import its_headers, listed
from rockburst.tables.options import ReadOptions
from rockburst.tables.project import parts
from rockburst.tables.project.join import Pieces, Plan, Project
from rockburst.tables.project.joined_table import JoinedTable
from rockburst.tables.project.parts import MEASURED_STRESSES, PROFILE, SPECIMENS, ProjectRules
from rockburst.tables.project.rock import rock_of
from rockburst.tables.project.stress_field import fit_field
from rockburst.tables.quantities import Quantities, read_quantities
from rockburst.tables.reader import DEFAULTS, read_table, table_of
from rockburst.tables.stretches import locate
from rockburst.tables.table import Table
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.remarks import joined

MAX_FILES = 10


def read_files(
    paths: Sequence[Path],
    task: Task,
    options: ReadOptions = DEFAULTS,
    labels: Collection[str] = ("chainage",),
    plan: Plan | None = None,
) -> Table:
    """Read the stretches to grade from one table, or by joining the sheets of a project.

    Args:
        paths: One file, or those that hold a project's profile, specimens and stresses.
        task: What their columns mean.
        options: The answers to earlier questions. They serve all the files.
        labels: Which of `grade` and `chainage` to look for.
        plan: The model's plan, by which a stretch with cover at both ends is split.

    Raises:
        Question: The files could mean several things, and an option would settle which.
        UserError: They cannot be read.
    """
    if len(paths) > MAX_FILES or (len(paths) > 1 and not task.stresses):
        limit = MAX_FILES if task.stresses else 1
        raise UserError(_("Too many files were given. The limit is {limit}.").format(limit=limit))
    if not task.stresses:
        return read_table(paths[0], task, options, labels)
    previews, options = _previews(paths, task, options)
    rules = ProjectRules(task, options)
    sheets = [preview.sheet for preview in previews]
    if len(paths) > 1 or options.parts or _is_project(previews, rules):
        assigned = parts.assign_parts(previews, rules)
        if len(assigned) > 1:
            return _read_project(assigned, task, options, labels, plan)
        sheets = [assigned[PROFILE]]
    if options.rock_units and not options.shared:
        problem = _(
            "{file} has no sheet of specimens, so --rock-unit has no effect. For rock with no "
            "tests, add a column 'Grade by judgement'."
        )
        raise UserError(problem.format(file=paths[0].name))

    plain = HeaderRules(task, options)
    sheet = only_table(sheets, plain.score)
    if len(paths) == 1 and not options.parts and sheet.best_score(plain.score) < TABLE_SCORE:
        return read_table(paths[0], task, options, labels)  # It says what is wrong with the file.
    read = read_quantities(task, read_layout(sheet, plain, labels), options)
    table = table_of(read, options)
    project = Project(read, table.locations)
    pieces = project.split(plan) if read.cover_ends is not None else None
    if pieces is None or len(pieces.rows) == len(table.cells):
        return table
    return _joined(project, pieces, {PROFILE: read}, task, options, labels)


def sheet_names(path: Path, task: Task, options: ReadOptions) -> list[str]:
    """List the sheets of a workbook that hold some table, be it a project's part or a log."""
    sheets = read_sheets(path, ProjectRules(task, options).score, replace(options, sheet=None))
    return [sheet.name for sheet in sheets if sheet.name]


def _previews(
    paths: Sequence[Path], task: Task, options: ReadOptions
) -> tuple[list[parts.Preview], ReadOptions]:
    """A first look at each table in the files. `--sheet` names the profile of a project."""
    rules = ProjectRules(task, options)
    each_file = replace(options, shared=options.shared or len(paths) > 1)
    sheets = [sheet for path in paths for sheet in read_sheets(path, rules.score, each_file)]
    previews = parts.preview_sheets(sheets, rules)
    first = previews[0]
    if options.sheet and len(paths) == 1 and first.part == PROFILE and first.lacks(rules):
        named = {**options.parts, first.name: PROFILE}
        return _previews(paths, task, replace(options, sheet=None, parts=named))
    return previews, options


def _is_project(previews: Sequence[parts.Preview], rules: HeaderRules) -> bool:
    """Whether one workbook has to be joined: it has parts, and no table that stands alone."""
    if len(previews) < 2:
        return False
    profiles = [each for each in previews if each.part == PROFILE]
    has_other_parts = any(each.part in (SPECIMENS, MEASURED_STRESSES) for each in previews)
    if has_other_parts and profiles:
        return any(each.lacks(rules) for each in profiles)
    return bool(profiles or has_other_parts) and all(each.lacks(rules) for each in previews)


def _read_project(
    sheets: Mapping[str, Sheet],
    task: Task,
    options: ReadOptions,
    labels: Collection[str],
    plan: Plan | None,
) -> Table:
    """Read a project's profile, specimens and stresses, and join them into one table."""
    shared, read = replace(options, shared=True), {}
    for part, sheet in sheets.items():
        # A part must have the inputs that no other part can give.
        needed = {"sigma_c"} if part == SPECIMENS or SPECIMENS not in sheets else set()
        if part == MEASURED_STRESSES:
            needed = set()
        own = shared if part == PROFILE else replace(shared, stresses="in-situ")
        own_task = task.requiring(needed)
        layout = read_layout(
            sheet,
            ProjectRules(own_task, own),
            {*labels, "chainage"} if part == PROFILE else ["chainage"],
        )
        read[part] = read_quantities(own_task, layout, own)
    _refuse_idle_options(read, task, options)

    profile = read[PROFILE]
    cells = profile.layout.cells
    everywhere = np.ones(len(cells), bool)
    locations, location_notes = locate(cells, profile.layout.labels, profile.decimal, everywhere)
    project = Project(profile, locations)
    if SPECIMENS in read:
        rock = rock_of(profile, read[SPECIMENS], _needs_no_specimens(profile), options)
        project = replace(project, rock=rock)
    if MEASURED_STRESSES in read:
        project = replace(project, field=fit_field(read[MEASURED_STRESSES]))
    _require_stress(project)
    table = _joined(project, project.split(plan), read, task, options, labels)
    title = profile.layout.sheet.title
    return replace(table, remarks=[*table.remarks, *(f"{title}: {n}" for n in location_notes)])


def _needs_no_specimens(profile: Quantities) -> np.ndarray:
    """Which rows have a strength of their own, or a grade by judgement."""
    layout = profile.layout
    settled = np.zeros(len(layout.cells), bool)
    if "sigma_c" in profile.columns:
        settled |= profile.columns["sigma_c"].filled
    if "judged_grade" in layout.labels:
        settled |= (layout.cells[layout.labels["judged_grade"].header] != "").to_numpy()
    return settled


def _require_stress(project: Project) -> None:
    """Refuse a project in which nothing gives σθ."""
    layout = project.profile.layout
    if project.field and "depth" not in project.profile.columns:
        problem = _("{file} has no column for the cover. Name it with --column depth=HEADER.")
    elif not project.derive_at(*_whole(project)).known["sigma_theta"].origins:
        problem = _(
            "σθ does not follow from {file}. It needs a table of σH and σh, or of σ1 and σ3, by "
            "depth, or columns for the cover and k0."
        )
    else:
        return
    raise UserError(f"{problem.format(file=layout.sheet.title)} {its_headers(layout.cells)}")


def _whole(project: Project) -> tuple[np.ndarray, np.ndarray]:
    """Give the position of each stretch of the profile, and the cover at its deeper end."""
    pieces = project.split(None)
    return pieces.rows, project.cover_of(pieces).max(axis=1)


def _refuse_idle_options(read: Mapping[str, Quantities], task: Task, options: ReadOptions) -> None:
    """Refuse an option that has no effect on any sheet of the project."""
    if options.shared:
        return
    headers = [header for each in read.values() for header in each.layout.cells]
    for header in HeaderRules(task, options).chosen:
        if not any(header.casefold() in each.casefold() for each in headers):
            problem = _("No table of the project has the header {header}.")
            raise UserError(problem.format(header=repr(header)))
    idle = {
        "--rock-unit": options.rock_units and SPECIMENS not in read,
        "--compression": options.compression == "negative"
        and not any(each.negated for each in read.values()),
        "--stresses": options.stresses == "induced" and not read[PROFILE].induced,
    }
    for option in filter(idle.get, idle):
        raise UserError(_("{option} has no effect here. Leave it out.").format(option=option))


def _joined(
    project: Project,
    pieces: Pieces,
    read: Mapping[str, Quantities],
    task: Task,
    options: ReadOptions,
    labels: Collection[str],
) -> Table:
    """Write the joined table, pass it through the reader, and add what only the join knows."""
    own = ReadOptions(grades=options.grades, stresses="in-situ", shared=True)
    rules, source = HeaderRules(task, own), project.profile.layout
    written = JoinedTable(project, pieces, rules)
    options.limits.check(source.sheet.path, rows=len(written.cells))
    # Numbered as in a file with one row of headers, which is how the table is exported.
    rows = [written.cells.columns.tolist(), *written.cells.to_numpy().tolist()]
    grid = pd.DataFrame(rows, range(1, len(rows) + 1), dtype="str")
    layout = read_layout(Sheet(source.sheet.path, grid), rules, labels)
    table = table_of(read_quantities(task, layout, own), replace(own, stresses=None))

    wrong = np.where(written.problems != "", written.problems, table.problems)
    origin = _("{problem} (row {row} of the profile)")
    for at in np.flatnonzero(wrong != ""):
        wrong[at] = origin.format(problem=wrong[at], row=written.cells.iat[at, 0])
    formatting = {part: notes.about_formatting(each.layout) for part, each in read.items()}
    warnings = [warning for found, _remarks in formatting.values() for warning in found]
    warnings += [w for part in (project.rock, project.field) if part for w in part.warnings]
    remarks = joined(np.where(table.good, written.remarks, ""), formatting[PROFILE][1][pieces.rows])
    directed = project.profile.cover_ends is not None
    return replace(
        table,
        sheet=source.sheet.name,
        title=source.title,
        unused=[header for header in written.carried if header in table.unused],
        converted=tuple(name for name in task.input_names if name in table.headers),
        assumptions=joined(remarks, table.assumptions),
        problems=wrong,
        cover=project.cover_of(pieces) if directed else table.cover,
        warnings=list(dict.fromkeys(warnings)),
        remarks=[*_about_the_join(project, pieces, read, written, options), *table.remarks],
        advice="",
        stress_lines=project.field.lines if project.field else (),
        joined=True,
    )


def _about_the_join(
    project: Project,
    pieces: Pieces,
    read: Mapping[str, Quantities],
    written: JoinedTable,
    options: ReadOptions,
) -> Iterator[str]:
    """Say which sheet gave what, and how each was read."""
    sources = {
        PROFILE: _("The stretches are from {file}."),
        SPECIMENS: _("Each rock unit has the mean and the scatter of its specimens in {file}."),
        MEASURED_STRESSES: _("The stresses follow lines fitted to {file}."),
    }
    used: dict[str, Collection[str]] = {
        PROFILE: {*project.profile.columns, *project.profile.layout.labels},
        SPECIMENS: {"rock_unit", *(project.rock.columns if project.rock else ())},
        MEASURED_STRESSES: {"depth", *STRESSES, *AZIMUTHS},
    }
    for part, each in read.items():
        sentences = [sources[part].format(file=each.layout.sheet.title)]
        unused = notes.unused_headers(each.layout, used[part])
        unused = [header for header in unused if part != PROFILE or header not in written.carried]
        if unused:
            sentences.append(_("Columns not used: {headers}.").format(headers=listed(unused)))
        directed = each.cover_ends is not None
        named = set(used[part]) - {"depth"} if directed else used[part]
        yield " ".join([*sentences, *notes.about_cells(each, named, options)])
    if project.field:
        yield from project.field.notes
    if len(pieces.rows) > len(project.locations):
        yield _(
            "The cover changes evenly between the ends of a stretch, which is split where its plan "
            "changes."
        )
    yield _("Rows are numbered as in the joined table, whose first column has the profile's rows.")
