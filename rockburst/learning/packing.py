"""A fitted member or fusion as bytes that outlive the libraries that fitted it.

The bytes hold three pickles:

- `own` has this project's classes, arrays in NumPy's file format, and the plain forms of trees and
  boosters. It names no class of any library.
- `libraries` has the library objects that have no plain form, such as a logistic regression.
- `refit` has a function with its training rows. It makes those library objects again when their
  pickle no longer opens.
"""

import gzip
import io
import operator
import pickle
import sys
from collections.abc import Callable
from typing import IO, Any

import numpy as np

from rockburst.learning.plain import plain_form

PROTOCOL = 5
OWN_MODULES = __name__.removesuffix("learning.packing")
"""How this project's modules begin. A model's copy of the source has a name of its own."""

type MakeUnpickler = Callable[[IO[bytes]], pickle.Unpickler]


def pack(fitted: Any, refit: Callable[[], Any]) -> bytes:
    """Turn a fitted object into bytes, with a way to refit it if it holds a library's object.

    Args:
        fitted: A member or a fusion.
        refit: A function that can be pickled, and that fits the same again.
    """
    own, library_objects = _separate(fitted)
    parts = {"own": own}
    if library_objects:
        parts["libraries"] = pickle.dumps(library_objects, PROTOCOL)
        _ArrayPickler(file := io.BytesIO(), PROTOCOL).dump(refit)
        parts["refit"] = file.getvalue()
    return gzip.compress(pickle.dumps(parts, PROTOCOL), compresslevel=1, mtime=0)


def unpack(content: bytes, unpickler: MakeUnpickler = pickle.Unpickler, refit: bool = False) -> Any:
    """Turn the bytes of `pack` into an object that answers as the fitted one did.

    Args:
        content: The bytes.
        unpickler: Decides where classes come from.
        refit: Whether to fit the library objects again, and leave their pickle unread.
    """
    parts = pickle.loads(gzip.decompress(content))
    if "libraries" not in parts:
        library_objects = []
    elif refit:
        fit_again = unpickler(io.BytesIO(parts["refit"])).load()
        library_objects = _separate(fit_again())[1]
    else:
        library_objects = unpickler(io.BytesIO(parts["libraries"])).load()
    reader = unpickler(io.BytesIO(parts["own"]))
    reader.persistent_load = library_objects.__getitem__  # type: ignore[method-assign]
    return reader.load()


def read_array(content: bytes) -> np.ndarray:
    """Make an array from the content of a `.npy` file."""
    return np.load(io.BytesIO(content))


class _ArrayPickler(pickle.Pickler):
    """Writes arrays in NumPy's file format, which is promised to last, as its pickles are not."""

    def reducer_override(self, value: Any) -> Any:
        """Pickle NumPy's arrays and scalars as `.npy` content, and all else as usual."""
        if isinstance(value, np.generic):
            return operator.getitem, (np.asarray(value), ())
        if _is_plain_array(value):
            np.save(file := io.BytesIO(), value)
            return read_array, (file.getvalue(),)
        return NotImplemented


class _OwnPickler(_ArrayPickler):
    """Writes a library's object in its plain form, or else as its place in `library_objects`."""

    def __init__(self, file: IO[bytes]) -> None:
        super().__init__(file, PROTOCOL)
        self.library_objects: list[Any] = []
        self._plain_forms: dict[int, tuple] = {}

    def persistent_id(self, value: Any) -> int | None:
        """Set aside a library object that has no plain form, and give its number. Else None."""
        if _is_own(value) or id(value) in self._plain_forms:
            return None
        form = plain_form(value)
        if form:
            self._plain_forms[id(value)] = form
            return None
        self.library_objects.append(value)
        return len(self.library_objects) - 1

    def reducer_override(self, value: Any) -> Any:
        """Pickle a library object as the plain data that `persistent_id` found for it."""
        return self._plain_forms.get(id(value)) or super().reducer_override(value)


def _separate(fitted: Any) -> tuple[bytes, list[Any]]:
    """Pickle what is this project's own, and list the library objects that were left out."""
    pickler = _OwnPickler(file := io.BytesIO())
    pickler.dump(fitted)
    return file.getvalue(), pickler.library_objects


def _is_own(value: Any) -> bool:
    """Tell whether a value is of this project or Python itself, or is plain NumPy data."""
    module = type(value).__module__
    if module.startswith(OWN_MODULES) or module.partition(".")[0] in sys.stdlib_module_names:
        return True
    return isinstance(value, np.generic) or _is_plain_array(value)


def _is_plain_array(value: Any) -> bool:
    """Tell whether a value is a NumPy array, not of a subclass, with no Python objects."""
    return type(value) is np.ndarray and not value.dtype.hasobject
