"""Which code and libraries a result depends on."""

import re
import sys
import sysconfig
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from rockburst.digest import digest
from rockburst.errors import UserError

XGBOOST = "xgboost" if sys.platform == "darwin" else "xgboost-cpu"
SERVING = {
    "catboost": "catboost",
    "lightgbm": "lightgbm",
    "mlflow": "mlflow",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "xgboost": XGBOOST,
}
FITTING = {"imblearn": "imbalanced-learn", "optuna": "optuna"}
IMPORT = re.compile(r"^\s*(?:from ([\w.]+) import (\([^)]*\)|.*)|import ([\w.]+))", re.MULTILINE)


@cache
def code_hash(roots: tuple[str, ...], leave: frozenset[str] = frozenset()) -> str:
    """A hash of these modules or classes, the local code they import, and the libraries.

    Following imports means that an edit to one learner refits that learner alone.
    """
    sources: dict[str, str] = {}
    waiting = [*roots, *(root.rpartition(".")[0] for root in roots)]
    while waiting:
        module = waiting.pop()
        if module not in sources and module not in leave and (source := _source(module)):
            sources[module], imported = source
            waiting += imported
    return digest(sources, requirements(roots), [_pin(name) for name in FITTING.values()])


def requirements(targets: tuple[str, ...]) -> list[str]:
    """Pins of the libraries that a model with these classes needs to load."""
    names = set(SERVING.values())
    for package in {target.partition(".")[0] for target in targets} - {*SERVING, *FITTING}:
        if not find_spec(package):
            raise UserError(f"The config names a class in {package}, which is not installed.")
        if not _folder(package):
            names.update(_distributions().get(package, []))
    return sorted(map(_pin, names))


@cache
def _pin(name: str) -> str:
    return f"{name}=={metadata.version(name)}"


@cache
def _source(module: str) -> tuple[str, list[str]] | None:
    """The hash of a local module, and all that it may import."""
    folder = _folder(module.partition(".")[0])
    if not folder:
        return None
    path = folder.joinpath(*module.split("."))
    file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
    if not file.is_file():
        return None
    text = file.read_text("utf-8")
    imported = []
    for parent, names, whole in IMPORT.findall(text):
        imported += [parent or whole, *(f"{parent}.{name}" for name in re.findall(r"\w+", names))]
    return digest(text), imported


@cache
def _folder(package: str) -> Path | None:
    """The folder that holds a package of this project or of the user. A library has none."""
    spec = find_spec(package) if package and package not in sys.stdlib_module_names else None
    if not (spec and spec.origin):
        return None
    file = Path(spec.origin)
    installed = any(file.is_relative_to(sysconfig.get_path(at)) for at in ("purelib", "platlib"))
    if installed and package not in ("rockburst", "experiments"):
        return None
    return file.parents[1] if spec.submodule_search_locations else file.parent


_distributions = cache(metadata.packages_distributions)
