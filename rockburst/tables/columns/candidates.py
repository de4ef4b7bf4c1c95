"""What each column of a table holds, or may hold, by its header and by the user's word."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from rockburst.mechanics.ground import CRITERIA_TITLES
from rockburst.tables.columns.choices import parse_choices
from rockburst.tables.columns.header_rows import HeaderRows, is_value
from rockburst.tables.columns.headers import HeaderLexicon, Meaning, unit_in
from rockburst.tables.columns.vocabulary import BARE_GRADES, is_literal, quantities_of
from rockburst.tables.options import UNUSED, ReadOptions
from rockburst.task.definition import Task
from rockburst.task.spelling import key


@dataclass(frozen=True)
class Candidate:
    """A column that holds a quantity, or may."""

    header: str
    meaning: Meaning
    written: str = ""
    """The header as the file has it, without the number that sets a repeated one apart."""


class HeaderRules:
    """What headers mean for one task, given the columns that the user has named."""

    def __init__(self, task: Task, options: ReadOptions) -> None:
        self.task, self.options = task, options
        self.lexicon = _lexicon_of(task.requiring([]))
        self.chosen = parse_choices(options.columns, self.lexicon.quantities)
        self._chosen_by_key = {key(header): meaning for header, meaning in self.chosen.items()}

    def names(self, row: list[str]) -> tuple[set[str], set[str]]:
        """List the quantities that a row of headers names beyond doubt, and those that it may."""
        found = [
            [self._chosen_by_key[key(cell)]]
            if key(cell) in self._chosen_by_key
            else self.lexicon.meanings(cell)
            for cell in row
            if cell in self.task.quantities or not is_value(cell)
        ]
        sure = {meanings[0].name for meanings in found if meanings and meanings[0].sure}
        return sure, {meanings[0].name for meanings in found if meanings} - sure

    def score(self, row: list[str]) -> int:
        """Score a row as a header: two for each quantity that it names, and one for each doubt.

        A row that names none of the task's own quantities scores at most two.
        """
        sure, doubtful = self.names(row)
        score = 2 * len(sure) + len(doubtful)
        return score if (sure | doubtful) & self.task.quantities.keys() else min(score, 2)


@lru_cache(maxsize=8)
def _lexicon_of(task: Task) -> HeaderLexicon:
    """Build a task's lexicon of headers once, since it remembers the headers it has seen."""
    return HeaderLexicon(quantities_of(task), {*task.quantities, "grade"})


def candidates_in(
    task: Task, header_rows: HeaderRows, lexicon: HeaderLexicon, chosen: Mapping[int, Meaning]
) -> Iterator[Candidate]:
    """List all that each column may hold. `chosen` has the columns that the user named."""
    answers = _answers(task) if "plan_for" in header_rows.names.values() else set()
    left: list[Meaning] = []
    for column, header in header_rows.names.items():
        if column in chosen:
            meanings = [chosen[column]] if chosen[column].name != UNUSED else []
        elif header in answers or column in header_rows.beyond:
            meanings = []
        elif header_rows.parts[column]:
            meanings = _meanings(task, column, header_rows, lexicon)
        else:  # The header on its left may span both columns.
            meanings = [
                Meaning(m.name, sure=False) for m in left if m.sure and m.name in task.quantities
            ]
        yield from (
            Candidate(header, meaning, " ".join(header_rows.parts[column])) for meaning in meanings
        )
        left = meanings


def _answers(task: Task) -> set[str]:
    """List the headers in a file of model answers that could be mistaken for measurements."""
    names = {*(each.name for each in task.criteria), *CRITERIA_TITLES, "length"}
    return names | {"grade_low", "grade_high", *(f"used_{name}" for name in task.input_names)}


def _meanings(
    task: Task, column: int, header_rows: HeaderRows, lexicon: HeaderLexicon
) -> list[Meaning]:
    """Find what a column's header means: whole, or by its lower rows with the upper's unit."""
    parts = header_rows.parts[column]
    whole = lexicon.meanings(" ".join(parts))
    if any(each.sure for each in whole):
        return whole
    for start in range(1, len(parts)):
        above, below = " ".join(parts[:start]), " ".join(parts[start:])
        if any(each.name in task.quantities for each in lexicon.sure(above)):
            break
        # Below an unknown group, such as "Rock mass", a bare "Grade" may be anything.
        if key(below) not in BARE_GRADES and lexicon.sure(below):
            return [
                replace(each, unit=each.unit or unit_in(above, lexicon.quantities[each.name].unit))
                for each in lexicon.sure(below)
            ]
    # Nothing is known of the unit of an input that is given by its header, so any will do.
    own = lexicon.sure(header_rows.names[column])
    return [each for each in own if is_literal(lexicon.quantities[each.name])] or whole
