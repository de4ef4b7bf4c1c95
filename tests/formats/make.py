"""`python -m tests.formats.make`: keep two small stores of today's format, for later releases.

`N.zip` has one champion. `N-every-learner.zip` has a vote and a stack of every shipped learner,
with the probabilities that they gave. All cases are simulated. Once a format has been released,
its files are never made again.
"""

import json
import os
import sqlite3
import subprocess
import sys
import zipfile
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

HERE = Path(__file__).parent
ROOT = "/STORE"
"""Stands for the store's folder, which MLflow records in full."""
DATA = ("data=simulated", "data.rows=80", "protocol.repeats=1", "protocol.folds=3")
MODEL = "models:/rockburst-demo@champion"
PREDICT = ("predict", HERE / "rows.csv", "--model", MODEL, "--output", "answers.json")
WITH_TREES = ("rf", "et", "gb", "lightgbm", "xgboost", "monotone_forest", "monotone_boosting")
ROWS = [
    {"sigma_theta": stress, "sigma_c": strength, "sigma_t": strength / 16, "wet": wet}
    for stress in (15, 45, 110)
    for strength in (70, 160)
    for wet in (1.5, 4, 8, None)
]
ASK_EACH_MODEL = """
import json, pathlib, sys
import pandas as pd
from mlflow.pyfunc import load_model

rows = pd.DataFrame(json.loads(sys.argv[1]))
folders = sorted(file.parent for file in pathlib.Path("mlruns").rglob("MLmodel"))
answers = {f.as_posix(): load_model(str(f)).predict(rows).filter(regex="^p_") for f in folders}
print(json.dumps({name: table.to_numpy().tolist() for name, table in answers.items()}))
"""


def single_learners(conf):
    """The names of the shipped learners that are not pools."""
    files = sorted((conf / "learner").glob("*.yaml"))
    return [file.stem for file in files if "_target_" in file.read_text("utf-8")]


def keep_champion(archive):
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        python(folder, "-m", "experiments.run", "-m", *DATA, "learner=ordinal", "fusion=vote_equal")
        python(folder, Path(sys.executable).with_name("rockburst"), *PREDICT)
        board = python(folder, "-m", "experiments.leaderboard", "--format", "json")
        answers = (folder / "answers.json").read_bytes()
        write_store(archive, folder, {"leaderboard.json": board, "expected.json": answers})


def keep_every_learner(archive, conf):
    settings = [
        f"learner=[{','.join(single_learners(conf))}]",
        "fusion=vote_equal,stack_dt",
        *(f"learner.{name}.params.n_estimators=4" for name in WITH_TREES),
        "learner.catboost.params.iterations=4",
    ]
    with TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        python(folder, "-m", "experiments.run", "-m", *DATA, *settings)
        expected = json.loads(python(folder, "-c", ASK_EACH_MODEL, json.dumps(ROWS)))
        write_store(archive, folder, {"expected.json": json.dumps({"rows": ROWS, **expected})})


def python(folder, *arguments):
    """Run Python in this folder, with a store and a cache of its own, and return what it prints."""
    env = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "ROCKBURST_CACHE": str(folder / "cache"),
    }
    return subprocess.check_output([sys.executable, *map(str, arguments)], cwd=folder, env=env)


def write_store(archive, folder, extras):
    with closing(sqlite3.connect(folder / "mlflow.db")) as database:
        dump = "\n".join(database.iterdump()).replace(str(folder), ROOT)
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_LZMA) as zipped:
        for name, content in {"mlflow.sql": dump, **extras}.items():
            zipped.writestr(name, content)
        for path in sorted((folder / "mlruns").rglob("*")):
            if "__pycache__" not in path.parts:
                zipped.write(path, path.relative_to(folder))


if __name__ == "__main__":
    from rockburst.store.formats import FORMAT

    keep_champion(HERE / f"{FORMAT}.zip")
    keep_every_learner(HERE / f"{FORMAT}-every-learner.zip", HERE.parents[1] / "conf")
