"""Lists that are cut short, and a user's text made safe to show."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

from rockburst.task.language import _

LISTED = 20
"""A message names this many items."""


def some(
    items: Iterable[object], count: int | None = None, most: int = LISTED, separator: str = ""
) -> str:
    """Join the first items on one line, and count the rest.

    Give their `count` if they are only made when needed.

    >>> some("abcde", most=2)
    'a, b and 3 more'
    """
    lines = first(items, count, most)
    return " ".join([(separator or _(", ")).join(lines[:most]), *lines[most:]])


def first(items: Iterable[object], count: int | None = None, most: int = LISTED) -> list[str]:
    """List the first items, and then how many more there are."""
    if count is None:
        assert isinstance(items, Collection)
        count = len(items)
    lines = list(map(str, islice(items, most)))
    if count > most:
        lines.append(_("and {count} more").format(count=f"{count - most:,}"))
    return lines


def printable(text: str) -> str:
    """Replace control characters, which would move a terminal's cursor or break a document."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
