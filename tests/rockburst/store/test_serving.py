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

ROWS = [
    {"sigma_theta": 62, "sigma_c": 130, "sigma_t": 7, "wet": 5},
    {"sigma_theta": 21, "sigma_c": 95, "sigma_t": 6, "wet": None},
]
HEADER = "sigma_theta,sigma_c,sigma_t,wet\n"


@pytest.fixture(scope="module")
def send(champion, tmp_path_factory):
    """Posts CSV text, or anything else as JSON."""

    def send(body):
        if isinstance(body, str):
            return requests.post(url, body, headers={"Content-Type": "text/csv"}, timeout=60)
        return requests.post(url, json=body, timeout=60)

    with served(tmp_path_factory.mktemp("server"), champion) as url:
        yield send


@pytest.fixture(scope="module")
def post(send):
    return lambda rows, **params: send({"dataframe_records": rows, "params": params})


@pytest.fixture(scope="module")
def pyfunc(champion):
    return mlflow.pyfunc.load_model(champion)


def answers(response):
    assert response.ok, response.text
    return pd.DataFrame(response.json()["predictions"])


def refusal(response):
    assert response.status_code == 400
    return response.json()["message"]


def command(champion, rows, write, capfd):
    path = write(pd.DataFrame(rows).to_csv(index=False))
    main(["predict", str(path), "--model", champion, "--format", "json"])
    return json.loads(capfd.readouterr().out)


def test_all_three_give_the_same_answers_to_whole_numbers(champion, pyfunc, post, write, capfd):
    loaded = pyfunc.predict(pd.DataFrame(ROWS))
    for rows in (post(ROWS).json()["predictions"], command(champion, ROWS, write, capfd)):
        pd.testing.assert_frame_equal(pd.DataFrame(rows)[loaded.columns], loaded, atol=1e-12)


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


@pytest.mark.parametrize("name", ["Wet", "wet ", "WET", "W_et", "EEI"])
def test_another_spelling_of_an_input_is_that_input(pyfunc, send, post, name):
    row = {name if each == "wet" else each: value for each, value in ROWS[0].items()}
    expected, frame = pyfunc.predict(pd.DataFrame(ROWS[:1])), pd.DataFrame([row])
    bodies = [
        frame.to_csv(index=False),
        {"dataframe_records": [row]},
        {"dataframe_split": frame.to_dict("split")},
        {"inputs": frame.to_dict("list")},
        {"inputs": [row]},
        {"instances": [row]},
    ]
    given = [*(answers(send(body)) for body in bodies), *map(pyfunc.predict, (frame, row, [row]))]
    for each in given:
        pd.testing.assert_frame_equal(each, expected, atol=1e-12)


def test_a_column_that_may_be_an_input_is_an_error_and_not_a_missing_value(post):
    lacking = {"sigma_theta": 62, "sigma_c": 130, "sigma_t": 7}
    assert "looks like wet" in refusal(post([lacking | {"wet_lab": 5}]))
    assert "both mean wet" in refusal(post([ROWS[0], lacking | {"Wet": 5}]))
    assert "(Wet) was not measured" in answers(post([lacking | {"chainage": "K1+020"}]))["flags"][0]


@pytest.mark.parametrize(
    "rows", ["62,130,7,5,9\n", "0,62,130,7,5\n1,21,95,6,3\n", "62,130,7,5,\n", "62,130,5\n"]
)
def test_a_csv_row_with_a_field_too_many_or_too_few_is_an_error(send, rows):
    assert "fields and the header has 4" in refusal(send(HEADER + rows))


def test_a_table_may_have_an_index_of_its_own(pyfunc, send):
    frame = pd.DataFrame([ROWS[0], ROWS[0] | {"wet": 2}], index=[62, 21])
    expected = pyfunc.predict(frame)
    assert expected.index.tolist() == [62, 21]
    for body in (frame.to_csv() + "\n", {"dataframe_split": frame.to_dict("split")}):
        assert answers(send(body))["p_strong"].tolist() == expected["p_strong"].tolist()


def test_the_risk_is_a_param_that_changes_the_plan_alone(post):
    usual, careful = answers(post(ROWS)), answers(post(ROWS, risk=0.001))
    assert set(careful["plan_for"]) == {"strong"} != set(usual["plan_for"])
    pd.testing.assert_frame_equal(careful.filter(regex="^p_"), usual.filter(regex="^p_"))
    assert "above 0 and below 1" in refusal(post(ROWS, risk=0.0))


def test_it_learns_from_the_observed_rows_of_one_request_and_of_no_other(post):
    log = [ROWS[0] | {"sigma_theta": 40 + step, "observed": "strong"} for step in range(12)]
    before, learned = answers(post(ROWS[:1])), answers(post([*log, ROWS[0]]))
    assert learned["p_strong"].iloc[-1] > before["p_strong"][0] + 0.3
    pd.testing.assert_frame_equal(answers(post(ROWS[:1])), before)


def test_observed_numerals_that_fit_two_scales_need_the_param(post):
    def rows(grade):
        return [ROWS[0] | {"observed": grade}, ROWS[0]]

    assert "Set the param grades to 0-3 or 1-4" in refusal(post(rows(3)))
    pd.testing.assert_frame_equal(
        answers(post(rows(3), grades="1-4")), answers(post(rows("moderate")))
    )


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
