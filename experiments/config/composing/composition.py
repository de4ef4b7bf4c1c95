"""One point's config, equal to what Hydra's `compose` gives, in a hundredth of the time.

OmegaConf does all merging and interpolation. It is slow on a large config, so it is given only
the part that changes, and its results are shared between points. Callers must not alter them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config.composing.overrides import Setting, leaves
from experiments.config.composing.sources import File, Sources
from experiments.config.options import GROUPS, Config
from rockburst.errors import UserError


@dataclass(frozen=True)
class Composition:
    config: Config
    """With its interpolations still in it."""
    labels: dict[str, str]
    """The option of each group."""
    changes: list[Setting]
    """What the command line, a preset or an inheriting file sets on top of those options."""

    @cached_property
    def changed(self) -> set[str]:
        return {key for setting in self.changes for key in setting.keys}


class Composer:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self.used: set[str] = set()
        """The names of the files that any composition has read."""
        self._section, self._changes = cache(_merged), cache(_changes_in)
        self.option = cache(self._option)
        self._resolved: dict[str, Config] = {}

    def compose(self, settings: Sequence[Setting]) -> Composition:
        """A setting for something that this point lacks, such as another learner, is left out."""
        chosen = [each for each in settings if self.is_choice(each)]
        files = self.sources.files(chosen)
        self.used.update(file.name for file in files)
        config: Config = {}
        changes: list[Setting] = []
        for key in dict.fromkeys(key for file in files for key in file.content):
            holders = tuple(file for file in files if key in file.content)
            config[key] = self._section(key, holders)
            changes += self._changes(key, holders)
        for setting in settings:
            if setting not in chosen and _applies(setting, config):
                config = _edited(config, setting.steps, setting)
                changes.append(setting)
        named = [file.name.partition("/") for file in files if not file.inherited]
        labels = {group: "+".join(n for g, _, n in named if g == group) for group in GROUPS}
        return Composition(config, labels, changes)

    def is_choice(self, setting: Setting) -> bool:
        return not isinstance(setting.value, dict) and self.sources.is_group(setting.key)

    def _option(self, group: str, name: str) -> Config:
        """One option of a group, merged over those that it inherits from."""
        return self.compose([Setting(group, name)]).config[group]

    def resolve(self, config: Config) -> Config:
        """The config with its interpolations resolved."""
        texts = {key: repr(section) for key, section in config.items()}
        open_ = {key for key, text in texts.items() if "${" in text or "???" in text}
        if not open_:
            return config
        needed = sorted(open_ | (interpolated_names(config) & config.keys()))
        key = repr([(name, texts[name]) for name in needed])
        if key not in self._resolved:
            self._resolved[key] = _resolved({name: config[name] for name in needed})
        return config | self._resolved[key]


def interpolated_names(config: Config) -> set[str]:
    """Every word in the config's interpolations."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"\$\{[^}]*", repr(config)))))


def _merged(key: str, files: tuple[File, ...]) -> Any:
    if len(files) == 1:
        return files[0].content[key]
    parts = [file.content[key] for file in files]
    if all(isinstance(part, dict) for part in parts):
        joined = {name: value for part in parts for name, value in part.items()}
        if len(joined) == sum(map(len, parts)):  # as the learners of a pool, which do not overlap
            return joined
    try:
        return _plain(OmegaConf.merge(*({key: file.content[key]} for file in files)))[key]
    except (OmegaConfBaseException, TypeError) as error:
        names = ", ".join(f"{file.name}.yaml" for file in files)
        raise UserError(f"Cannot merge {key} from {names}: {_first_line(error)}.") from None


def _changes_in(key: str, files: tuple[File, ...]) -> list[Setting]:
    """What these files set under the key, apart from the first file that defines each part."""
    defined, changes = set(), []
    distinct = {file.name: file for file in files}  # two pools may share a learner
    for file in distinct.values():
        for part, values in _parts(key, file.content[key]):
            if part in defined or file.group not in (key, "config"):
                source = f"{file.name}.yaml"
                changes += [Setting(*leaf, source=source) for leaf in leaves(values, part)]
            else:
                defined.add(part)
    times = Counter(file.name for file in files)
    for change in (each for each in changes if each.inherits and key == "learner"):
        if times[f"learner/{change.steps[1]}"] > 1:
            raise UserError(
                f"A pool holds {change.steps[1]} once, so it cannot have {change.source} beside "
                "another form of it. Give that file a top key and a `_target_` of its own."
            )
    return changes


def _parts(key: str, section: Any) -> Iterator[tuple[str, Any]]:
    if key == "learner" and isinstance(section, dict):
        yield from ((f"learner.{name}", values) for name, values in section.items())
    elif key != "experiment" and section != {}:
        yield key, section


def _applies(setting: Setting, config: Config) -> bool:
    """Whether the point has what the setting is about: `learner.rf`, `data.path` or `seed`."""
    if setting.prefix.startswith("+") and setting.root != "learner":
        return True
    node = config
    for step in setting.steps if setting.prefix == "~" else setting.steps[:2]:
        if not isinstance(node, dict) or step not in node:
            return False
        node = node[step]
    return True


def _edited(node: Config, steps: list[str], setting: Setting) -> Config:
    first, *rest = steps
    if rest and isinstance(node.get(first), dict):
        return node | {first: _edited(node[first], rest, setting)}
    if setting.prefix == "~":
        return {key: value for key, value in node.items() if key != first}
    try:
        part = OmegaConf.create({first: node.get(first)})
        OmegaConf.update(part, ".".join(steps), setting.value, force_add=True)
    except (OmegaConfBaseException, TypeError, ValueError) as error:
        table = " task=table takes lists of inputs and grades." * (setting.root == "task")
        raise UserError(f"Cannot set {setting}: {_first_line(error)}.{table}") from None
    return node | _plain(part)


def _resolved(config: Config) -> Config:
    try:
        return _plain(OmegaConf.create(config), resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        if "HydraConfig" in str(error):
            raise UserError(f"{error.full_key}: a point cannot use `${{hydra:...}}`.") from None
        raise UserError(f"{error.full_key}: {_first_line(error)}.") from None


def _plain(config: Any, **options: bool) -> Any:
    return OmegaConf.to_container(config, **options)  # type: ignore[arg-type]


def _first_line(error: Exception) -> str:
    return str(error).partition("\n")[0].rstrip(".")
