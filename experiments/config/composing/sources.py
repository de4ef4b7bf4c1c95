"""The YAML files of a point, as Hydra finds and orders them.

Working out a defaults list takes Hydra longer than a sweep takes to log a run. So it is asked once
for each option that has a list or a package of its own, and again for a whole point only if an
option reaches into another group.
"""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import setup_globals
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from experiments.config.composing.overrides import Setting
from experiments.config.options import GROUPS, Config, choices, unknown_choice
from rockburst.errors import UserError
from rockburst.task.shipped import SHIPPED, STACK


@dataclass(frozen=True, eq=False)
class File:
    name: str
    """Its path in a config folder, without `.yaml`."""
    content: Config
    """Its values, at the place in the config that its package gives them."""
    inherited: bool
    """Whether it is there because another option of its group names it in `defaults`."""

    @property
    def group(self) -> str:
        return self.name.partition("/")[0]


@dataclass(frozen=True)
class DefaultsList:
    blocks: list[list[File]]
    """The files in order, with neighbours from one group together."""
    chosen: Config
    """The option of every group, even an optional one that has no file."""

    def apart_from(self, group: str) -> tuple[list[list[File] | None], Config]:
        blocks = [None if block[0].group == group else block for block in self.blocks]
        return blocks, self.chosen | {group: None}


