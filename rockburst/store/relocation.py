"""Letting a SQLite store follow its folder when that is renamed, moved, copied or restored.

MLflow records the full path of every run's and model's files. Once the folder has moved, those
paths lead nowhere, and in a copy they lead into the original. So they are rewritten whenever the
store is loaded, which also mends it for MLflow's own commands.
"""

import re
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from rockburst.errors import UserError

FOLDER = "mlruns"
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)
LOCATION = re.compile(rf"(?P<root>(?=file:|/).*/{FOLDER})/\d+(?P<inside>/.*)?")
"""A local path as MLflow lays it out: the folder, an experiment's id, and a run or a model."""
WAIT_SECONDS = 20


def local_folder(artifact_uri: str) -> Path | None:
    """The folder that an artifact URI names, or None if its files are on a server."""
    parts = urlsplit(artifact_uri)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    return None if parts.scheme else Path(artifact_uri)


def relocate(file: Path) -> None:
    """Make the database's paths lead to its own files. Nothing is written if they already do."""
    file = file.resolve()
    try:
        with closing(sqlite3.connect(file, timeout=WAIT_SECONDS)) as database, database:
            columns = _path_columns(database)
            for root, folders in _recorded_elsewhere(database, columns, file).items():
                home = _home(file, local_folder(root), folders)
                if home != local_folder(root):
                    _rewrite(database, columns, f"{root}/", f"{_as_location(home)}/")
    except sqlite3.Error as error:
        raise UserError(f"The store {file} cannot be opened in this folder: {error}.") from None


def _path_columns(database: sqlite3.Connection) -> list[tuple[str, str]]:
    """A database that another version of MLflow made may lack some, and MLflow will say so."""
    query = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    return [each for each in PATH_COLUMNS if database.execute(query, each).fetchone()]


def _recorded_elsewhere(
    database: sqlite3.Connection, columns: list[tuple[str, str]], file: Path
) -> dict[str, list[str]]:
    """Each recorded `mlruns` but the one beside the file, with its runs' and models' folders."""
    beside = f"{_as_location(file.with_name(FOLDER))}/"
    roots: dict[str, list[str]] = defaultdict(list)
    for table, column in columns:
        query = f"SELECT {column} FROM {table} WHERE instr({column}, ?) != 1"
        for (location,) in database.execute(query, [beside]).fetchall():
            if parts := LOCATION.fullmatch(location):
                folder = location.removeprefix(f"{parts['root']}/")
                roots[parts["root"]] += [folder] if parts["inside"] else []
    return roots


def _home(file: Path, recorded: Path | None, folders: list[str]) -> Path:
    """Where these folders of runs and models belong now.

    That is beside the database, unless they are found only in a folder above it or where they
    were recorded, and no other copy of the database lives there.
    """
    beside, *above = (parent / FOLDER for parent in file.parents)
    for root in filter(None, [beside, *above, recorded]):
        holds_them = root.is_dir() and any((root / folder).is_dir() for folder in folders)
        if holds_them and (root == beside or not _has_copy(root.parent, file)):
            return root
    return beside


def _has_copy(folder: Path, file: Path) -> bool:
    """Whether the folder has a database that shares a run with this one."""
    others = filter(Path.is_file, {folder / file.name, folder / "mlflow.db"})
    return any(not other.samefile(file) and _run_ids(other) & _run_ids(file) for other in others)


def _run_ids(file: Path) -> set[tuple[str]]:
    try:
        with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as database:
            return set(database.execute("SELECT run_uuid FROM runs"))
    except sqlite3.DatabaseError:  # not one of MLflow's
        return set()


def _rewrite(
    database: sqlite3.Connection, columns: list[tuple[str, str]], old: str, new: str
) -> None:
    for table, column in columns:
        database.execute(
            f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
            f"WHERE instr({column}, :old) = 1",
            {"old": old, "new": new},
        )


def _as_location(folder: Path) -> str:
    """MLflow parses a path as a URI, so one that a URI would misread is given as a URI."""
    return folder.as_uri() if re.search("[%#?;:]", str(folder)) else folder.as_posix()
