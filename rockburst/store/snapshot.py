"""Running the copy of the source code that was logged with a model.

The copy is imported under a name made from its content. So it never shadows the installed package
or a user's module, nor they it, and the copies of several releases work side by side.

This file is also logged with each model, as the module that MLflow imports to load it. It may use
the standard library only.
"""

import builtins
import gzip
import hashlib
import io
import pickle
import sys
import zipfile
from collections.abc import Mapping, Sequence
from importlib import import_module
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

ARCHIVE = "source.zip"
"""In a model's `code` folder."""


class Snapshot:
    """An importer of these sources, which are given by path, such as `rockburst/fusion.py`."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self.sources = dict(sources)
        self.name = (
            "_rockburst_" + hashlib.sha256(repr(sorted(sources.items())).encode()).hexdigest()[:16]
        )
        self.packages = {path.partition("/")[0].removesuffix(".py") for path in sources}
        if self.name not in sys.modules:
            sys.meta_path.insert(0, self)

    def module(self, name: str) -> ModuleType:
        """A module by its ordinary name: the copy if there is one, or else the installed one."""
        return import_module(self._renamed(name))

    def unpack(self, content: bytes) -> Any:
        """Unpickle an object, with its classes taken from the copy."""
        renamed = self._renamed

        class Unpickler(pickle.Unpickler):
            def find_class(self, module: str, name: str) -> Any:
                return super().find_class(renamed(module), name)

        return Unpickler(io.BytesIO(gzip.decompress(content))).load()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        root, *parts = name.split(".")
        if root != self.name:
            return None
        stem = "/".join(parts)
        if not parts or any(file.startswith(f"{stem}/") for file in self.sources):
            return ModuleSpec(name, self, origin=f"{stem}/__init__.py", is_package=True)  # type: ignore[arg-type]
        return ModuleSpec(name, self, origin=f"{stem}.py") if f"{stem}.py" in self.sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        """Python's own kind of module will do."""

    def exec_module(self, module: Any) -> None:
        path = module.__spec__.origin
        module.__file__ = f"{self.name}/{path}"
        module.__builtins__ = {**vars(builtins), "__import__": self._import}
        code = compile(self.sources.get(path, b""), module.__file__, "exec", dont_inherit=True)
        exec(code, vars(module))

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence = (),
        level: int = 0,
    ) -> ModuleType:
        """What an `import` statement does inside the copy."""
        if level:
            return __import__(name, globals, locals, fromlist, level)
        module = __import__(self._renamed(name), globals, locals, fromlist)
        return module if fromlist else self.module(name.partition(".")[0])

    def _renamed(self, name: str) -> str:
        return f"{self.name}.{name}" if name.partition(".")[0] in self.packages else name


def archived(code: Path) -> dict[str, bytes]:
    """The sources in a model's `code` folder."""
    with zipfile.ZipFile(code / ARCHIVE) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def _load_pyfunc(path: str) -> Any:
    snapshot = Snapshot(archived(Path(path).parents[1] / "code"))
    return snapshot.module("rockburst.serving")._load_pyfunc(path)