class Sources:
    """Hydra's search path: the user's folders, then the project's."""

    def __init__(self, folders: Sequence[Path], primary: str) -> None:
        self.folders, self.primary = folders, primary.removesuffix(".yaml")
        self.options = cache(lambda group: choices(group, folders))
        # Before the repository is made, because it takes a copy of Hydra's store.
        for name in self.options("fusion"):
            if name.startswith(STACK) and not self.folder_of(f"fusion/{name}"):
                stack = {"_target_": "rockburst.fusion.Stack", "meta": name.removeprefix(STACK)}
                ConfigStore.instance().store(name, stack, group="fusion")
        version.setbase("1.3")
        setup_globals()
        path = create_config_search_path(f"file://{SHIPPED}")
        for folder in folders:
            path.prepend("command-line", f"file://{folder}", SearchPathQuery("main"))
        self.loader = ConfigLoaderImpl(path)
        self._repository = CachingConfigRepository(self.loader.repository)
        self.is_group = cache(self._repository.group_exists)
        self._file, self.defaults = cache(self._read), cache(self._list)
        self._with_option = cache(self._swap)

    def folder_of(self, name: str) -> Path | None:
        """The first folder that has this file. Hydra's own files and the stacks are in none."""
        folders = (*self.folders, SHIPPED)
        return next((each for each in folders if (each / f"{name}.yaml").is_file()), None)

    def files(self, chosen: Sequence[Setting]) -> list[File]:
        """The files that these choices of options give, in the order in which they are merged."""
        lines = {choice.key: hydra_override(choice) for choice in chosen}
        fixed = tuple(line for group, line in lines.items() if group not in GROUPS)
        base = self.defaults(fixed)
        blocks = base.blocks
        for group in (group for group in lines if group in GROUPS):
            changed = self._with_option(fixed, lines[group])
            if changed.apart_from(group) != base.apart_from(group):
                blocks = self.defaults(tuple(lines.values())).blocks
                break
            pairs = zip(blocks, changed.blocks, strict=True)
            blocks = [new if new[0].group == group else old for old, new in pairs]
        return [file for block in blocks for file in block]

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turn what Hydra raises about the user's files and choices into a `UserError`."""
        try:
            yield
        except MissingConfigException as error:
            group, _, choice = str(error.missing_cfg_file).rpartition("/")
            if group:
                raise unknown_choice(group, choice, self.loader.get_group_options(group)) from None
            raise UserError(f"No config folder has the file {choice}.yaml.") from None
        except UnicodeDecodeError:
            raise UserError("One of the chosen config files is not UTF-8. Save it so.") from None
        except RecursionError:
            raise UserError("A config file names itself in its `defaults`.") from None
        except (HydraException, OmegaConfBaseException, YAMLError, ValueError, OSError) as error:
            text = " ".join(f"{error} {error.__cause__ or ''}".split())
            if re.match(r"In '.*': Could not override '\w+@", text):
                text += " For that, the file's very first line must be `# @package _global_`."
            raise UserError(text) from None

    def _swap(self, fixed: tuple[str, ...], line: str) -> DefaultsList:
        """The list with one more choice. Plain options only take the place of a plain one."""
        base, (group, _, value) = self.defaults(fixed), line.partition("=")
        old, new = base.chosen.get(group), json.loads(value if value[0] == "[" else f"[{value}]")
        own = [file.name for block in base.blocks for file in block if file.group == group]
        plain = own == [f"{group}/{old}"] and all(self._is_plain(group, n) for n in (old, *new))
        # With an interpolation in any defaults list, a choice could lead to any other.
        lists = [read.defaults_list for read in self._repository.cache.values() if read]
        if not plain or len(set(new)) < len(new) or "${" in repr(lists):
            return self.defaults((*fixed, line))
        files = [self._file(f"{group}/{name}", group, False) for name in new]
        return replace(base, blocks=[files if b[0].group == group else b for b in base.blocks])

    def _is_plain(self, group: str, name: object) -> bool:
        """Whether an option holds nothing but values for its own group."""
        with self.explained():
            read = name in self.options(group) and self._repository.load_config(f"{group}/{name}")
        return bool(read and not read.defaults_list and not read.header["package"])

    def _list(self, lines: tuple[str, ...]) -> DefaultsList:
        with self.explained():
            overrides = OverridesParser.create().parse_overrides(list(lines))
            found = create_defaults_list(self._repository, self.primary, overrides, True, True)
        files = [
            self._file(name, each.package, (each.parent or "").startswith(name.split("/")[0] + "/"))
            for each in found.defaults
            if not (name := str(each.config_path)).startswith("hydra/")
        ]
        blocks = [list(block) for _, block in groupby(files, lambda file: file.group)]
        return DefaultsList(blocks, found.overrides.known_choices)

    def _read(self, name: str, package: str | None, inherited: bool) -> File:
        loaded = self._repository.load_config(name)
        assert loaded
        content = OmegaConf.to_container(loaded.config)
        if not isinstance(content, dict):
            raise UserError(f"{name}.yaml must hold keys with their values, and not a list.")
        nested = {str(key): value for key, value in content.items()}
        for step in reversed(package.split(".") if package else []):
            nested = {step: nested}
        return File(name, nested, inherited)


def open_sources(folders: Sequence[Path], primary: str) -> Sources:
    """Between the sweeps of one process, the project's files are read again only if edited."""
    if folders:
        return Sources([folder.resolve() for folder in folders], primary)
    return _shipped(primary, tuple(file.read_bytes() for file in SHIPPED.rglob("*.yaml")))


@lru_cache(maxsize=1)
def _shipped(primary: str, _contents: tuple[bytes, ...]) -> Sources:
    return Sources([], primary)


def hydra_override(choice: Setting) -> str:
    """The choice of an option, quoted for Hydra."""
    several = isinstance(choice.value, list)
    if choice.prefix == "~" or choice.value is None:
        raise UserError(f"{choice}: choose an option. A group cannot be left out.")
    if several and (choice.key != "learner" or not choice.value):
        raise UserError(f"{choice.key} takes one name, or names with commas and no brackets.")
    names = list(map(str, choice.value)) if several else str(choice.value)
    # Our own groups are in the defaults list already, so Hydra would refuse to add them.
    prefix = "" if choice.key in (*GROUPS, "experiment") else choice.prefix
    return f"{prefix}{choice.key}={json.dumps(names, ensure_ascii=False)}"
