"""The files of a run or a model."""

import posixpath
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from rockburst.store.relocation import local_folder
from rockburst.tables.files import Files, write_whole

UPLOADS_AT_ONCE = 6


@dataclass
class Uploader:
    """Writes files to a local store, or sends them to a server several at once."""

    _threads: ThreadPoolExecutor = field(
        default_factory=lambda: ThreadPoolExecutor(UPLOADS_AT_ONCE)
    )

    def put(self, artifact_uri: str, files: Files) -> None:
        """Store these files under an artifact URI. No run or model shares a file with another."""
        folder = local_folder(artifact_uri)
        if folder:
            for name, content in files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                write_whole(folder / name, content)
        else:
            self._upload(artifact_uri, files)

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
    folder = local_folder(artifact_uri)
    if folder:
        return all((folder / name).is_file() for name in names)
    repository, wanted = get_artifact_repository(artifact_uri), set(names)
    folders = {posixpath.dirname(name) or None for name in wanted}
    return wanted <= {file.path for each in folders for file in repository.list_artifacts(each)}


def write_files(folder: Path, files: Files) -> None:
    """Write files into a folder, by their relative paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_files(folder: Path) -> Files:
    """Read all the files under a folder."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
