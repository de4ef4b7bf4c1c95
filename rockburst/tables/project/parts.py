"""Which sheet of a project is its profile, which its specimens, and which its stresses."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from rockburst.errors import UserError
from rockburst.mechanics.derivation import routes_of
from rockburst.mechanics.routes import reachable
from rockburst.mechanics.survey import STRESSES
from rockburst.tables.columns.candidates import HeaderRules
from rockburst.tables.columns.header_rows import is_value
from rockburst.tables.formats.cells import HEAD_ROWS, Sheet
from rockburst.tables.names import listed
from rockburst.tables.options import UNUSED
from rockburst.task.language import N_, _
from rockburst.task.questions import Question

PROFILE, SPECIMENS, MEASURED_STRESSES = "profile", "specimens", "stresses"
PARTS = {
    PROFILE: N_("the profile: the stretches, with their cover and rock unit"),
    SPECIMENS: N_("the specimens: test results by rock unit"),
    MEASURED_STRESSES: N_("the stresses: measurements by depth"),
}
_QUESTIONS = {
    PROFILE: N_("Which of these tables is the profile, with the stretches to grade?"),
    SPECIMENS: N_("Which of these tables has the specimens' test results by rock unit?"),
    MEASURED_STRESSES: N_("Which of these tables has the measured stresses by depth?"),
}
_SPAN = r"\d ?[-–—~～至] ?[A-Za-z]*\d*\+\d"


class ProjectRules(HeaderRules):
    """The rules for headers in a project, where a sheet need not name any input."""

    def score(self, row: list[str]) -> int:
        """Score a row as a header. One quantity that it names is enough to make it a table's."""
        sure, doubtful = self.names(row)
        return 2 * len(sure) + len(doubtful) + bool(sure)


@dataclass(frozen=True, eq=False)
class Preview:
    """What the header of a sheet names, before the sheet is read.

    Attributes:
        sheet: The sheet.
        name: What `--part` calls it.
        quantities: The quantities and labels that its header names, or may name.
        has_spans: Whether its rows have a start and an end, unlike boreholes or specimens.
    """

    sheet: Sheet
    name: str
    quantities: Collection[str]
    has_spans: bool

    @property
    def part(self) -> str | None:
        """The part of a project that the sheet looks like, if any."""
        names = set(self.quantities)
        stresses = names.intersection(STRESSES)
        if self.has_spans:
            is_log = {"date", "grade"} <= names and "depth" not in names
            return PROFILE if names & {"rock_unit", "depth"} and not is_log else None
        if "sigma_c" in names:
            return SPECIMENS if "rock_unit" in names and not stresses else None
        return MEASURED_STRESSES if stresses and "depth" in names else None

    def lacks(self, rules: HeaderRules) -> list[str]:
        """List the parts that the sheet, as a profile, cannot do without."""
        known = reachable(self.quantities, routes_of(rules.task))
        needs = {SPECIMENS: "sigma_c", MEASURED_STRESSES: "sigma_theta"}
        if "stress_ratio" in known:
            del needs[MEASURED_STRESSES]
        return [part for part, name in needs.items() if name not in known]


def preview_sheets(sheets: Sequence[Sheet], rules: ProjectRules) -> list[Preview]:
    """Look at the header of each sheet. A sheet is named after its file if that is its only one."""
    previews, paths = [], [sheet.path for sheet in sheets]
    for sheet in sheets:
        head = sheet.cells.head(HEAD_ROWS).fillna("")
        rows = head.to_numpy().tolist()
        at = max(range(len(rows)), key=lambda number: rules.score(rows[number]))
        # A header may take a second row, as where "Chainage" stands above "from" and "to".
        near = [row for row in rows[max(at - 1, 0) : at + 2] if not any(map(is_value, row))]
        header = [cell for row in (rows[at], *near) for cell in row]
        sure, _doubtful = rules.names(header)
        names = sure.union(*rules.names(rows[at]))
        ends = [cell for cell in set(header) if "chainage" in rules.names([cell])[0]]
        written_as_spans = any(head[column].str.contains(_SPAN).any() for column in head)
        has_spans = len(ends) > 1 or written_as_spans or {"chainage", "length"} <= names
        if written_as_spans:
            names.add("chainage")
        if len(set(paths)) == 1:
            name = sheet.name or sheet.path.name
        else:
            name = sheet.path.name if paths.count(sheet.path) == 1 else sheet.title
        previews.append(Preview(sheet, name, names, has_spans))
    return previews


