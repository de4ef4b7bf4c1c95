"""Which code and libraries a result depends on, found by following imports in the source."""

import ast
import sys
import sysconfig
from dataclasses import dataclass, field
from functools import cache, cached_property
from importlib import invalidate_caches, metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path

from rockburst.errors import UserError
from rockburst.task.digest import digest

OURS = ("rockburst", "experiments")
DISTRIBUTIONS = {
    **{name: name for name in ("catboost", "lightgbm", "mlflow", "numpy", "optuna", "pandas")},
    **{name: name for name in ("joblib", "pydantic", "scipy")},
    "imblearn": "imbalanced-learn",
    "sklearn": "scikit-learn",
    "xgboost": "xgboost" if sys.platform == "darwin" else "xgboost-cpu",
    "yaml": "pyyaml",
}
"""By package. Looking up any other takes half a second."""
EVERY_MODEL_NEEDS = ("mlflow", "numpy", "pandas", "pydantic", "scipy", "sklearn", "yaml")


@dataclass(frozen=True, order=True)
class Source:
    """A module of this project or of the user."""

    path: str
    """Relative to the folder that it is imported from."""
    content: bytes
    imports: list[str] = field(compare=False)

    @cached_property
    def key(self) -> str:
        return digest(self.path, self.content.hex())


@cache
def code_hash(roots: tuple[str, ...], leave: frozenset[str] = frozenset()) -> str:
    """A hash of these modules or classes, the local code they import, and the libraries.

    Following imports means that an edit to one learner refits that learner alone.
    """
    sources, _ = follow(roots, leave)
    return digest(sources, requirements(roots), sorted(map(_pin, DISTRIBUTIONS.values())))


@cache
def follow(
    roots: tuple[str, ...], leave: frozenset[str] = frozenset()
) -> tuple[tuple[Source, ...], set[str]]:
    """The local modules that these modules or classes need, and the libraries that those import."""
    sources, libraries, seen, waiting = [], set(), set(leave), list(roots)
    while waiting:
        if not (name := waiting.pop()) or name in seen:
            continue
        seen.add(name)
        package, parent = name.partition(".")[0], name.rpartition(".")[0]
        if not _folders(package):
            libraries.add(package)
            continue
        waiting.append(parent)
        if source := _source(name):
            sources.append(source)
            # A package's own `__init__` only lists its API, which would lead to all of it.
            waiting += [] if name in OURS else source.imports
    return tuple(sorted(sources)), libraries - sys.stdlib_module_names


@cache
def requirements(targets: tuple[str, ...]) -> list[str]:
    """Pins of the libraries that a model with these classes needs to load."""
    for package in {target.partition(".")[0] for target in targets}:
        if package not in DISTRIBUTIONS and not find_spec(package):
            raise UserError(f"The config names a class in {package}, which is not installed.")
    # What the shared modules import is needed by every model, or only to fit one.
    shared = frozenset({"rockburst.learning.fusion", "rockburst.learning.classifier"})
    own = tuple(target for target in targets if target.partition(".")[0] != "experiments")
    names: set[str] = set()
    for package in follow(own, shared)[1].union(EVERY_MODEL_NEEDS):
        known = DISTRIBUTIONS.get(package)
        names.update([known] if known else _distributions().get(package, []))
    return sorted(map(_pin, names))


def forget_sources() -> None:
    """Read the files again: between two sweeps of one process, a user may have edited them."""
    invalidate_caches()
    for remembered in (code_hash, follow, requirements, _source, _folders):
        remembered.cache_clear()


@cache
def _pin(name: str) -> str:
    return f"{name}=={metadata.version(name)}"


@cache
def _source(module: str) -> Source | None:
    stem = module.replace(".", "/")
    for folder in _folders(module.partition(".")[0]):
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if (folder / path).is_file():
                content = (folder / path).read_bytes()
                return Source(path, content, _imports(content, path.rpartition("/")[0]))
    return None


@cache
def _imports(content: bytes, folder: str) -> list[str]:
    """Every name that may be a module that this source imports, inside a function too."""
    try:
        waiting: list[ast.AST] = [ast.parse(content)]
    except SyntaxError:  # It is reported when the module is imported, and fails its own points.
        return []
    names = []
    for node in waiting:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(Path(folder).parts):
            parent = resolve_name("." * node.level + (node.module or ""), folder.replace("/", "."))
            names += [f"{parent}.{alias.name}" for alias in node.names]
        else:
            waiting += [
                each for each in ast.iter_child_nodes(node) if not isinstance(each, ast.expr)
            ]
    return names


@cache
def _folders(package: str) -> list[Path]:
    """The folders that hold a package of this project or of the user. A library has none."""
    if package in sys.stdlib_module_names or package in DISTRIBUTIONS:
        return []
    spec = find_spec(package)
    places = (
        [Path(place) for place in (spec.submodule_search_locations or [spec.origin or ""])]
        if spec
        else []
    )
    libraries = [sysconfig.get_path(name) for name in ("purelib", "platlib")]
    return [
        place.parent
        for place in places
        if package in OURS or not any(map(place.is_relative_to, libraries))
    ]


_distributions = cache(metadata.packages_distributions)
