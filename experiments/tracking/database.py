"""Creating a SQLite store."""

import gzip
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow

from experiments.execution.cache import Cache
from rockburst.files import atomic


def create_database(file: Path) -> None:
    """Copy an empty store from the cache, which is quicker than MLflow's many migrations."""
    template = Cache.open().folder / f"empty-store-{mlflow.__version__}.db.gz"
    if not (content := _read(template)):
        content = _migrate()
        _save(template, gzip.compress(content, compresslevel=1))
    _save(file, content)


def _read(template: Path) -> bytes | None:
    with suppress(OSError, EOFError, zlib.error):  # absent, or it fails its checksum
        return gzip.decompress(template.read_bytes())
    return None


def _migrate() -> bytes:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with TemporaryDirectory() as folder:
        draft = Path(folder, "draft.db")
        # Opening the new store replaces this root with the folder beside it.
        SqlAlchemyStore(f"sqlite:///{draft}", str(draft.with_name("mlruns"))).engine.dispose()
        return draft.read_bytes()


def _save(path: Path, content: bytes) -> None:
    with atomic(path) as file:
        file.write(content)
