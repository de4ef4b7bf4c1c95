"""Each package imports only those before it, and only the public names of other libraries."""

import ast
from functools import cache
from importlib.util import resolve_name
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
ORDER = {
    "rockburst": [
        *("errors", "task", "mechanics", "tables", "cases", "learning", "model", "evaluation"),
        *("site", "store", "estimator", "app"),
    ],
    "experiments": ["config", "compute", "tracking", "selection", "report"],
}
"""What stands at a root, such as a command or `rockburst.fusion`, comes after all of these."""
OURS = ("rockburst", "experiments", "conf", "benchmarks", "deploy")
MAY_USE_PRIVATE_NAMES = ("experiments.config.checks.ignored",)
"""Modules that have no public way to do their job. docs/design.md says why for each."""


def imported_names(source, package):
    """The full dotted name of everything that this source imports, in functions too."""
    names = []
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            names += [f"{module}.{alias.name}" for alias in node.names]
    return names


@cache
def imports(root):
    """Pairs of a module under this root, and a name that it imports."""
    pairs = []
    for file in sorted((ROOT / root).rglob("*.py")):
        parts = file.relative_to(ROOT).with_suffix("").parts
        names = imported_names(file.read_text("utf-8"), ".".join(parts[:-1]))
        pairs += [(".".join(parts), name) for name in names]
    return pairs


def place(name):
    """The position of a name's package in its root's order."""
    root, *parts = name.split(".")
    if parts and parts[0] in ORDER[root] and parts[-1] != "__main__":
        return ORDER[root].index(parts[0])
    return len(ORDER[root])


def is_private(name):
    return any(part.startswith("_") and not part.endswith("__") for part in name.split("."))


@pytest.mark.parametrize("root", ORDER)
def test_every_package_has_a_place_in_the_order(root):
    packages = {file.parent.name for file in (ROOT / root).glob("*/__init__.py")}
    assert packages == set(ORDER[root]) - {"errors"}


@pytest.mark.parametrize("root", ORDER)
def test_a_package_imports_only_those_before_it(root):
    inside = [(module, name) for module, name in imports(root) if name.split(".")[0] == root]
    assert inside
    assert [f"{module}: {name}" for module, name in inside if place(name) > place(module)] == []


def test_the_domain_imports_neither_the_experiments_nor_hydra():
    libraries = {name.split(".")[0] for _, name in imports("rockburst")}
    assert "numpy" in libraries
    assert not libraries & {"experiments", "benchmarks", "conf", "hydra", "omegaconf"}


@pytest.mark.parametrize("root", OURS)
def test_no_private_name_is_imported_from_another_library(root):
    private = [
        f"{module}: {name}"
        for module, name in imports(root)
        if is_private(name) and name.split(".")[0] not in OURS
        if module not in MAY_USE_PRIVATE_NAMES
    ]
    assert private == []


@pytest.mark.parametrize(
    ("source", "private"),
    [
        ("import hydra._internal.utils", True),
        ("from hydra import _internal", True),
        ("def fit():\n    from sklearn.utils.validation import _check_sample_weight", True),
        ("from sklearn import __version__", False),
        ("from gettext import gettext as _", False),
    ],
)
def test_a_private_import_is_recognised_however_it_is_written(source, private):
    (name,) = imported_names(source, "rockburst")
    assert is_private(name) == private
