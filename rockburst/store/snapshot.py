"""Running the copy of the source code that was logged with a model.

The copy is imported under a name made from its content. So it never shadows the installed package
or a user's module, nor they it, and the copies of several releases work side by side.

This file is also logged with each model, as the module that MLflow imports to load it. It may use
the standard library only.
"""

import builtins
import hashlib
import io
import pkgutil
import sys
import zipfile
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

ARCHIVE = "model.zip"
"""Under a model's `data/model`. It holds all that the model stores, apart from its card."""
SOURCE = "source.zip"
"""In the archive: the modules that the model needs, by paths such as `rockburst/fusion.py`."""


class Snapshot:
    """An importer of the modules in a zip file."""

    def __init__(self, source: bytes) -> None:
        with zipfile.ZipFile(io.BytesIO(source)) as archive:
            self.sources = {name: archive.read(name) for name in sorted(archive.namelist())}
        self.name = "_rockburst_" + hashlib.sha256(repr(self.sources).encode()).hexdigest()[:16]
        self.packages = {path.partition("/")[0].removesuffix(".py") for path in self.sources}
        if self.name not in sys.modules:
            sys.meta_path.insert(0, self)

    def module(self, name: str) -> ModuleType:
        """Import a module by its ordinary name: the copy if there is one, else the installed."""
        return import_module(self.renamed(name))

    def renamed(self, name: str) -> str:
        """Give the name under which a module is imported: the copy's, if there is a copy."""
        return f"{self.name}.{name}" if name.partition(".")[0] in self.packages else name

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        """Tell Python's import system where a module is in the stored code, or give None."""
        root, *parts = name.split(".")
        if root != self.name:
            return None
        stem = "/".join(parts)
        if not parts or any(file.startswith(f"{stem}/") for file in self.sources):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)  # type: ignore[arg-type]
        return ModuleSpec(name, self, origin=f"{stem}.py") if f"{stem}.py" in self.sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Return None, which tells Python to create an ordinary empty module."""

    def exec_module(self, module: Any) -> None:
        """Run a stored module's source, so that its own imports find the stored code first."""
        path = module.__spec__.origin
        module.__file__ = f"{self.name}/{path}"
        module.__builtins__ = {**vars(builtins), "__import__": self._import}
        code = compile(self.sources.get(path, b""), module.__file__, "exec", dont_inherit=True)
        exec(code, vars(module))
        # A recipe names its classes in strings. To be fitted again, it must find the copy's.
        if vars(module).get("resolve_name") is pkgutil.resolve_name:
            module.resolve_name = lambda name: pkgutil.resolve_name(self.renamed(name))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence = (),
        level: int = 0,
    ) -> ModuleType:
        """Stand in for `__import__` in the stored code, so that it imports stored modules."""
        if level:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(self.renamed(name), globals, locals, fromlist)
        return module if fromlist else self.module(name.partition(".")[0])


def zipped(files: Mapping[str, bytes], compression: int = zipfile.ZIP_DEFLATED) -> bytes:
    """Make a zip file. It has no dates, so the same files always give the same bytes."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(zipfile.ZipInfo(name), file, compression)
    return content.getvalue()


def _load_pyfunc(path: str) -> Any:
    """Load a model with its own code. MLflow calls this with the model's `data/model`."""
    with zipfile.ZipFile(Path(path, ARCHIVE)) as archive:
        snapshot = Snapshot(archive.read(SOURCE))
    return snapshot.module("rockburst.serving")._load_pyfunc(path)
