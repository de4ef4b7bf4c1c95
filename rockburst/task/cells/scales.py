"""Which numeral stands for which grade. Writers differ in where they start to count."""

from dataclasses import dataclass
from typing import Self

from rockburst.errors import UserError
from rockburst.task.definition import Task
from rockburst.task.language import _
from rockburst.task.questions import Question

ROMANS = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi")


@dataclass(frozen=True)
class Numeral:
    """A grade that is written as a number or as a Roman numeral."""

    roman: bool
    value: int

    @classmethod
    def of(cls, text: str) -> Self:
        """Read digits, or a Roman numeral in lower case. An unknown one has the value -1."""
        if text.isdigit():
            return cls(False, int(text))
        return cls(True, ROMANS.index(text) + 1 if text in ROMANS else -1)


def scales(task: Task, roman: bool) -> dict[str, range]:
    """List the scales by the name that `--grades` takes. Each has the numerals from the mildest."""
    count, beyond = len(task.grades), bool(task.grades[-1].beyond)
    if roman:
        mildest, second = task.grade_names[:2]
        return {
            f"roman-{mildest}-first": range(1, count + beyond + 1),
            f"roman-{second}-first": range(count + beyond),
        }
    sizes = range(count, count + beyond + 1)
    numerals = [range(first, first + size) for size in sizes for first in (0, 1)]
    return {f"{each[0]}-{each[-1]}": each for each in numerals}


def chosen_scales(task: Task, names: str | None) -> dict[bool, range]:
    """Look up the scales that the user named, by whether they are Roman. A comma joins two."""
    known = {n: (r, scale) for r in (False, True) for n, scale in scales(task, r).items()}
    listed = str(names).split(",") if names else []
    for name in listed:
        if name not in known:
            raise UserError(
                f"{name!r} is not a scale of grades. --grades (in a sweep, data.grades) takes "
                f"{', '.join(known)}."
            )
    return dict(known[name] for name in listed)


def evident_scale(
    task: Task, roman: bool, values: set[int], firsts: set[int], mildest_apart: bool
) -> range:
    """Find the one scale that a column shows, or raise a `Question`.

    Args:
        values: The numerals that stand alone in a cell.
        firsts: Where the count starts according to cells such as "moderate (III)".
        mildest_apart: Whether the mildest grade is written as a word, so that 1 is the next.
    """
    count, offered = len(task.grades), scales(task, roman)
    values = {value for value in values if 0 <= value <= count + 1}
    evidence = set(firsts)
    if 0 in values or (mildest_apart and 1 in values and not firsts):
        evidence.add(0)
    # The last Roman numeral of a scale is one higher, as both scales have a grade beyond.
    if count + (roman and bool(task.grades[-1].beyond)) in values:
        evidence.add(1)
    yes_or_no = not roman and values == {0, 1} and count > 2 and not firsts
    if not values or (evidence in ({0}, {1}) and not yes_or_no):
        return next(scale for scale in offered.values() if scale.start == min(evidence, default=0))

    shown = ", ".join(
        ROMANS[value - 1].upper() if roman else str(value) for value in sorted(values)
    )
    if yes_or_no:
        question = _("The grades ({grades}) could also mean no and yes. Which scale are they on?")
    elif evidence:
        question = _("The grades ({grades}) fit neither scale. Which scale are they on?")
    else:
        question = _("The grades ({grades}) fit both scales. Which scale are they on?")
    fitting = {name: scale for name, scale in offered.items() if values.issubset(scale)}
    choices = {name: _meaning(task, scale, roman) for name, scale in (fitting or offered).items()}
    raise Question("grades", question.format(grades=shown), choices)


def _meaning(task: Task, scale: range, roman: bool) -> str:
    """Spell out a scale of grades for a question, as in: 0 is none, 1 is light."""
    names = [*task.grade_names, *task.grades[-1].beyond[:1]]
    return _(", ").join(
        _("{numeral} is {grade}").format(
            numeral=ROMANS[value - 1].upper() if roman else value, grade=_(name)
        )
        for value, name in zip(scale, names, strict=False)
        if value or not roman
    )
