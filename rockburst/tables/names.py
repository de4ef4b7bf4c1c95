"""Lists of headers."""

from collections import Counter
from collections.abc import Iterable

from rockburst.task.cells.numerals import quoted
from rockburst.task.language import _
from rockburst.task.text import some

SHOWN = 30


def distinct(names: Iterable[str]) -> list[str]:
    """Make names distinct by a number on each repeat: a, a_2, a_3."""
    taken: dict[str, None] = {}
    counts: Counter[str] = Counter()
    for name in names:
        candidate = name
        while candidate in taken:
            counts[name] += 1
            candidate = f"{name}_{counts[name] + 1}"
        taken[candidate] = None
    return list(taken)


def listed(headers: Iterable[str]) -> str:
    """Quote the first headers on one line, and count the rest."""
    return some([quoted(header) for header in headers if header], most=SHOWN)


def its_headers(headers: Iterable[str]) -> str:
    """Write the sentence that lists a file's headers."""
    return _("Its headers are {headers}.").format(headers=listed(headers))
