"""Composing one point's config, equal to what Hydra's `compose` gives for the point.

A whole `compose` takes longer than logging a run. So Hydra composes the config once, and a plain
option, which gives values to its own group alone, then takes that group's place in it. Hydra
composes again only for options that reach into each other's groups. The points share the parts of
their configs, so callers must not alter them.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from experiments.config.composing.folders import File, Folders
from experiments.config.composing.overrides import Setting, leaves
from experiments.config.composing.through_hydra import (
    as_override,
    compose_whole,
    explained,
    option_names,
)
from experiments.config.options import GROUPS, LISTED_GROUPS, Config
from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED, merged


@dataclass(frozen=True)
class Composition:
    """One point's config, and where its values came from."""

    config: Config
    """With its interpolations still in it."""
    chosen: dict[str, list[str]]
    """The chosen options of each group, Hydra's own groups included."""
    files: list[File]
    changes: list[Setting]
    """What the command line, a preset or an inheriting file sets on top of those options."""

    @cached_property
    def labels(self) -> dict[str, str]:
        """Each group's choice in one word, such as `rf` or `rf+lr`."""
        labels = {group: "+".join(names) for group, names in self.chosen.items()}
        return dict.fromkeys(GROUPS, "") | labels

    @cached_property
    def changed(self) -> set[str]:
        """The dotted keys of all the changes."""
        return {key for setting in self.changes for key in setting.keys}


class Composer:
    """Composes the configs of a sweep's points, and remembers what they share."""

    def __init__(self, folders: Folders, primary: str) -> None:
        self.folders, self.primary = folders, primary.removesuffix(".yaml")
        self.option = cache(self._option)
        self._by_hydra, self._changes = cache(self._ask_hydra), cache(_changes_in)
        self._resolved: dict[str, Config] = {}

    def compose(self, settings: Sequence[Setting]) -> Composition:
        """Compose the config that these choices of options and these values give.

        A value for something that this point lacks, such as another learner, is left out.
        """
        choices = {each.key: each for each in settings if self.is_choice(each)}
        with explained():
            config, chosen = self._with_options(choices)
            files = self._files(chosen)
        changes = []
        for key in dict.fromkeys(key for file in files for key in file.content):
            changes += self._changes(key, tuple(file for file in files if key in file.content))
        for setting in settings:
            if not self.is_choice(setting) and _applies(setting, config):
                config = _edited(config, setting.steps, setting)
                changes.append(setting)
        return Composition(config, chosen, files, changes)

    def is_choice(self, setting: Setting) -> bool:
        """Tell whether a setting chooses an option, as `learner=rf`, and does not set a value."""
        return not isinstance(setting.value, dict) and self.folders.is_group(setting.key)

    def _with_options(self, choices: dict[str, Setting]) -> tuple[Config, dict[str, list[str]]]:
        """The config before any value is set, and the chosen options of every group."""
        files = {
            group: [file for n in option_names(each) for file in self.folders.files(f"{group}/{n}")]
            for group, each in choices.items()
            if group in GROUPS
        }
        plain = {group for group in files if all(file.is_plain for file in files[group])}
        # Hydra must also compose a plain option if one of the other chosen files touches its group.
        _, chosen = self._by_hydra_without(choices, plain)
        plain -= {group for file in self._files(chosen) for group in file.reach}
        config, chosen = self._by_hydra_without(choices, plain)
        config = config | {group: merged(file.values for file in files[group]) for group in plain}
        return config, chosen | {group: option_names(choices[group]) for group in plain}

    def _by_hydra_without(
        self, choices: dict[str, Setting], groups: set[str]
    ) -> tuple[Config, dict[str, list[str]]]:
        """Hydra's config and chosen options, given all the choices but those of these groups."""
        given = {group: each for group, each in choices.items() if group not in groups}
        config, chosen = self._by_hydra(tuple(map(as_override, given.values())))
        return config, chosen | {group: option_names(each) for group, each in given.items()}

    def _ask_hydra(self, overrides: tuple[str, ...]) -> tuple[Config, dict[str, list[str]]]:
        """Have Hydra compose these overrides. Give the config and each group's chosen options."""
        config = _plain(compose_whole(self.folders, self.primary, overrides))
        recorded = config.pop("hydra")["runtime"]["choices"]
        chosen = {key.partition("@")[0]: [name] for key, name in reversed(recorded.items()) if name}
        # Hydra does not record a choice of several options, such as `override /learner: [nb, lr]`.
        pools = {
            group: names for file in self._files(chosen) for group, names in file.pools.items()
        }
        return config, pools | chosen

    def _files(self, chosen: dict[str, list[str]]) -> list[File]:
        """The primary file and those of these options, with all that they inherit from."""
        names = [f"{group}/{name}" for group in chosen for name in chosen[group]]
        ours = [name for name in names if not name.startswith("hydra/") and self.folders.has(name)]
        return [file for name in (self.primary, *ours) for file in self.folders.files(name)]

    def _option(self, group: str, name: str) -> Config:
        """One option of a group, merged over those that it inherits from."""
        return self.compose([Setting(group, name)]).config[group]

    def resolve(self, config: Config) -> Config:
        """Give the config with its interpolations resolved. OmegaConf sees only what they need."""
        texts = {key: repr(section) for key, section in config.items()}
        unresolved = {key for key, text in texts.items() if "${" in text or "???" in text}
        if not unresolved:
            return config
        needed = sorted(unresolved | (interpolated_names(config) & config.keys()))
        key = repr([(name, texts[name]) for name in needed])
        if key not in self._resolved:
            self._resolved[key] = _resolved({name: config[name] for name in needed})
        return config | self._resolved[key]


