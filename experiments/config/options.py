"""The options of each config group, read through Hydra's search path.

Composing a whole config costs Hydra a tenth of a second, which is more than logging a run. The
groups are independent, so a sweep reads each option once and combines them itself.
"""

import re
from difflib import get_close_matches
from functools import cache
from pathlib import Path
from typing import Any

from hydra import initialize_config_module
from hydra.core.config_loader import ConfigLoader
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

import conf
from rockburst.errors import UserError

STACK = "stack_"
Config = dict[str, Any]


@cache
def default_loader() -> ConfigLoader:
    with initialize_config_module("conf", version_base="1.3"):
        return GlobalHydra.instance().config_loader()


@cache
def option(loader: ConfigLoader, group: str, choice: str) -> Config:
    """One option, merged over those that its `defaults` name. Callers must not change it."""
    if group == "fusion" and choice.startswith(STACK):
        return _stack(choice.removeprefix(STACK))
    config = read(loader, f"{group}/{choice}")
    if config is None:
        raise unknown_choice(group, choice, loader.get_group_options(group))
    parents = [name for name in config.pop("defaults", []) if name != "_self_"]
    merged: Config = {}
    for part in [*(option(loader, group, name) for name in parents), config]:
        merged |= part
    return merged


def read(loader: ConfigLoader, path: str) -> Any:
    for source in loader.get_sources():
        if source.is_config(path):
            return OmegaConf.to_container(source.load_config(path).config, resolve=True)
    return None


def register_stacks(arguments: list[str]) -> None:
    """Tell Hydra of `stack_<learner>`, so that a new learner needs no second file."""
    files = (Path(conf.__file__).parent / "learner").glob("*.yaml")
    learners = {file.stem for file in files if "_target_" in file.read_text("utf-8")}
    for name in learners | set(re.findall(rf"{STACK}(\w+)", " ".join(arguments))):
        ConfigStore.instance().store(STACK + name, _stack(name), group="fusion")


def unknown_choice(group: str, choice: str, options: list[str]) -> UserError:
    plain = [name for name in options if not name.startswith(STACK)]
    listed = ", ".join(plain + [f"{STACK}<learner>"] * (group == "fusion"))
    return UserError(
        f"There is no {group}={choice}.{suggestion(choice, options)} Options: {listed}."
    )


def suggestion(word: str, known: list[str]) -> str:
    return "".join(f" Did you mean {close}?" for close in get_close_matches(word, known, n=1))


def _stack(meta: str) -> Config:
    return {"_target_": "rockburst.fusion.Stack", "meta": meta}
