import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.formats.make import HERE, ROOT


@pytest.fixture(scope="session")
def unpack_store(new_workspace):
    """A workspace with the store that is kept for a format."""

    def unpack(number):
        workspace = new_workspace()
        with zipfile.ZipFile(HERE / f"{number}.zip") as archive:
            archive.extractall(workspace.folder)
        dump = (workspace.folder / "mlflow.sql").read_text("utf-8")
        with closing(sqlite3.connect(workspace.folder / "mlflow.db")) as database:
            database.executescript(dump.replace(ROOT, workspace.folder.as_posix()))
        return workspace

    return unpack
