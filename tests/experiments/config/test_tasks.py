"""A task is changed by config alone, and goes from the command line to a served answer."""

import mlflow
import numpy as np
import pandas as pd
import pytest

from rockburst.cases.simulated import simulated_rows

# On these files a logistic regression may call stronger rock worse, which is not what they test.
ANY_REVERSAL = ("promotion.at_most.reversal=null", "promotion.at_most.plan_reversal=null")
QUICK = ("protocol.repeats=1", "protocol.folds=3", "workers=1", "learner=lr", *ANY_REVERSAL)
ROCK = {"sigma_theta": 50.0, "sigma_c": 120.0, "sigma_t": 7.0, "wet": 4.0}


@pytest.fixture(scope="module")
def store(new_workspace):
    return new_workspace()


@pytest.fixture
def serve(store, monkeypatch):
    """Sweep, and return what was printed and the `predict` of the champion with this name."""

    def serve(name, *arguments, rows=None):
        if rows is not None:
            rows.to_csv(store.folder / f"{name}.csv", index=False)
            arguments = (*arguments, "data=file", f"data.path={name}.csv")
        done = store.run("experiments.run", "-m", *QUICK, *arguments)
        assert done.returncode == 0, done.stderr
        store.enter(monkeypatch)
        mlflow.set_tracking_uri(store.uri)
        model = mlflow.pyfunc.load_model(f"models:/rockburst-{name}@champion")
        return done.stdout + done.stderr, lambda *rows: model.predict(pd.DataFrame(rows))

    yield serve
    mlflow.set_tracking_uri(None)


def test_an_added_number_and_category_change_the_answer(serve):
    rng = np.random.default_rng(0)
    rows = simulated_rows(160, seed=0).drop(columns="source")
    rows["depth"], rows["rock"] = rng.integers(200, 1800, 160), rng.choice(["slate", "gneiss"], 160)
    rows["grade"] = 2 * (rows["depth"] > 1000) + (rows["rock"] == "gneiss")
    rows.loc[:4, "depth"] = None
    _, predict = serve("deep", "task.extra=[depth,rock]", "features=all", rows=rows)
    answers = predict(
        ROCK | {"depth": 300, "rock": "slate"}, ROCK | {"depth": 1700, "rock": "gneiss"}
    )
    assert answers["grade"].tolist() == ["none", "strong"]


def test_a_derived_feature_is_all_that_a_model_needs(serve):
    rows = simulated_rows(160, seed=0).drop(columns="source")
    rows["grade"] = pd.qcut(rows.eval("(sigma_c - sigma_t) / (sigma_c + sigma_t)"), 4, labels=False)
    formula = "+task.derived.b2='(sigma_c - sigma_t) / (sigma_c + sigma_t)'"
    _, predict = serve("brittle", formula, "features.names=[b2]", rows=rows)
    answers = predict({"sigma_c": 60.0, "sigma_t": 10.0}, {"sigma_c": 200.0, "sigma_t": 3.0})
    assert answers["grade"].tolist() == ["none", "strong"]


def test_a_table_of_two_grades_with_zeros_negatives_and_gaps(serve):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(
        {"change": rng.integers(-90, 90, 200), "shift": rng.choice(["N", "W"], 200)}
    )
    rows["tremors"] = rng.poisson(1, 200)
    rows["bump"] = (rows["change"] + rng.normal(0, 15, 200) > 20).astype(int)
    rows.loc[:4, "tremors"] = None
    task = ("task.inputs=[change,shift,tremors]", "task.target=bump", "task.grades=[0,1]")
    said, predict = serve("bumps", "task=table", *task, rows=rows)
    shift = {"shift": "N", "tremors": 0}
    answers = predict(shift | {"change": -80}, shift | {"change": 85})
    assert answers["grade"].tolist() == ["0", "1"]
    assert answers[["p_0", "p_1"]].sum(axis=1).tolist() == pytest.approx([1, 1])
    assert "new rock" not in said


def test_the_microseismic_task_has_its_own_champion_and_claims_no_new_site(serve, published):
    said, predict = serve("microseismic", "task=microseismic")
    names = ["events", "log_energy", "log_volume", "event_rate"]
    names += ["log_energy_rate", "log_volume_rate", "days"]
    quiet, loud = [1, 1, 3, 1, 1, 3, 1], [60, 6.5, 5.1, 6, 5.5, 4.1, 10]
    answers = predict(*(dict(zip(names, row, strict=True)) for row in (quiet, loud)))
    assert answers["grade"].tolist() == ["none", "intense"]
    assert "microseismic: 91 cases." in said
    assert "new sites" not in said
    assert "new rock" not in said
