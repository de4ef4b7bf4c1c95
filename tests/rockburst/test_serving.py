"""The command, `mlflow.pyfunc` and `mlflow models serve` are one model."""

import json
import os
import site
import subprocess
import sys
from pathlib import Path

import mlflow.pyfunc
import pandas as pd
import pytest
import requests
from mlflow.exceptions import MlflowException

from benchmarks.processes import served
from rockburst.app.cli import main
from rockburst.model.fitted import COLUMNS

ROWS = [
    {"sigma_theta": 62, "sigma_c": 130, "sigma_t": 7, "wet": 5},
    {"sigma_theta": 21, "sigma_c": 95, "sigma_t": 6, "wet": None},
]


@pytest.fixture(scope="module")
def post(champion, tmp_path_factory):
    with served(tmp_path_factory.mktemp("server"), champion) as url:
        yield lambda rows: requests.post(url, json={"dataframe_records": rows}, timeout=60)


@pytest.fixture(scope="module")
def pyfunc(champion):
    return mlflow.pyfunc.load_model(champion)


def command(champion, rows, write, capfd):
    path = write(pd.DataFrame(rows).to_csv(index=False))
    main(["predict", str(path), "--model", champion, "--format", "json"])
    return json.loads(capfd.readouterr().out)


def test_all_three_give_the_same_answers_to_whole_numbers(champion, pyfunc, post, write, capfd):
    loaded = pyfunc.predict(pd.DataFrame(ROWS))
    for rows in (post(ROWS).json()["predictions"], command(champion, ROWS, write, capfd)):
        pd.testing.assert_frame_equal(pd.DataFrame(rows)[list(COLUMNS)], loaded, atol=1e-12)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"sigma_c": -3}, "sigma_c: -3 is not above zero"),
        ({"sigma_theta": None}, "sigma_theta: missing"),
        ({"wet": "high"}, "wet: 'high' is not a number"),
        ({"wet": True}, "wet: 'True' is not a number"),
    ],
)
def test_all_three_give_the_same_errors(champion, pyfunc, post, write, capfd, change, problem):
    rows = [ROWS[0] | change]
    with pytest.raises(MlflowException, match=problem):
        pyfunc.predict(pd.DataFrame(rows))
    answer = post(rows)
    assert answer.status_code == 400 and problem in answer.json()["message"]
    (row,) = command(champion, rows, write, capfd)
    assert problem in row["problem"] and row["grade"] is None


def test_the_model_loads_in_a_process_that_lacks_the_project(champion, pyfunc, tmp_path):
    script = """
import importlib.util, sys, mlflow.pyfunc
assert not importlib.util.find_spec("rockburst")
model = mlflow.pyfunc.load_model(sys.argv[1])
print(model.predict(model.input_example)["p_strong"].tolist())
"""
    # With -S, the libraries are found but the project's editable install is not.
    env = {**os.environ, "PYTHONPATH": os.pathsep.join(site.getsitepackages())}
    if any(Path(folder, "rockburst").is_dir() for folder in site.getsitepackages()):
        pytest.skip("the project is installed among the libraries")
    command = [sys.executable, "-S", "-c", script, champion]
    printed = subprocess.check_output(command, cwd=tmp_path, env=env)
    assert json.loads(printed) == pyfunc.predict(pyfunc.input_example)["p_strong"].tolist()
