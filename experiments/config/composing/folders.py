"""The folders of config files, and what each file says."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath

from omegaconf import OmegaConf

from experiments.config.options import GROUPS, Config, choices, unknown_choice
from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED, STACK, in_merge_order, stack_option

PACKAGE_LINE = re.compile(r"\s*#\s*@package\s+(\S+)")


@dataclass(frozen=True, eq=False)
class File:
    """One YAML file, as it is written."""

    name: str
    """Its path in a config folder, without `.yaml`, such as `learner/rf`."""
    values: Config
    defaults: list[str | Config]
    package: str | None
    """What a first line such as `# @package _global_` says."""

    @property
    def group(self) -> str:
        """Its top folder, such as `learner`. A file in no folder gives its own name."""
        return self.name.partition("/")[0]

    @cached_property
    def content(self) -> Config:
        """Its values, at their place in the whole config."""
        folder = PurePosixPath(self.name).parent.parts
        steps = self.package.split(".") if self.package else folder
        content = self.values
        for step in reversed(steps):
            if step != "_global_":
                content = {step: content}
        return content

    @property
    def parents(self) -> list[str]:
        """The names of the files that its `defaults` list includes, and `_self_`."""
        folder = PurePosixPath("/", self.name).parent
        entries = [each.partition("@")[0] for each in self.defaults if isinstance(each, str)]
        names = [each if each == "_self_" else str(folder / each) for each in entries]
        return [name.removeprefix("/").removesuffix(".yaml") for name in names]

    @property
    def pools(self) -> dict[str, list[str]]:
        """The groups for which its `defaults` list chooses several options, with those options."""
        entries = [
            item for each in self.defaults if isinstance(each, dict) for item in each.items()
        ]
        return {
            key.split()[-1].removeprefix("/"): names
            for key, names in entries
            if isinstance(names, list)
        }

    @cached_property
    def is_plain(self) -> bool:
        """Whether it only gives values to its own group, and inherits from its neighbours."""
        simple = [
            isinstance(each, str) and re.fullmatch(r"[\w.-]+", each) for each in self.defaults
        ]
        return not self.package and all(simple)

    @cached_property
    def reach(self) -> set[str]:
        """The groups whose options it may change or depend on, unless it is plain."""
        if self.is_plain and "/" in self.name:
            return set()
        if re.search(r"@|\$\{", repr(self.defaults)):
            return set(GROUPS)
        return {self.group, *self.content}


class Folders:
    """Where config files are looked for: in the user's folders, and then in the project's."""

    def __init__(self, own: Sequence[Path]) -> None:
        self.own, self.all = list(own), [*own, SHIPPED]
        self.options = cache(lambda group: choices(group, own))
        self.has, self.is_group = cache(self._has), cache(self._is_group)
        self.files = cache(self._files)
        self._file = cache(self._read_config_file)

    def folder_of(self, name: str) -> Path | None:
        """Find the first folder that has this file. Hydra's own and the stacks are in none."""
        return next((each for each in self.all if (each / f"{name}.yaml").is_file()), None)

    def _has(self, name: str) -> bool:
        """Whether an option exists. One that a `defaults` list marks `optional` need not."""
        group, _, option = name.rpartition("/")
        return option in self.options(group) or bool(self.folder_of(name))

    def _is_group(self, key: str) -> bool:
        """Say whether this key names a folder of options, ours or Hydra's own."""
        return key.startswith("hydra/") or any((folder / key).is_dir() for folder in self.all)

    def _files(self, name: str) -> list[File]:
        """A file and those that it inherits from, in the order in which they are merged."""

        def defaults_of(name: str) -> Config:
            return {"defaults": self._file(name).parents}

        return [self._file(n) for n, _ in in_merge_order(name, defaults_of(name), defaults_of)]

    def _read_config_file(self, name: str) -> File:
        """Read the config file of this name, or generate it if it is a `stack_` fusion."""
        folder = self.folder_of(name)
        group, _, option = name.rpartition("/")
        if folder:
            return _parsed(name, folder / f"{name}.yaml")
        if group == "fusion" and option.startswith(STACK) and option in self.options(group):
            return File(name, stack_option(option), [], None)
        if group:
            raise unknown_choice(group, option, self.options(group))
        raise UserError(f"No config folder has the file {name}.yaml.")


def _parsed(name: str, path: Path) -> File:
    """Parse a YAML config file into its values, its `defaults` list and its package."""
    loaded = OmegaConf.to_container(OmegaConf.load(path))
    if not isinstance(loaded, dict):
        raise UserError(f"{name}.yaml must hold keys with their values, and not a list.")
    values = {str(key): value for key, value in loaded.items()}
    defaults = values.pop("defaults", [])
    if not isinstance(defaults, list):
        raise UserError(f"In {name}.yaml, `defaults` must be a list.")
    package = PACKAGE_LINE.match(path.read_text("utf-8"))
    return File(name, values, defaults, package[1] if package else None)
