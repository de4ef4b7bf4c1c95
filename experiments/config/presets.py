"""A preset's grids, with the command line's values in place of theirs."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from experiments.config.checks.schema import Preset
from experiments.config.composing.overrides import MAX_POINTS, Setting
from experiments.config.options import Config
from rockburst.errors import UserError

NAMED_BY_TAGS = {"preprocess", "sampler", "learner", "fusion", "features"}
SEARCHES = "the preset's `searches`"
Axes = dict[str, list[Setting]]
"""For each key, the settings that are swept."""


@dataclass(frozen=True)
class Combination:
    """The settings of one point."""

    settings: list[Setting]
    tags: dict[str, str]


def expand(preset: Preset, source: str, given: Axes, swept: Axes) -> Iterator[Combination]:
    """List every combination of the values in each of a preset's grids.

    Args:
        preset: The grids.
        source: The name of the preset's file, for messages.
        given: The command line's axes, which replace a grid's, key by key.
        swept: The axes of `hydra.sweeper.params`, which a grid's own replace.
    """
    grids = []
    for grid in preset.grids:
        values = preset.common | grid
        tags = {key: str(value) for key, value in (values.pop("tags", None) or {}).items()}
        grids.append((swept | _axes(values, source), tags))
    size = sum(prod(map(len, (own | given).values())) for own, _ in grids)
    if size > MAX_POINTS:
        raise UserError(f"This sweep has {size:,} points or more, and the limit is {MAX_POINTS:,}.")
    for own, tags in grids:
        kept = [axis for key, axis in own.items() if key not in given]
        for settings in product(*kept, *given.values()):
            # Tags name a grid's model, which is another one if the command line replaced it.
            same = all(
                setting.value in [each.value for each in own[setting.key]]
                for setting in settings
                if setting.key in NAMED_BY_TAGS and setting.key in own
            )
            added_steps = "preprocess" not in own and any(
                setting.key == "preprocess" and setting.value != "none" for setting in settings
            )
            yield Combination(list(settings), tags if same and not added_steps else {})


def defaults(preset: Preset, protocol: str) -> list[Setting]:
    """List the preset's `searches` and `repeats` as settings for a point with this protocol."""
    settings = [Setting(f"tuning.{k}", v, "++", SEARCHES) for k, v in preset.searches.items()]
    repeats = [count for name, count in preset.repeats.items() if name == protocol]
    return settings + [Setting("protocol.repeats", count) for count in repeats]


def _axes(grid: Config, source: str) -> Axes:
    """Turn one grid of a named sweep into a list of settings to try for each key."""
    axes = {}
    for written, values in grid.items():
        key = written.lstrip("+~")
        listed: list[Any] = values if isinstance(values, list) else [values]
        if not listed:
            raise UserError(f"{key} has no value in {source}.")
        axes[key] = [Setting(key, value, written.removesuffix(key), source) for value in listed]
    return axes
