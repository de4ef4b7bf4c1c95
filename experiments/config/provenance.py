"""Which code and libraries a result depends on, found by following the imports in the source."""

import ast
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from importlib import invalidate_caches, metadata
from importlib.util import find_spec, resolve_name
from pathlib import Path

from rockburst.task.digest import digest

OURS = ("rockburst", "experiments")
DISTRIBUTIONS = {
    **{name: (name,) for name in ("catboost", "lightgbm", "mlflow", "numpy", "optuna", "pandas")},
    **{name: (name,) for name in ("joblib", "pydantic", "scipy")},
    "imblearn": ("imbalanced-learn",),
    "sklearn": ("scikit-learn",),
    "xgboost": ("xgboost-cpu", "xgboost"),
    "yaml": ("pyyaml",),
}
"""For each common package, the names that pip may know it by. Other look-ups take half a second."""
EVERY_FIT_USES = ("numpy", "pandas", "scipy", "sklearn")
EVERY_MODEL_NEEDS = (*EVERY_FIT_USES, "mlflow", "pydantic", "yaml")
COMMON_MODULES = frozenset({"rockburst.learning.fusion", "rockburst.learning.classifier"})
"""Most learners and fusions import these. What they import in turn is no need of one learner."""


@dataclass(frozen=True, order=True)
class Source:
    """The source file of one module, of this project or of the user."""

    path: str
    """Relative to the folder that it is imported from."""
    content: bytes

    @property
    def module(self) -> str:
        """The name by which it is imported."""
        return self.path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    @cached_property
    def key(self) -> str:
        """A hash of what the module does, which comments, docstrings and layout do not change."""
        return digest(self.path, _read_code(self.content)[0])

    @cached_property
    def imports(self) -> list[str]:
        """Every name that may be a module that it imports, inside a function too."""
        package = self.path.rpartition("/")[0].replace("/", ".")
        depth = self.path.count("/")
        names = _read_code(self.content)[1]
        return [resolve_name(n, package) for n in names if len(n) - len(n.lstrip(".")) <= depth]


@cache
def code_hash(roots: tuple[str, ...], leave: frozenset[str] = frozenset()) -> str:
    """Hash these modules or classes, the local code that they import, and their libraries.

    An edit to one learner, or an upgrade of its library, so changes the hash of that learner alone.

    Args:
        roots: Import paths of modules that every point shares, and of the classes of one recipe.
        leave: Modules that are left out, with all that only they import.
    """
    sources, _ = follow(roots, leave)
    classes = tuple(root for root in roots if not _source(root))
    return digest(sources, _pins(classes, EVERY_FIT_USES))


def requirements(targets: tuple[str, ...]) -> list[str]:
    """List, as `name==version`, the libraries that a model with these classes needs to load."""
    return _pins(targets, EVERY_MODEL_NEEDS)


@cache
def follow(
    roots: tuple[str, ...], leave: frozenset[str] = frozenset()
) -> tuple[tuple[Source, ...], set[str]]:
    """Find the local modules that these modules or classes need, and the libraries they import."""
    sources, libraries, seen, waiting = [], set(), {"", *leave}, list(roots)
    while waiting:
        name = waiting.pop()
        if name in seen:
            continue
        seen.add(name)
        package, parent = name.partition(".")[0], name.rpartition(".")[0]
        if not _folders(package):
            libraries.add(package)
            continue
        waiting.append(parent)
        source = _source(name)
        if source:
            sources.append(source)
            # Our own `__init__` only lists the API, and following that would lead to all of it.
            if name not in OURS:
                waiting += source.imports
    return tuple(sorted(sources)), libraries - sys.stdlib_module_names


@contextmanager
def imported_afresh(targets: Iterable[str]) -> Iterator[None]:
    """Hide the user's modules that these classes need, since a notebook may hold older versions."""
    sources, _ = follow(tuple(sorted(set(targets))))
    names = [each.module for each in sources if each.module.partition(".")[0] not in OURS]
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    try:
        yield
    finally:
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)


def forget_sources() -> None:
    """Have the files read again: between two sweeps of one process, a user may have edited them."""
    invalidate_caches()
    for remembered in (code_hash, follow, _pins, installed_versions, _source, _folders):
        remembered.cache_clear()


@cache
def installed_versions(package: str) -> dict[str, str]:
    """Give the name and version of each installed distribution that provides this package."""
    names = DISTRIBUTIONS.get(package) or _distributions().get(package, [])
    return {name: found.version for name in names for found in _installed(name)}


def _installed(name: str) -> list[metadata.Distribution]:
    """The distribution of this name that Python would import, or none."""
    return list(metadata.distributions(name=name))[:1]


@cache
def _pins(targets: tuple[str, ...], always: tuple[str, ...]) -> list[str]:
    """List as `name==version` the libraries that these classes import, and `always`."""
    packages = follow(targets, COMMON_MODULES)[1].union(always)
    versions = {name: v for each in packages for name, v in installed_versions(each).items()}
    return sorted(f"{name}=={version}" for name, version in versions.items())


@cache
def _source(module: str) -> Source | None:
    """Read the source file of a module of the project or the user, or else give None."""
    stem = module.replace(".", "/")
    for folder in _folders(module.partition(".")[0]):
        for path in (f"{stem}/__init__.py", f"{stem}.py"):
            if (folder / path).is_file():
                return Source(path, (folder / path).read_bytes())
    return None


@cache
def _read_code(content: bytes) -> tuple[str, list[str]]:
    """The code in a standard layout with no comments or docstrings, and the names it imports."""
    try:
        tree = ast.parse(content)
    except SyntaxError:  # It is reported when the module is imported.
        return content.hex(), []
    names = []
    statements: list[ast.AST] = [tree]
    for node in statements:
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            parent = "." * node.level + (f"{node.module}." if node.module else "")
            names += [parent + alias.name for alias in node.names]
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [each for each in node.body if not _is_docstring(each)]
        statements += [n for n in ast.iter_child_nodes(node) if not isinstance(n, ast.expr)]
    return ast.unparse(tree), names


def _is_docstring(statement: ast.stmt) -> bool:
    """Say whether a statement is only a constant, as a docstring is."""
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


@cache
def _folders(package: str) -> list[Path]:
    """The folders that hold a package of this project or of the user. A library has none."""
    if package in (*sys.stdlib_module_names, *DISTRIBUTIONS, "__main__"):
        return []
    spec = find_spec(package)
    if not spec:
        return []
    places = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
    folders = [place.parent for place in places]
    # Wherever pip installs a library, it leaves a record beside it.
    return [each for each in folders if package in OURS or not any(each.glob("*.dist-info"))]


_distributions = cache(metadata.packages_distributions)
