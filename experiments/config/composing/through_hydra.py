"""Calling Hydra's Compose API on our folders, and putting its errors in a user's words."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache

import hydra
from hydra import compose, initialize_config_dir
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from experiments.config.composing.folders import Folders
from experiments.config.composing.overrides import Setting
from experiments.config.options import GROUPS, LISTED_GROUPS, unknown_choice
from rockburst.errors import UserError
from rockburst.task.shipped import STACK, stack_option

VERSION_BASE = {"version_base": "1.3"} if hydra.__version__.startswith("1.3.") else {}
"""Hydra 1.3 warns without this argument, and later versions warn with it."""


def compose_whole(folders: Folders, primary: str, overrides: Sequence[str]) -> DictConfig:
    """Have Hydra compose the whole config, with its own settings under the key `hydra`."""
    with started_hydra(folders) as search_path:
        return compose(entry_for(primary), [*search_path, *overrides], return_hydra_config=True)


@contextmanager
def started_hydra(folders: Folders) -> Iterator[list[str]]:
    """Start Hydra on the first folder, and give the overrides that make it search the others."""
    for name in folders.options("fusion"):
        if name.startswith(STACK):
            _store_stack(name)
    first, *others = folders.all
    paths = ",".join(quoted(f"file://{folder.as_posix()}") for folder in others)
    # The caller may be a Hydra application itself, and Hydra can be started only once.
    callers = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with explained(), initialize_config_dir(str(first), job_name="run", **VERSION_BASE):
            yield [f"hydra.searchpath=[{paths}]"] if others else []
    finally:
        GlobalHydra.instance().hydra = callers


@cache
def entry_for(primary: str) -> str:
    """Name a config that only includes the primary one, and that is kept in Hydra's memory.

    Hydra would look for the primary file in the first folder alone.
    """
    name = f"sweep_of_{primary.replace('/', '_')}"
    ConfigStore.instance().store(name, {"defaults": [primary]})
    return name


@cache
def _store_stack(name: str) -> None:
    """Register a `stack_<learner>` fusion with Hydra, since it has no file of its own."""
    ConfigStore.instance().store(name, stack_option(name), group="fusion")


def as_override(choice: Setting) -> str:
    """Write the choice of an option as an override for Hydra."""
    names = ",".join(map(quoted, option_names(choice)))
    # Our own groups are in the defaults list already, so Hydra would refuse to add them.
    prefix = "" if choice.key in (*GROUPS, "experiment") else choice.prefix
    value = f"[{names}]" if isinstance(choice.value, list) else names
    return f"{prefix}{choice.key}={value}"


def option_names(choice: Setting) -> list[str]:
    """List the options that a choice names. Only a pool or a chain of steps has several."""
    if choice.prefix == "~" or choice.value is None:
        raise UserError(f"{choice}: choose an option. A group cannot be left out.")
    if not isinstance(choice.value, list):
        return [str(choice.value)]
    if choice.key not in LISTED_GROUPS or not choice.value:
        raise UserError(f"{choice.key} takes one name, or names with commas and no brackets.")
    names = [str(name) for name in choice.value]
    for name in names:
        if choice.key == "preprocess" and names.count(name) > 1:
            raise UserError(f"{choice} names {name} twice. Give a second step a file of its own.")
    return names


def quoted(text: str) -> str:
    """Quote any text as one value of Hydra's override grammar."""
    return QuotedString(text, Quote.single).with_quotes()


@contextmanager
def explained() -> Iterator[None]:
    """Turn what reading the user's files and choices raises into a `UserError`."""
    try:
        yield
    except MissingConfigException as error:
        group, _, choice = str(error.missing_cfg_file).rpartition("/")
        if group:
            raise unknown_choice(group, choice, error.options or []) from None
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
