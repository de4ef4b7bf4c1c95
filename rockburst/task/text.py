"""Lists that are cut short, and a user's text made safe to show."""

import re
from collections.abc import Collection, Iterable
from itertools import islice

LISTED = 20
"""A message names this many items."""


def some(
    items: Iterable[object], count: int | None = None, most: int = LISTED, separator: str = ", "
) -> str:
    """The first items on one line. Give their `count` if they are only made when needed.

    >>> some("abcde", most=2)
    'a, b and 3 more'
    """
    lines = first(items, count, most)
    return " ".join([separator.join(lines[:most]), *lines[most:]])


def first(items: Iterable[object], count: int | None = None, most: int = LISTED) -> list[str]:
    """The first items, and then how many more there are."""
    if count is None:
        assert isinstance(items, Collection)
        count = len(items)
    return [*map(str, islice(items, most)), *[f"and {count - most:,} more"] * (count > most)]


def printable(text: str) -> str:
    """Control characters would move a terminal's cursor, recolour it, or break a document."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
