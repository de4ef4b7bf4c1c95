"""Models of every shipped learner, in each format, answer as they did when they were stored.

`.ci/next-scikit-learn` runs these tests under the next scikit-learn too.
"""

import json
import zipfile
from importlib.util import find_spec

import mlflow.pyfunc
import numpy as np
import pandas as pd
import pytest

from rockburst import load_model
from rockburst.store.errors import UnsuitableMachine
from rockburst.store.formats import FORMAT
from rockburst.store.migration import use_installed_loader
from tests.formats.make import HERE

# Python shows users every warning but a DeprecationWarning that one library gives another.
pytestmark = pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")


@pytest.fixture(scope="module", params=range(1, FORMAT + 1))
def stored(request, tmp_path_factory):
    """Some rows, and for each model's folder the probabilities that its own release gave them."""
    store = tmp_path_factory.mktemp("store")
    with zipfile.ZipFile(HERE / f"{request.param}-every-learner.zip") as archive:
        archive.extractall(store)
    expected = json.loads((store / "expected.json").read_bytes())
    rows = pd.DataFrame(expected.pop("rows"))
    assert len(expected) == 2
    return rows, {store / folder: probabilities for folder, probabilities in expected.items()}


@pytest.mark.skipif(not find_spec("catboost"), reason="CatBoost is not installed")
def test_a_vote_and_a_stack_give_the_same_probabilities_without_a_warning(stored, capfd):
    rows, expected = stored
    for folder, probabilities in expected.items():
        model = load_model(folder)
        np.testing.assert_allclose(model.predict_proba(rows), probabilities, rtol=0, atol=1e-7)
        assert len(model.answer(rows)) == len(rows)
    assert capfd.readouterr() == ("", "")


@pytest.mark.skipif(not find_spec("catboost"), reason="CatBoost is not installed")
def test_mlflow_gives_them_too_as_the_teams_server_loads_them(stored, tmp_path):
    rows, expected = stored
    folder, probabilities = next(iter(expected.items()))
    use_installed_loader(copy := folder.copy(tmp_path / "copy"))
    answers = mlflow.pyfunc.load_model(str(copy), suppress_warnings=True).predict(rows)
    np.testing.assert_allclose(answers.filter(regex="^p_"), probabilities, rtol=0, atol=1e-7)


@pytest.mark.skipif(bool(find_spec("catboost")), reason="CatBoost is installed")
def test_without_catboost_they_say_that_they_need_it(stored):
    for folder in stored[1]:
        with pytest.raises(UnsuitableMachine, match=r"needs catboost \S+ \(not installed\)"):
            load_model(folder)
