"""How long an engineer waits for an answer: `python -m benchmarks.predicting`.

Each time is the wall time of a new process, or the median of requests to a running server.
"""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from rockburst.cases.simulated import simulated_rows
from rockburst.schema import INPUTS

ROWS = 1_000_000
HELP_SECONDS = 0.3
BIN = Path(sys.executable).parent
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


def measure(folder: Path) -> list[tuple[str, float, float]]:
    """(work, our seconds, reference seconds). The reference of `--help` is its limit."""
    folder = folder.absolute()
    folder.mkdir(parents=True, exist_ok=True)
    run, python = partial(_run, folder), sys.executable
    _write_files(folder)
    run(python, "-c", BARE_MODEL)
    (seconds,) = _medians(5, partial(run, BIN / "rockburst", "--help"))
    results = [("rockburst --help", seconds, HELP_SECONDS)]
    for name, (sweep, libraries) in MODELS.items():
        uri = f"models:/{name}@champion"
        run(python, "-m", "experiments.run", "-m", sweep, f"registry.name={name}")
        run(python, "-c", DOWNLOAD, uri, name)
        predict = partial(run, BIN / "rockburst", "predict", "--model", uri)

        ours, bare = _medians(
            5, partial(predict, "one.csv"), partial(run, python, "-c", f"import {libraries}")
        )
        results.append((f"predict one row, {name}", ours, bare))

        peaks: list[int] = []
        ours, bare = _medians(
            1,
            lambda: peaks.append(predict("many.csv", "--output", "graded.csv")),  # noqa: B023
            partial(run, python, "-c", BARE_FILE, name),
        )
        results.append((f"predict {ROWS:,} rows, {name}, in {peaks[0] / 1e9:.2f} GB", ours, bare))

        with _served(folder, name) as request, _served(folder, "bare") as bare_request:
            ours, bare = _medians(300, request, bare_request)
        results.append((f"serve one row, {name}", ours, bare))
    return results


def _write_files(folder: Path) -> None:
    """Simulated stretches, each with inputs of its own."""
    rng = np.random.default_rng(0)
    cases = simulated_rows(1000, 1)[list(INPUTS)].sample(ROWS, replace=True, random_state=rng)
    table = (cases * rng.uniform(0.9, 1.1, cases.shape)).round(2).reset_index(drop=True)
    table.to_csv(folder / "many.csv", index_label="chainage")
    table[:1].to_csv(folder / "one.csv", index_label="chainage")


def _medians(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The works take turns, so that a busy moment slows them alike."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, times in zip(works, seconds, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return [median(times) for times in seconds]


def _start(folder: Path, *command: str | Path) -> subprocess.Popen:
    env = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
    }
    with (folder / "log.txt").open("a") as log:
        return subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=log)


def _run(folder: Path, *command: str | Path) -> int:
    """The command's peak memory, in bytes."""
    process = _start(folder, *command)
    _, process.returncode, usage = os.wait4(process.pid, 0)
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{(folder / 'log.txt').read_text()[-2000:]}")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)


@contextmanager
def _served(folder: Path, model: str) -> Iterator[Callable[[], object]]:
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    row = dict(zip(INPUTS, [62.0, 130.0, 7.5, 4.8], strict=True))
    request = urllib.request.Request(
        f"http://127.0.0.1:{port}/invocations",
        json.dumps({"dataframe_records": [row]}).encode(),
        {"Content-Type": "application/json"},
    )
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    options = ["-m", model, "-p", str(port), "--env-manager", "local"]
    server = _start(folder, BIN / "mlflow", "models", "serve", *options)
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                opener.open(request).read()
                break
            except OSError:
                if server.poll() is not None or time.monotonic() > deadline:
                    raise
                time.sleep(0.2)
        yield lambda: opener.open(request).read()
    finally:
        if server.poll() is None:
            for process in [*psutil.Process(server.pid).children(recursive=True), server]:
                process.kill()
        server.wait()


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        for work, ours, reference in measure(Path(temporary)):
            print(f"{work:<50} {ours:9.4f} s {reference:9.4f} s {ours / reference:6.2f}×")
