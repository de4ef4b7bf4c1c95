"""From `KEY=VALUE` to the settings that a sweep goes through, by Hydra's grammar."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override, QuotedString
from hydra.errors import HydraException

from rockburst.errors import UserError

MAX_POINTS = 100_000
# Hydra's grammar has no place for these characters, unless a value is in quotes.
UNUSUAL = r"[^\x00-\x7f]|[#&!^~;<>`]"
PARENTHESES = r"""\([^()]*\)|[()'"=\\]"""
# What to take as plain text in a value. The first reading that the grammar accepts is used.
READINGS = (
    UNUSUAL,
    rf"{UNUSUAL}|{PARENTHESES}",
    rf"{UNUSUAL}|{PARENTHESES}|(?<!^)\[[^][]*\]",
    rf"{UNUSUAL}|{PARENTHESES}|\[[^][]*\]|\{{[^{{}}]*\}}",
)


@dataclass(frozen=True, eq=False)
class Setting:
    """One value for one key, or one option for one group."""

    key: str
    value: Any
    prefix: str = ""
    """Hydra's `+` or `++` to add the key, or `~` to delete it."""
    source: str = ""
    """The file that gives it, if the command line does not."""

    def __str__(self) -> str:
        value = "" if self.prefix == "~" else f"={written(self.value)}"
        where = f" (in {self.source})" if self.source else ""
        return f"{self.prefix}{self.key}{value}{where}"

    @property
    def inherits(self) -> bool:
        """Whether an option of its own group gives it. A run's name then needs only that option."""
        return self.source.startswith(f"{self.root}/")

    @cached_property
    def root(self) -> str:
        """The top of its key, such as `learner` or `hydra`."""
        return re.split(r"[./]", self.key)[0]

    @cached_property
    def steps(self) -> list[str]:
        """The parts of its dotted key."""
        return self.key.split(".")

    @cached_property
    def keys(self) -> list[str]:
        """Its key or, if its value is a mapping, the key of everything in that."""
        return [key for key, _ in leaves(self.value, self.key)]


def parse_override(argument: str, options: Callable[[str], list[str]]) -> list[Setting]:
    """Read one `KEY=VALUE` argument into a setting for each value that it sweeps.

    Args:
        argument: In Hydra's grammar, except that names with unusual characters need no quotes.
        options: Lists the options of a group, for `glob`.
    """
    override = _parse(argument)
    key, value = _unmasked(override.key_or_group), override.value()
    if override.package is not None:
        raise UserError(f"{argument}: each group has its own place, so `@` cannot move it.")
    if isinstance(value, Glob):
        values: list[Any] = value.filter(options(key))
    elif override.is_interval_sweep():
        raise UserError(f"{argument}: give values with commas between, or a range.")
    elif override.is_sweep_override():
        values = list(islice(override.sweep_iterator(), MAX_POINTS + 1))
    else:
        values = [value]
    if not values:
        raise UserError(f"{argument} gives no value.")
    prefix = argument[: len(argument) - len(argument.lstrip("+~"))]
    return [Setting(key, _unmasked(value), prefix) for value in values]


def leaves(value: Any, key: str) -> Iterator[tuple[str, Any]]:
    """List each value in nested mappings, with its dotted key."""
    if isinstance(value, dict) and value:
        for name, inner in value.items():
            yield from leaves(inner, f"{key}.{name}")
    else:
        yield key, value


def written(value: Any) -> str:
    """Write a value much as one types it on the command line."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(written, value))}]"
    if isinstance(value, dict):
        return f"{{{','.join(f'{key}:{written(inner)}' for key, inner in value.items())}}}"
    return str(value)


def _parse(argument: str) -> Override:
    """Parse `KEY=VALUE` with Hydra's grammar, masking characters that it would reject."""
    key, equals, value = argument.partition("=")
    key = _masked(key, r"[^\x00-\x7f]|[][ ()%]")
    parser = OverridesParser.create()
    for reading in READINGS:
        try:
            return parser.parse_override(key + equals + _masked(value, reading))
        except HydraException:
            continue
    raise UserError(f"Cannot read {argument}. Give KEY=VALUE, with every bracket closed.")


def _masked(text: str, pattern: str) -> str:
    """The text, with what matches the pattern spelt in letters and digits."""
    return re.sub(pattern, lambda found: "".join(f"_u{ord(c)}u_" for c in found[0]), text)


def _unmasked(value: Any) -> Any:
    """The parsed value, with the characters that `_masked` replaced put back."""
    match value:
        case QuotedString():
            return _unmasked(value.text)
        case str():
            return re.sub(r"_u(\d+)u_", lambda found: chr(int(found[1])), value)
        case list():
            return [_unmasked(each) for each in value]
        case dict():
            return {_unmasked(key): _unmasked(each) for key, each in value.items()}
    return value
