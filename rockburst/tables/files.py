"""Writing a file so that no reader sees half of it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

Files = dict[str, bytes]
"""The content of each, by its relative path."""
DRAFT = ".partial"


@contextmanager
def atomic(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the place of `path` only once it is whole."""
    draft = path.with_name(f".{os.urandom(8).hex()}{DRAFT}")
    try:
        with draft.open("xb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    """Write a file so that no reader sees half of it."""
    with atomic(path) as file:
        file.write(content)
