"""How long an engineer waits for an answer.

Each time is the wall time of a new process, or the median of requests to a running server.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import requests

from benchmarks.processes import BIN, medians, python, run, served, sweep
from benchmarks.timing import Timing
from rockburst.cases.simulated import simulated_rows
from rockburst.schema import INPUTS

ROWS = 1_000_000
HELP_SECONDS = 0.3
REQUEST = {"dataframe_records": [dict(zip(INPUTS, [62.0, 130.0, 7.5, 4.8], strict=True))]}
# By name: the sweep that makes the model, and the libraries that it needs.
MODELS = {
    "champion": ("experiment=best", "mlflow.pyfunc, sklearn.ensemble, lightgbm"),
    "logistic": ("learner=lr", "mlflow.pyfunc, sklearn.linear_model"),
}
BARE_FILE = """
import sys
from pathlib import Path
import numpy as np, pandas as pd
from rockburst.schema import INPUTS, PROBABILITIES
from rockburst.storage import load

members = [member for member in load(Path(sys.argv[1], "data/model")).members if member]
table = pd.read_csv("many.csv")
inputs = table[list(INPUTS)].to_numpy()
table[list(PROBABILITIES)] = np.mean([member.predict_proba(inputs) for member in members], axis=0)
table.to_csv("bare.csv", index=False)
"""
BARE_MODEL = """
import mlflow.sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from rockburst.cases.simulated import simulated_rows
from rockburst.schema import INPUTS

cases = simulated_rows(320, 0)
inputs = cases[list(INPUTS)]
pipeline = make_pipeline(StandardScaler(), LogisticRegression()).fit(inputs, cases["grade"])
mlflow.sklearn.save_model(
    pipeline, "bare", input_example=inputs[:2], pip_requirements=["scikit-learn"]
)
"""
DOWNLOAD = (
    "import sys, mlflow; mlflow.artifacts.download_artifacts(sys.argv[1], dst_path=sys.argv[2])"
)


def measure(folder: Path) -> Iterator[Timing]:
    _write_files(folder)
    python(folder, "-c", BARE_MODEL)
    (seconds,) = medians(5, partial(run, folder, BIN / "rockburst", "--help"))
    yield Timing("rockburst --help", seconds, "its limit", HELP_SECONDS)
    for name, (grid, libraries) in MODELS.items():
        uri = f"models:/{name}@champion"
        sweep(folder, grid, f"registry.name={name}")
        python(folder, "-c", DOWNLOAD, uri, name)
        predict = partial(run, folder, BIN / "rockburst", "predict", "--model", uri)

        importing = partial(python, folder, "-c", f"import {libraries}")
        ours, bare = medians(5, partial(predict, "one.csv"), importing)
        yield Timing(f"Predict one row, {name}", ours, "importing its libraries", bare)

        many = predict("many.csv", "--output", "graded.csv")
        bare = python(folder, "-c", BARE_FILE, name).seconds
        work, memory = f"Predict {ROWS:,} rows, {name}", f"Memory: {many.peak_gb:.2f} GB."
        yield Timing(work, many.seconds, "reading, predict_proba and writing", bare, memory)

        with served(folder, name) as url, served(folder, "bare") as bare_url:
            ours, bare = medians(300, partial(_post, url), partial(_post, bare_url))
        yield Timing(f"Serve one row, {name}", ours, "a bare logistic pipeline", bare)


def _post(url: str) -> None:
    requests.post(url, json=REQUEST, timeout=60).raise_for_status()


def _write_files(folder: Path) -> None:
    """Simulated stretches, each with inputs of its own."""
    rng = np.random.default_rng(0)
    cases = simulated_rows(1000, 1)[list(INPUTS)].sample(ROWS, replace=True, random_state=rng)
    table = (cases * rng.uniform(0.9, 1.1, cases.shape)).round(2).reset_index(drop=True)
    table.to_csv(folder / "many.csv", index_label="chainage")
    table[:1].to_csv(folder / "one.csv", index_label="chainage")
