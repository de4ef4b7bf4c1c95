"""Whether a header spells a name, or only comes close to it."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from rockburst.task.definition import Quantity

LONGEST = 200
"""Only this much of a header is looked at."""
_LOOKALIKES = str.maketrans("ϭбơϴѳɵ", "σσσθθθ")


def folded(text: str) -> str:
    """Put a text in lower case, and make its full-width characters ordinary."""
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=10_000)
def key(header: str) -> str:
    """Reduce a header to what all writers share: no case, spaces or brackets, and σ for sigma."""
    return "".join(words(header))


def words(header: str) -> list[str]:
    """Split a header into its parts. Each Chinese or Greek character is a part of its own."""
    text = folded(header[:LONGEST]).translate(_LOOKALIKES)
    text = text.replace("sigma", "σ").replace("theta", "θ")
    return re.findall(r"[a-zà-ÿа-я]+|\d+|[/%<>+]|[^\W_]", text)


def spellings(quantity: Quantity) -> tuple[str, ...]:
    """List every header that means this quantity beyond doubt."""
    vague = set(map(key, quantity.vague_headers))
    usual = (quantity.symbol, quantity.title, *quantity.headers)
    return (quantity.name, *(each for each in usual if key(each) and key(each) not in vague))


def resembles(header: str, names: Iterable[str]) -> bool:
    """Tell whether a header has one of these names among its words, or is a misspelling of one."""
    runs, stem = _pieces(header[:LONGEST])
    return any(key(name) in runs or _is_typo(stem, _letters(name)) for name in names)


@lru_cache(maxsize=64)
def _pieces(header: str) -> tuple[set[str], str]:
    """Return every run of a header's words, and its letters up to the first bracket."""
    parts = words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", header))
    runs = {
        "".join(parts[start:end])
        for start in range(len(parts))
        for end in range(start + 1, min(start + 12, len(parts)) + 1)
    }
    return runs, _letters(re.split(r"[(\[/（]", header)[0])


@lru_cache(maxsize=10_000)
def _letters(text: str) -> str:
    """Keep only the letters and digits of a text, in lower case."""
    return re.sub(r"[\W_]", "", folded(text))


def _is_typo(typed: str, name: str) -> bool:
    """Tell whether `typed` is `name` with one letter dropped, added, changed or swapped."""
    if len(name) < 3 or abs(len(typed) - len(name)) > 1 or not name.isascii():
        return False
    at = next((i for i, (a, b) in enumerate(zip(typed, name, strict=False)) if a != b), None)
    if at is None:
        return True
    swapped = typed == name[:at] + name[at : at + 2][::-1] + name[at + 2 :]
    dropped = typed[at:] == name[at + 1 :]
    added = typed[at + 1 :] == name[at:]
    # Another last letter is another subscript, and in a short name it makes another word.
    changed = typed[at + 1 :] == name[at + 1 :] and at < len(name) - 1
    doubled = added and at > 0 and typed[at] == typed[at - 1]
    return swapped or dropped or doubled or (len(name) > 4 and (added or changed))
