"""Telling whether a model that failed is damaged, or needs what this machine lacks."""

import json
import platform
import sysconfig
from importlib import metadata
from pathlib import Path

import yaml

from rockburst.store.errors import DamagedModel, ModelError, UnsuitableMachine

SAME_LIBRARY = {"xgboost": "xgboost-cpu", "xgboost-cpu": "xgboost"}


class DifferentAnswers(Exception):
    """A model's check rows do not get the probabilities that they got when it was scored."""


def diagnose(error: Exception, folder: Path) -> ModelError:
    """Explain why the model in this folder failed, given that its files are whole.

    It is called damaged only if this machine has the versions that it was made with.
    """
    errors = _with_causes(error)
    if any(isinstance(each, MemoryError) for each in errors):
        return UnsuitableMachine("this machine has too little free memory for it")
    needs = _unmet_needs(folder)
    if needs:
        return UnsuitableMachine(
            f"it needs {', '.join(needs)}. Here {_failure(error)}. Its python_env.yaml and "
            "requirements.txt describe the environment in which it was made"
        )
    for each in errors:
        if isinstance(each, ImportError | OSError):  # such as a system library that LightGBM needs
            return UnsuitableMachine(_failure(each))
    return DamagedModel(_failure(error))


def recorded_versions(folder: Path) -> dict[str, str]:
    """Read the platform, and the versions of Python and the libraries, that made this model."""
    flavor = yaml.safe_load((folder / "MLmodel").read_bytes())["flavors"]["python_function"]
    pins = (folder / "requirements.txt").read_text("utf-8").split()
    card = json.loads((folder / "data" / "model" / "card.json").read_bytes())
    versions = {"Python": flavor["python_version"].rpartition(".")[0]} | pinned_versions(pins)
    if "platform" in card:  # Another processor may round differently.
        versions["platform"] = card["platform"]
    return versions


def pinned_versions(pins: list[str]) -> dict[str, str]:
    """Give the version of each requirement that is written as `name==version`."""
    return dict(pin.split("==", 1) for pin in pins if "==" in pin)


def installed_version(name: str) -> str | None:
    """Give this machine's platform, Python or version of a library, or None if it has none."""
    if name == "platform":
        return sysconfig.get_platform()
    if name == "Python":
        return platform.python_version().rpartition(".")[0]
    return _version(name) or _version(SAME_LIBRARY.get(name, name))


def _unmet_needs(folder: Path) -> list[str]:
    """List the versions that the model was made with and this machine lacks, the absent first."""
    try:
        needed = recorded_versions(folder)
    except OSError, LookupError, TypeError, ValueError, yaml.YAMLError:
        return ["versions that it no longer records"]
    absent, different = [], []
    for name, version in needed.items():
        installed = installed_version(name)
        if not installed:
            absent.append(f"{name} {version} (not installed)")
        elif installed != version:
            different.append(f"{name} {version} (not {installed})")
    return absent + different


def _version(library: str) -> str | None:
    """Give the installed version of a library, or None if it is not installed."""
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None


def _with_causes(error: BaseException | None) -> list[BaseException]:
    """List an error and the chain of errors that led to it, the outermost first."""
    errors: list[BaseException] = []
    while error and error not in errors:
        errors.append(error)
        error = error.__cause__ or error.__context__
    return errors


def _failure(error: BaseException) -> str:
    """Say how a model failed, as a short clause that can stand inside a message."""
    if isinstance(error, DifferentAnswers):
        return "its probabilities differ from those that were scored"
    message = " ".join(str(error).split())[:300].rstrip(".")
    return f"it fails with {type(error).__name__}: {message}"
