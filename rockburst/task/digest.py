"""Content hashes, which name datasets, fits and runs."""

import hashlib
import json
from dataclasses import is_dataclass
from typing import Any

import numpy as np


def digest(*parts: Any) -> str:
    """Hash JSON-like values, dataclasses and arrays, alike in every process."""
    return _hash(json.dumps(parts, sort_keys=True, default=_plain).encode())


def _plain(value: Any) -> Any:
    """Give what JSON can write in place of an array, a dataclass or another object."""
    if isinstance(value, np.ndarray):
        return value.shape, value.dtype.str, _hash(value.tobytes())
    if isinstance(getattr(value, "key", None), str):  # it has hashed itself already
        return value.key
    if is_dataclass(value):
        return {name: getattr(value, name) for name in value.__dataclass_fields__}
    import joblib

    return joblib.hash(value)  # such as an estimator that was given in Python


def _hash(content: bytes) -> str:
    """Give the first 32 hexadecimal digits of the SHA-256 hash of these bytes."""
    return hashlib.sha256(content).hexdigest()[:32]
