"""A model gives the probabilities that were scored, whatever else the process holds."""

import json
import subprocess
import sys

import numpy as np
import pytest
from mlflow.artifacts import download_artifacts

from rockburst import load_model
from tests.conftest import SMALL
from tests.formats.make import MODEL

LEARNER = """
import numpy as np
from sklearn.linear_model import LogisticRegression

class Shaped(LogisticRegression):
    def predict_proba(self, X):
        from .shapes import POWER
        return super().predict_proba(X) ** POWER
"""
SAMPLER = """
class EveryOther:
    def fit_resample(self, X, y):
        return X[::2], y[::2]
"""
SCRIPT = """
import json, sys
from concurrent.futures import ThreadPoolExecutor
import mlflow.pyfunc, pandas as pd
from mlflow.utils.requirements_utils import warn_dependency_requirement_mismatches
{first}
warn_dependency_requirement_mismatches(["mlflow"])  # or each thread lists all installed files
rows = pd.DataFrame([[60, 120, 7, 4]], columns=["sigma_theta", "sigma_c", "sigma_t", "wet"])
def ask(folder):
    return mlflow.pyfunc.load_model(folder).predict(rows)["p_strong"][0]
with ThreadPoolExecutor(6) as threads:
    print(json.dumps(list(threads.map(ask, sys.argv[1:] * 2))))
"""


@pytest.fixture(scope="module")
def models(new_workspace, unpack_store):
    """The folders of a format-1 model, and of a user's own learner before and after an edit."""
    folders, workspace = [], new_workspace()
    (package := workspace.folder / "mine").mkdir()
    (package / "learner.py").write_text(LEARNER)
    (workspace.folder / "halves.py").write_text(SAMPLER)
    own = (
        "learner=lr",
        "learner.lr._target_=mine.learner.Shaped",
        "sampler._target_=halves.EveryOther",
        "promotion.at_most.reversal=null",
        "promotion.at_most.plan_reversal=null",
    )
    for power, store in ((None, unpack_store(1)), (1, workspace), (1.25, workspace)):
        if power:
            (package / "shapes.py").write_text(f"POWER = {power}")
            done = workspace.run("experiments.run", *SMALL, *own)
            assert done.returncode == 0 and " 7 new fits" in done.stdout, done.stdout + done.stderr
        with pytest.MonkeyPatch.context() as patch:
            store.enter(patch)
            folders.append(download_artifacts(MODEL, dst_path=str(store.folder / f"model{power}")))
    return folders, workspace


def test_a_users_own_classes_are_logged_with_the_model_and_promoted(models):
    before, after = (load_model(folder)([[60, 120, 7, 4]]) for folder in models[0][1:])
    np.testing.assert_allclose(after, before**1.25 / np.sum(before**1.25))
    assert "mine" not in sys.modules


@pytest.mark.parametrize("first", ["", "import rockburst.store.storage, mine.shapes"])
def test_several_releases_answer_side_by_side_from_several_threads(models, first):
    folders, workspace = models
    command = [sys.executable, "-c", SCRIPT.format(first=first), *folders]
    printed = subprocess.check_output(command, cwd=workspace.folder)
    expected = [load_model(folder)([[60, 120, 7, 4]])[0, 3] for folder in folders]
    assert json.loads(printed) == pytest.approx(expected * 2) and len(set(expected)) == 3


def test_a_model_requires_only_the_libraries_that_it_uses(models):
    with open(f"{models[0][1]}/requirements.txt") as file:  # noqa: PTH123
        names = {line.partition("==")[0] for line in file}
    assert "scikit-learn" in names and not names & {"catboost", "lightgbm", "xgboost-cpu", "optuna"}
