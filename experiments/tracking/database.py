"""Creating a SQLite store."""

import gzip
import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow

from experiments.compute.cache import Cache
from rockburst.store.connection import database_file, tracking_uri
from rockburst.tables.files import write_whole


def missing_database() -> Path | None:
    """The store's file, if it is a SQLite store that does not exist yet."""
    file = database_file(tracking_uri())
    return file if file and not file.exists() else None


def empty_database() -> bytes:
    """An empty store. The cache keeps one, since MLflow's many migrations take a second."""
    template = Cache.open().folder / f"empty-store-{mlflow.__version__}.db.gz"
    with suppress(OSError, EOFError, zlib.error):  # absent, or it fails its checksum
        if content := gzip.decompress(template.read_bytes()):
            return content
    content = _migrate()
    write_whole(template, gzip.compress(content, compresslevel=1))
    return content


def _migrate() -> bytes:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with TemporaryDirectory() as folder:
        draft = Path(folder, "draft.db")
        # Opening the new store replaces this root with the folder beside it.
        SqlAlchemyStore(f"sqlite:///{draft}", str(draft.with_name("mlruns"))).engine.dispose()
        return draft.read_bytes()
