"""The files of a run or a model."""

import posixpath
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.artifacts import list_artifacts
from mlflow.entities import LoggedModel, RunInfo

from experiments.tracking.store import Store
from rockburst.store.relocation import local_folder
from rockburst.tables.files import Files, write_whole

UPLOADS_AT_ONCE = 6


def put_files(store: Store, owner: RunInfo | LoggedModel, files: Files) -> None:
    """Store these files with a run or a logged model, by their relative paths."""
    if isinstance(owner, RunInfo):
        location, send = owner.artifact_uri, partial(store.client.log_artifact, owner.run_id)
    else:
        location = owner.artifact_location
        send = partial(store.client.log_model_artifact, owner.model_id)
    folder = local_folder(location)
    if not folder:
        return _upload(send, files)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, content)  # An interruption leaves no file cut short.


def _upload(send: Callable[[str, str | None], None], files: Files) -> None:
    """Send several files at once. MLflow's `log_artifacts` would wait for each in turn."""
    with TemporaryDirectory() as temporary, ThreadPoolExecutor(UPLOADS_AT_ONCE) as threads:
        write_files(Path(temporary), files)

        def upload(name: str) -> None:
            send(str(Path(temporary, name)), posixpath.dirname(name) or None)

        first, *others = files
        upload(first)  # With it MLflow asks where the files go, and remembers that for the others.
        list(threads.map(upload, others))


def has_files(artifact_uri: str, names: Iterable[str]) -> bool:
    """Say whether all these files are there. A server that does not answer raises an error."""
    folder = local_folder(artifact_uri)
    if folder:
        return all((folder / name).is_file() for name in names)
    wanted: dict[str, set[str]] = {}
    for name in names:
        wanted.setdefault(posixpath.dirname(name), set()).add(posixpath.basename(name))
    for inner, files in wanted.items():
        listed = list_artifacts(f"{artifact_uri}/{inner}".rstrip("/"))
        if not files <= {posixpath.basename(file.path) for file in listed}:
            return False
    return True


def write_files(folder: Path, files: Files) -> None:
    """Write files into a folder, by their relative paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read_files(folder: Path) -> Files:
    """Read all the files under a folder."""
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
