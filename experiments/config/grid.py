"""From a command line and its preset to the points of a sweep."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import Any

from hydra.core.config_loader import ConfigLoader
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override

from experiments.config import rules
from experiments.config.datasets import Datasets
from experiments.config.options import Config, default_loader, option, read, suggestion
from experiments.config.point import Point, make_point
from rockburst.errors import UserError

MAX_POINTS = 100_000
GROUPS = (
    *("data", "sampler", "learner", "fusion", "features", "tuning", "protocol"),
    *("caution", "promotion"),
)
WHOLE_SWEEP = ("experiment", "promotion", "workers", "cache_gb", "registry", "cluster")
NAMED_BY_TAGS = {"sampler", "learner", "fusion", "features"}
Choices = dict[str, list[Any]]


@dataclass(frozen=True)
class Grid:
    points: list[Point]
    arguments: list[str]
    settings: Config
    """What holds for the whole sweep: the keys in `WHOLE_SWEEP`."""
    preset: Config
    notices: list[str]


def read_grid(arguments: list[str], loader: ConfigLoader | None = None) -> Grid:
    loader = loader or default_loader()
    overrides = OverridesParser.create(config_loader=loader).parse_overrides(arguments)
    given = {override.key_or_group: _values(override) for override in overrides}
    for key, values in given.items():
        if len(values) > 1 and key.partition(".")[0] in WHOLE_SWEEP:
            raise UserError(f"{key} takes one value in a sweep.")
    (name,) = given.pop("experiment", [None])
    preset = option(loader, "experiment", name) if name else {}
    composer = _Composer(
        loader, {o.key_or_group for o in overrides if "+" in (o.input_line or "")[:1]}
    )
    datasets = Datasets()

    points: dict[str, Point] = {}
    for chosen, tags in _expand(preset, given):
        config = composer.compose(chosen)
        point = make_point(config, datasets.load(config["data"]), tags, loader)
        if point.key not in points or tags:
            points[point.key] = point
    composer.check_all_used(given)
    settings = {key: config.get(key) for key in WHOLE_SWEEP} | {"experiment": name}
    return Grid(list(points.values()), arguments, settings, preset, datasets.notices)


def _values(override: Override) -> list[Any]:
    if override.is_delete() or (override.is_sweep_override() and not override.is_discrete_sweep()):
        raise UserError(f"{override.input_line}: give a value, or values with commas between.")
    if not override.is_sweep_override():
        return [override.value()]
    values = list(override.sweep_iterator(Override._convert_value))
    if not values:
        raise UserError(f"{override.input_line} gives no value.")
    return values


def _expand(preset: Config, given: Choices) -> Iterator[tuple[Config, dict[str, str]]]:
    """Each point's settings and tags. The command line replaces a grid's values, key by key."""
    grids = []
    for grid in preset.get("grids", [{}]):
        own = _listed(preset.get("common", {}) | grid)
        (tags,) = own.pop("tags", [{}])
        grids.append((own | given, own, {key: str(value) for key, value in tags.items()}))
    size = sum(prod(map(len, choices.values())) for choices, _, _ in grids)
    if size > MAX_POINTS:
        raise UserError(f"This sweep has {size:,} points, and the limit is {MAX_POINTS:,}.")
    for choices, own, tags in grids:
        for values in product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            if repeats := preset.get("repeats", {}).get(chosen.get("protocol")):
                chosen.setdefault("protocol.repeats", repeats)
            # Tags name a grid's model, which is another one if the command line replaced it.
            same = all(chosen[axis] in own[axis] for axis in own.keys() & NAMED_BY_TAGS)
            yield chosen, tags if same else {}


def _listed(grid: Config) -> Choices:
    return {key: value if isinstance(value, list) else [value] for key, value in grid.items()}


class _Composer:
    """Builds a point's config from its chosen options and values."""

    def __init__(self, loader: ConfigLoader, added: set[str]) -> None:
        self.loader = loader
        self.added = added
        self.used: set[str] = set()
        self.base = read(loader, "config")
        del self.base["hydra"]
        self.defaults = {
            group: choice
            for default in self.base.pop("defaults")
            if isinstance(default, dict)
            for group, choice in default.items()
            if group in GROUPS
        }

    def compose(self, chosen: Config) -> Config:
        config: Config = dict(self.base, labels={}, changes={})
        for group in GROUPS:
            choice = chosen.get(group, self.defaults[group])
            if isinstance(choice, list) and (group != "learner" or not choice):
                raise UserError(f"{group} takes one name, or names with commas and no brackets.")
            names = [str(name) for name in (choice if isinstance(choice, list) else [choice])]
            config[group] = {
                key: value
                for name in names
                for key, value in option(self.loader, group, name).items()
            }
            config["labels"][group] = "+".join(names)
        for key, value in chosen.items():
            if key in GROUPS or self._set(config, key, value):
                self.used.add(key)
        return config

    def check_all_used(self, given: Choices) -> None:
        for key in given.keys() - self.used:
            hint = suggestion(key, [*GROUPS, *rules.RULES])
            raise UserError(f"No point of this sweep has the option {key}.{hint}")

    def _set(self, config: Config, key: str, value: Any) -> bool:
        """Set a value if the point has its key. A key with `+` may be new, but its member not."""
        *path, last = key.split(".")
        node: Any = config
        if path and path[0] in node:
            node[path[0]] = deepcopy(node[path[0]])
        for depth, step in enumerate(path):
            if step not in node and key in self.added and depth > 1:
                node[step] = {}
            node = node.get(step)
            if not isinstance(node, dict):
                return False
        if last not in node and not (key in self.added and path):
            return False
        rules.check(key, value)
        merges = isinstance(value, dict) and isinstance(node.get(last), dict)
        node[last] = node[last] | value if merges else value
        config["changes"][key] = value
        return True