def assign_parts(previews: Sequence[Preview], rules: ProjectRules) -> dict[str, Sheet]:
    """Find the sheet of each part, by the user's word or else by its header. Ask if in doubt."""
    stated = _stated_parts(previews, rules)
    free = [each for each in previews if each.name not in stated]
    whole = {each.sheet.path: each.sheet.path.name for each in free if not each.lacks(rules)}
    if len(whole) > 1:
        problem = _(
            "Each of {files} is a whole table, so they are no parts of one project. Grade one at "
            "a time. If one is the log, give it as that."
        )
        raise UserError(problem.format(files=listed(whole.values())))
    found: dict[str, Preview] = {}
    for part in PARTS:
        named = [each for each in previews if stated.get(each.name) == part]
        if len(named) > 1:
            problem = _("Only one sheet can be {part}, and not {sheets}.")
            sheets = listed(each.name for each in named)
            raise UserError(problem.format(part=repr(part), sheets=sheets))
        likely = named or [each for each in free if each.part == part]
        needed = part == PROFILE or part in found[PROFILE].lacks(rules)
        if not likely and needed:
            likely = [each for each in free if each.part is None]
            if likely:
                raise _which_sheet(part, likely, or_none=part != PROFILE)
        if len(likely) > 1:
            raise _which_sheet(part, likely)
        if likely:
            found[part] = likely[0]
        elif part == PROFILE:
            raise UserError(
                _("None of {sheets} is a profile, with stretches and their rock or cover.").format(
                    sheets=listed(each.name for each in previews)
                )
            )
    _ask_about_idle_files(free, found)
    return {part: preview.sheet for part, preview in found.items()}


def _stated_parts(previews: Sequence[Preview], rules: HeaderRules) -> dict[str, str]:
    """The parts that the user gave, by the name of the sheet."""
    names = {each.name.casefold(): each.name for each in previews}
    stated = {}
    for name, part in rules.options.parts.items():
        if part not in (*PARTS, UNUSED):
            problem = _("{part} is no part of a project. Use one of {parts}.")
            raise UserError(problem.format(part=repr(part), parts=listed([*PARTS, UNUSED])))
        if name.casefold() not in names:
            problem = _("There is no table called {sheet}, only {sheets}.")
            raise UserError(problem.format(sheet=repr(name), sheets=listed(names.values())))
        stated[names[name.casefold()]] = part
    return stated


def _which_sheet(part: str, previews: Sequence[Preview], or_none: bool = False) -> Question:
    """Make the question of which sheet is the profile, the specimens or the stresses."""
    choices = {f"{each.name}={part}": each.name for each in previews}
    for each in previews if or_none else ():
        choices[f"{each.name}={UNUSED}"] = _("not {sheet}").format(sheet=each.name)
    return Question("part", _(_QUESTIONS[part]), choices)


def _ask_about_idle_files(free: Sequence[Preview], found: dict[str, Preview]) -> None:
    """Ask what a file holds if it would go unused, since it has probably been misread."""
    used = {preview.sheet.path for preview in found.values()}
    for each in free:
        if each.sheet.path not in used:
            open_parts = {part: _(words) for part, words in PARTS.items() if part not in found}
            choices = open_parts | {UNUSED: _("something else, which is not to be used")}
            raise Question(
                "part",
                _("What does {sheet} hold?").format(sheet=each.name),
                {f"{each.name}={part}": words for part, words in choices.items()},
            )
