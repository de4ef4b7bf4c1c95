import json
import re

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from mlflow.utils import validation
from mlflow.utils.validation import _validate_logged_model_name, _validate_metric

from experiments.tracking import names
from experiments.tracking.record import find_sweep
from experiments.tracking.store import task_of

HEADERS = st.text("ab./ %:(σ岩'\"\\\n", min_size=1) | st.text(min_size=245, max_size=260)


@settings(derandomize=True, database=None, deadline=None)
@given(HEADERS, HEADERS)
def test_any_header_gives_names_that_mlflow_accepts_and_can_tell_apart(one, other):
    _validate_metric(names.key(one), 0.0, 0, 0)
    _validate_logged_model_name(names.model_name(one))
    assert (names.key(one) == names.key(other)) == (one == other)


def test_a_name_that_mlflow_accepts_is_kept():
    assert names.key("importance.σθ/σc 埋深") == "importance.σθ/σc 埋深"


def test_the_limits_are_those_of_mlflow():
    assert names.MAX_NAME_LENGTH == validation.MAX_ENTITY_KEY_LENGTH
    assert names.MAX_PARAM_LENGTH == validation.MAX_PARAM_VAL_LENGTH
    assert names.MAX_TAG_LENGTH == validation.MAX_TAG_VAL_LENGTH


def test_long_values_that_differ_at_their_ends_stay_different():
    one, other = names.params({"one": "x" * 9000 + "1", "other": "x" * 9000 + "2"})
    assert one.value != other.value and len(one.value) == 6000


def test_a_table_with_awkward_headers_and_grades_is_logged_whole(workspace):
    headers, grades = ["RQD%", "埋深(m)", "x" * 260], ["<b>calm", "burst!"]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(80, 3)), columns=headers)
    noise = np.random.default_rng(1).normal(0, 0.7, 80)
    table["class"] = np.where(table["RQD%"] + noise > 0, grades[1], grades[0])
    table.to_csv("mine.csv", index=False)
    task = {"name": "mine", "inputs": headers, "target": "class", "grades": grades}
    (workspace.folder / "own" / "task").mkdir(parents=True)
    (workspace.folder / "own" / "task" / "mine.yaml").write_text(json.dumps(task), "utf-8")
    done = workspace.run(
        *("experiments.run", "--config-dir", "own", "task=mine", "data=file", "data.path=mine.csv"),
        *("learner=lr", "protocol.repeats=1", "protocol.folds=3"),
        f"features.names={json.dumps(headers, ensure_ascii=False)}",
    )
    assert done.returncode == 0, done.stderr
    assert "two grades too high" not in done.stdout and "cases of grade burst!" in done.stdout
    assert "nan" not in done.stdout and "champion is now" in done.stdout

    parent, record = find_sweep(workspace.store)
    (run,) = workspace.store.runs(record.runs)
    hits, misses, false_alarms = map(run.data.metrics.get, ("hits", "misses", "false_alarms"))
    assert re.search(r"hits +misses +alarms", done.stdout)
    assert re.search(rf" {hits:.0f} \(.* {misses:.0f} \(.* {false_alarms:.0f} \(", done.stdout)
    assert task_of(workspace.store, run).grade_names == tuple(grades)
    assert len(run.info.run_name) == len(parent.info.run_name) == 250
    wanted = [*(f"importance.{header}" for header in headers), *(f"{g}_recall" for g in grades)]
    assert run.data.metrics.keys() >= set(map(names.key, wanted))
    assert "<b>" not in run.data.tags[names.DESCRIPTION]