def open_composer(own_folders: Sequence[Path], primary: str) -> Composer:
    """Make a composer. Between the sweeps of one process, one serves until a file is edited."""
    if own_folders:
        return Composer(Folders([folder.resolve() for folder in own_folders]), primary)
    return _shipped_composer(primary, tuple(file.read_bytes() for file in SHIPPED.rglob("*.yaml")))


@lru_cache(maxsize=1)
def _shipped_composer(primary: str, _contents: tuple[bytes, ...]) -> Composer:
    """Make a composer of the built-in config files, cached until their contents change."""
    return Composer(Folders([]), primary)


def interpolated_names(config: Config) -> set[str]:
    """List every word in the config's interpolations."""
    return set(re.findall(r"\w+", " ".join(re.findall(r"\$\{[^}]*", repr(config)))))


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
    for change in (each for each in changes if each.inherits and key in LISTED_GROUPS):
        if times[f"{key}/{change.steps[1]}"] > 1:
            raise UserError(
                f"A pool or a chain holds {change.steps[1]} once, so it cannot have "
                f"{change.source} beside another form of it. Give that file a top key and a "
                "`_target_` of its own."
            )
    return changes


def _parts(key: str, section: Any) -> Iterator[tuple[str, Any]]:
    """Yield a config section with its key, or each learner or step in it with its own."""
    if key in LISTED_GROUPS and isinstance(section, dict):
        yield from ((f"{key}.{name}", values) for name, values in section.items())
    elif key != "experiment" and section != {}:
        yield key, section


def _applies(setting: Setting, config: Config) -> bool:
    """Whether the point has what the setting is about: `learner.rf`, `data.path` or `seed`."""
    if setting.prefix.startswith("+") and setting.root not in LISTED_GROUPS:
        return True
    node = config
    for step in setting.steps if setting.prefix == "~" else setting.steps[:2]:
        if not isinstance(node, dict) or step not in node:
            return False
        node = node[step]
    return True


def _edited(node: Config, steps: list[str], setting: Setting) -> Config:
    """A copy of the node in which the setting is made at these steps. The rest is shared."""
    first, *rest = steps
    if rest and isinstance(node.get(first), dict):
        return node | {first: _edited(node[first], rest, setting)}
    if setting.prefix == "~":
        return {key: value for key, value in node.items() if key != first}
    if not rest and not isinstance(setting.value, dict | list):
        return node | {first: setting.value}
    try:  # OmegaConf decides how a mapping is merged, and how a list is indexed.
        part = OmegaConf.create({first: node.get(first)})
        OmegaConf.update(part, ".".join(steps), setting.value, force_add=True)
    except (OmegaConfBaseException, TypeError, ValueError) as error:
        hint = " task=table takes lists of inputs and grades." if setting.root == "task" else ""
        raise UserError(f"Cannot set {setting}: {_first_line(error)}.{hint}") from None
    return node | _plain(part)


def _resolved(config: Config) -> Config:
    """Fill in a config's `${...}` references, or raise a `UserError` that names the key."""
    try:
        return _plain(OmegaConf.create(config), resolve=True, throw_on_missing=True)
    except OmegaConfBaseException as error:
        if "HydraConfig" in str(error):
            raise UserError(f"{error.full_key}: a point cannot use `${{hydra:...}}`.") from None
        raise UserError(f"{error.full_key}: {_first_line(error)}.") from None


def _plain(config: Any, **options: bool) -> Any:
    """Convert an OmegaConf config to ordinary dictionaries and lists."""
    return OmegaConf.to_container(config, **options)  # type: ignore[arg-type]


def _first_line(error: Exception) -> str:
    """Give the first line of an error's message, without its full stop."""
    return str(error).partition("\n")[0].rstrip(".")
