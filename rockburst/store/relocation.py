"""Letting a SQLite store follow its folder when that is renamed, moved, copied or restored.

MLflow records the full path of every run's and model's files. Once the folder has moved, those
paths lead nowhere, and in a copy they lead into the original. So they are rewritten when the store
is opened, which also mends it for MLflow's own commands. MLflow has no interface for that, so this
is done in SQL. Only experiments that hold a sweep are touched.
"""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit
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
HOLDS_A_SWEEP = """
    SELECT 1 FROM runs JOIN tags AS one USING (run_uuid) JOIN tags AS other USING (run_uuid)
    WHERE experiment_id = ?
    AND (one.key, other.key) IN (VALUES ('sweep', 'recorded'), ('data_hash', 'comparison'))
"""
WAIT_SECONDS = 20


def local_folder(artifact_uri: str) -> Path | None:
    """Give the folder that an artifact URI names, or None if its files are on a server."""
    parts = urlsplit(artifact_uri)
    if parts.scheme == "file":
        return Path(url2pathname(parts.path))
    # MLflow decodes `%20` and its like in a plain path too.
    return None if parts.scheme else Path(unquote(artifact_uri))


def relocate(file: Path) -> None:
    """Make the paths in this database lead to its own files, if they are found somewhere else."""
    file = file.resolve()
    with _opened(file) as database:
        for number, location in _experiments(database).items():
            if location == _as_location(file.with_name(FOLDER) / number):
                continue
            recorded = local_folder(location)
            if not recorded or recorded.parts[-2:] != (FOLDER, number):
                continue  # Someone chose where its files go.
            if database.execute(HOLDS_A_SWEEP, [number]).fetchone():
                home = _new_home(file, recorded, _run_ids(database, number))
                if home and _as_location(home) != location:
                    _rewrite(database, location, _as_location(home))


def keep_files_beside(file: Path, experiment_id: str) -> None:
    """Put a new experiment's files beside the database. MLflow chooses the working folder."""
    location = _as_location(file.resolve().with_name(FOLDER) / experiment_id)
    with _opened(file) as database:
        update = "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?"
        database.execute(update, [location, experiment_id])


@contextmanager
def _opened(file: Path) -> Iterator[sqlite3.Connection]:
    """Open a SQLite file for one transaction, and turn its errors into `UserError`."""
    try:
        with closing(sqlite3.connect(file, timeout=WAIT_SECONDS)) as database, database:
            yield database
    except sqlite3.Error as error:
        raise UserError(f"The store {file} cannot be opened in this folder: {error}.") from None


def _experiments(database: sqlite3.Connection) -> dict[str, str]:
    """Read each experiment's artifact location, by its id."""
    if not _has_column(database, "experiments", "artifact_location"):
        return {}
    rows = database.execute("SELECT experiment_id, artifact_location FROM experiments")
    return {str(number): location for number, location in rows if location}


def _has_column(database: sqlite3.Connection, table: str, column: str) -> bool:
    """Tell whether a table has this column. Another version of MLflow may not have made it."""
    query = "SELECT 1 FROM pragma_table_info(?) WHERE name = ?"
    return bool(database.execute(query, [table, column]).fetchone())


def _run_ids(database: sqlite3.Connection, experiment_id: str) -> set[str]:
    """Read the ids of all of one experiment's runs from MLflow's database."""
    rows = database.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", [experiment_id])
    return {run_id for (run_id,) in rows}


def _new_home(file: Path, recorded: Path, run_ids: set[str]) -> Path | None:
    """Find where an experiment's folder is now. None leaves it where it was recorded.

    It is looked for beside the database, and then in the folders above. A folder belongs to
    another copy of the database if one lives beside it, and this copy must then get its own.
    A folder that is merely missing may be on a disk that comes back, so that changes nothing.
    """
    beside, *above = (parent / FOLDER / recorded.name for parent in file.parents)

    def holds_runs(folder: Path) -> bool:
        return any((folder / run_id).is_dir() for run_id in run_ids)

    def has_other_owner(folder: Path) -> bool:
        databases = {folder.parents[1] / name for name in (file.name, "mlflow.db")}
        others = [each for each in databases if each.is_file() and not each.samefile(file)]
        return any(_has_runs(other, folder.name, run_ids) for other in others)

    if holds_runs(beside):
        return beside
    for folder in above:
        if folder.is_dir() and holds_runs(folder) and not has_other_owner(folder):
            return folder
    return beside if has_other_owner(recorded) else None


def _has_runs(file: Path, experiment_id: str, run_ids: set[str]) -> bool:
    """Tell whether the database in this file has any of these runs in this experiment."""
    try:
        with closing(sqlite3.connect(f"{file.absolute().as_uri()}?mode=ro", uri=True)) as database:
            return not run_ids.isdisjoint(_run_ids(database, experiment_id))
    except sqlite3.DatabaseError:  # not one of MLflow's
        return False


def _rewrite(database: sqlite3.Connection, old: str, new: str) -> None:
    """Replace the folder `old` with `new` in every path that the database records."""
    for table, column in PATH_COLUMNS:
        if _has_column(database, table, column):
            database.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column} || '/', :old || '/') = 1",
                {"old": old, "new": new},
            )


def _as_location(folder: Path) -> str:
    """Write a folder as MLflow records it: a path, or a URI if MLflow would misread the path."""
    return folder.as_uri() if re.search("[%#?;:]", str(folder)) else folder.as_posix()
