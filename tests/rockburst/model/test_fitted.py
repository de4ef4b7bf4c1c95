from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rockburst.store.storage import load
from rockburst.task.loading import shipped_task

TASK = shipped_task()
ROW = st.tuples(
    st.floats(0.1, 1000),
    st.floats(20, 1000),
    st.none() | st.floats(0.01, 19),
    st.none() | st.floats(0.01, 100),
)
QUICK = settings(max_examples=25, derandomize=True, database=None, deadline=None)


@pytest.fixture(scope="module")
def model(champion):
    return load(Path(champion))


def table(rows):
    return pd.DataFrame(rows, columns=list(TASK.input_names), dtype=float)


@QUICK
@given(st.lists(ROW, min_size=1, max_size=8))
def test_probabilities_sum_to_one_and_the_grades_are_in_order(model, rows):
    answers = model.predict(table(rows))
    probabilities = answers[list(TASK.probability_names)].to_numpy()
    assert (probabilities >= 0).all() and np.allclose(probabilities.sum(axis=1), 1)
    levels = answers[["grade_low", "grade", "plan_for", "grade_high"]].map(TASK.grade_names.index)
    assert (np.diff(levels, axis=1) >= 0).all()


@QUICK
@given(st.lists(ROW, min_size=2, max_size=6), st.randoms())
def test_neither_order_nor_batch_size_changes_an_answer(model, rows, random):
    whole = table(rows)
    order = random.sample(range(len(rows)), len(rows))
    shuffled = model.predict(whole.iloc[order]).sort_index()
    singly = pd.concat([model.predict(whole.iloc[[row]]) for row in whole.index])
    for answers in (shuffled, singly):
        pd.testing.assert_frame_equal(answers, model.predict(whole), atol=1e-12)


@QUICK
@given(ROW)
def test_a_null_never_yields_a_confident_grade(model, row):
    (answer,) = model.predict(table([(*row[:3], None)])).to_dict("records")
    assert answer["grade_low"] != answer["grade_high"]
    assert "(Wet) was not measured" in answer["flags"] and answer["energy_index"] == ""


def test_a_row_outside_the_training_range_is_flagged(model):
    inside, outside = model.predict(table([(50, 120, 7, 4), (50, 120, 7, 90)]))["flags"]
    assert "every training case" not in inside and "(Wet) is above that of every" in outside


def test_the_criteria_stand_beside_the_model(model):
    (answer,) = model.predict(table([(48, 120, 4, 5)])).to_dict("records")
    criteria = [answer[name] for name in ("russenes", "wang", "energy_index", "brittleness")]
    assert criteria == ["moderate", "light", "strong", "light"]
