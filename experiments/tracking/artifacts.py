"""The files of a run or a model."""

import os
import posixpath
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from rockburst.store.relocation import local_folder
from rockburst.tables.files import Files, write_whole

UPLOADS_AT_ONCE = 6


@dataclass
class Uploader:
    """In a local store, equal files are hard links: runs share their members and their code."""

    _written: dict[tuple[int, int], Path] = field(default_factory=dict)
    """By its content's length and hash, a file that was written."""
    _threads: ThreadPoolExecutor = field(
        default_factory=lambda: ThreadPoolExecutor(UPLOADS_AT_ONCE)
    )

    def put(self, artifact_uri: str, files: Files) -> None:
        if folder := local_folder(artifact_uri):
            for name, content in files.items():
                self._link_or_write(folder / name, content)
        else:
            self._upload(artifact_uri, files)

    def _link_or_write(self, path: Path, content: bytes) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        key = len(content), hash(content)
        with suppress(KeyError, OSError):  # new content, or a disk that cannot link it
            if self._written[key].read_bytes() == content:
                os.link(self._written[key], path)
                return
        # Replaced and never overwritten, so a reader and the other links stay whole.
        write_whole(path, content)
        self._written[key] = path

    def _upload(self, artifact_uri: str, files: Files) -> None:
        """MLflow's `log_artifacts` would wait for each file before it sends the next."""
        repository = get_artifact_repository(artifact_uri)
        with TemporaryDirectory() as temporary:
            write_files(Path(temporary), files)
            paths = [str(Path(temporary, name)) for name in files]
            folders = [posixpath.dirname(name) or None for name in files]
            list(self._threads.map(repository.log_artifact, paths, folders))


def has_files(artifact_uri: str, names: Iterable[str]) -> bool:
    """Whether all these files are there. A server that does not answer raises an error."""
    if folder := local_folder(artifact_uri):
        return all((folder / name).is_file() for name in names)
    repository, wanted = get_artifact_repository(artifact_uri), set(names)
    folders = {posixpath.dirname(name) or None for name in wanted}
    return wanted <= {file.path for each in folders for file in repository.list_artifacts(each)}


def write_files(folder: Path, files: Files) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_files(folder: Path) -> Files:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
