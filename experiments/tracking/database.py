"""Creating a SQLite store."""

import gzip
import sqlite3
import zlib
from contextlib import closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import mlflow

from experiments.compute.cache import Cache
from rockburst.store.relocation import FOLDER
from rockburst.tables.files import write_whole


def empty_database() -> bytes:
    """Give the content of an empty store.

    The cache keeps a copy, since MLflow's many migrations take a second. Writing it whole also
    means that no interruption leaves a store half made.
    """
    template = Cache.open().folder / f"empty-{mlflow.__version__}.db.gz"
    with suppress(OSError, EOFError, zlib.error):  # absent, or it fails its checksum
        content = gzip.decompress(template.read_bytes())
        if content:
            return content
    content = _migrated()
    write_whole(template, gzip.compress(content, compresslevel=1))
    return content


def _migrated() -> bytes:
    """Have MLflow create a new SQLite database with all its tables, and give its bytes."""
    # MLflow keeps the file open, and Windows cannot delete it then.
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        draft = Path(folder, "draft.db")
        mlflow.MlflowClient(f"sqlite:///{draft}").search_experiments(max_results=1)
        # The experiment `Default` must not keep the full path of today's working folder.
        with closing(sqlite3.connect(draft)) as database, database:
            database.execute("UPDATE experiments SET artifact_location = ?", [f"{FOLDER}/0"])
        return draft.read_bytes()
