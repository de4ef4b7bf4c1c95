"""How long an engineer waits for an answer.

Each time is the wall time of a new process, or the median of requests to a running server.
"""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import requests

from benchmarks.processes import BIN, listening, medians, python, run, served, sweep
from benchmarks.timing import Timing
from rockburst.cases.simulated import simulated_rows
from rockburst.task.loading import shipped_task

INPUTS = list(shipped_task().input_names)
ROWS = 200_000
HELP_SECONDS = 0.3
REQUEST = {"dataframe_records": [dict(zip(INPUTS, [62.0, 130.0, 7.5, 4.8], strict=True))]}
MODELS = {"champion": "experiment=best", "logistic": "learner=ordinal_logit"}
# What a plain script does: read a file, unpack the members, and write their mean.
BARE_FILE = f"""
import sys, zipfile
import numpy as np, pandas as pd
from rockburst.learning.packing import unpack

archive = zipfile.ZipFile(sys.argv[1] + "/data/model/model.zip")
members = [unpack(archive.read(name)) for name in archive.namelist() if name.startswith("member")]
table = pd.read_csv(sys.argv[2])
inputs = table[{INPUTS}].to_numpy()
table[list("nlms")] = np.mean([member.predict_proba(inputs) for member in members], axis=0)
table.to_csv("bare.csv", index=False)
"""
BARE_MODEL = f"""
import mlflow.sklearn
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from rockburst.cases.simulated import simulated_rows

cases = simulated_rows(320, 0)
inputs = cases[{INPUTS}]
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
    for name, grid in MODELS.items():
        uri = f"models:/{name}@champion"
        sweep(folder, grid, "protocol.repeats=1", f"registry.name={name}")
        python(folder, "-c", DOWNLOAD, uri, name)
        predict = partial(run, folder, BIN / "rockburst", "predict", "--model", uri)

        plain = partial(python, folder, "-c", BARE_FILE, name)
        from_folder = partial(run, folder, BIN / "rockburst", "predict", "--model", name, "one.csv")
        ours, local, bare = medians(
            3, partial(predict, "one.csv"), from_folder, partial(plain, "one.csv")
        )
        yield Timing(f"Predict one row, {name}", ours, "a plain script", bare)
        yield Timing("The same from a model's folder", local, "a plain script", bare)

        many = predict("many.csv", "--output", "graded.csv")
        bare = plain("many.csv").seconds
        work, memory = f"Predict {ROWS:,} rows, {name}", f"Memory: {many.peak_gb:.2f} GB."
        yield Timing(work, many.seconds, "a plain script", bare, memory)

        with (
            served(folder, name) as url,
            served(folder, "bare") as bare_url,
            listening(folder, "rockburst", "web", "--model", uri) as site,
        ):
            form = partial(_ask_form, site)
            ours, bare, web = medians(300, partial(_post, url), partial(_post, bare_url), form)
        yield Timing(f"Serve one row, {name}", ours, "a bare logistic pipeline", bare)
        yield Timing("One answer of the web form", web, "one served row", ours)


def _ask_form(site: str) -> None:
    fields = {f"input.{name}": value for name, value in REQUEST["dataframe_records"][0].items()}
    requests.get(f"{site}/rock", fields, timeout=60).raise_for_status()


def _post(url: str) -> None:
    requests.post(url, json=REQUEST, timeout=60).raise_for_status()


def _write_files(folder: Path) -> None:
    """Simulated stretches, each with inputs of its own."""
    rng = np.random.default_rng(0)
    cases = simulated_rows(1000, 1)[INPUTS].sample(ROWS, replace=True, random_state=rng)
    table = (cases * rng.uniform(0.9, 1.1, cases.shape)).round(2).reset_index(drop=True)
    table.to_csv(folder / "many.csv", index_label="chainage")
    table[:1].to_csv(folder / "one.csv", index_label="chainage")
