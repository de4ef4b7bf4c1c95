"""Lists of headers."""

from collections import Counter
from collections.abc import Iterable

from rockburst.task.cells.numerals import quoted
from rockburst.task.text import some

SHOWN = 30


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with a number on each repeat."""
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
    return some([quoted(header) for header in headers if header], most=SHOWN)


def seen(headers: Iterable[str]) -> str:
    return f"Its headers are {listed(headers)}."
