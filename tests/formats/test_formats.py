"""What users stored with any release must open whole in this one."""

import json
import sqlite3
import zipfile
from contextlib import closing

import mlflow.pyfunc
import pandas as pd
import pytest

from rockburst.app.cli import main
from rockburst.errors import UserError
from rockburst.storage import FORMAT, load
from tests.formats.make import DATA, HERE, MODEL, PREDICT, ROOT


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, workspace):
    with zipfile.ZipFile(HERE / f"{request.param}.zip") as archive:
        archive.extractall(workspace.folder)
    dump = (workspace.folder / "mlflow.sql").read_text("utf-8")
    with closing(sqlite3.connect(workspace.folder / "mlflow.db")) as database:
        database.executescript(dump.replace(ROOT, workspace.folder.as_posix()))
    return workspace


def test_its_champion_gives_the_answers_that_it_gave(stored):
    assert main(list(map(str, PREDICT))) == 0
    expected = pd.read_json("expected.json")
    pd.testing.assert_frame_equal(pd.read_json("answers.json")[expected.columns], expected)
    loaded = mlflow.pyfunc.load_model(MODEL).predict(pd.read_csv(HERE / "rows.csv"))
    pd.testing.assert_frame_equal(loaded.filter(regex="^p_"), expected.filter(regex="^p_"))


def test_its_runs_are_ranked_and_reported(stored):
    (before,) = json.loads((stored.folder / "leaderboard.json").read_text())
    (now,) = json.loads(stored.run("experiments.leaderboard", "--format", "json").stdout)
    assert {key: now[key] for key in before} == pytest.approx(before)
    assert stored.run("experiments.report").returncode == 0
    assert "version 1 @challenger @champion" in stored.run("experiments.registry", "show").stdout


def test_its_champions_recipe_is_refitted_for_a_new_contest(stored):
    record = stored.sweep("learner=lr", "protocol.seed=1", "promotion.confidence=0.999", base=DATA)
    assert "the champion's recipe was refitted" in record.promotion[-1]


def test_a_model_of_a_later_format_asks_for_an_upgrade(tmp_path):
    (tmp_path / "card.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(UserError, match="Upgrade rockburst"):
        load(tmp_path)
