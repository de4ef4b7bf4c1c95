"""`python -m tests.formats.make`: keep a small store of today's format, for later releases to open.

Run it once, in the commit that raises the storage format. Never remake an earlier file.
"""

import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import BIN, python, run, sweep
from rockburst.store.storage import FORMAT

HERE = Path(__file__).parent
ROOT = "/STORE"
"""Stands for the store's folder, which MLflow records in full."""
DATA = ("data=simulated", "data.rows=80", "protocol.repeats=1", "protocol.folds=3")
MODEL = "models:/rockburst-demo@champion"
PREDICT = ("predict", HERE / "rows.csv", "--model", MODEL, "--output", "answers.json")

if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        sweep(folder, *DATA, "learner=ordinal", "fusion=vote_equal")
        run(folder, BIN / "rockburst", *PREDICT)
        board = python(folder, "-m", "experiments.leaderboard", "--format", "json").output
        with closing(sqlite3.connect(folder / "mlflow.db")) as database:
            dump = "\n".join(database.iterdump()).replace(str(folder), ROOT)
        with zipfile.ZipFile(HERE / f"{FORMAT}.zip", "x", zipfile.ZIP_LZMA) as archive:
            archive.writestr("mlflow.sql", dump)
            archive.writestr("leaderboard.json", board)
            archive.write(folder / "answers.json", "expected.json")
            for path in sorted((folder / "mlruns").rglob("*")):
                archive.write(path, path.relative_to(folder))
