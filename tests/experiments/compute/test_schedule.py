import os

from experiments.compute.cache import Cache
from experiments.compute.schedule import Computed, Failed, Schedule
from experiments.config.grid import read_grid
from rockburst.tables.files import DRAFT
from tests.conftest import SMALL

OWN = """
import time
from pathlib import Path
from imblearn.over_sampling import RandomOverSampler
from sklearn.naive_bayes import GaussianNB

class Counted(RandomOverSampler):
    def fit_resample(self, X, y):
        with open("samples", "a") as samples:
            samples.write(".")
        return super().fit_resample(X, y)

class Waiting(GaussianNB):
    '''One of its fits lasts until the test lets it go.'''
    def fit(self, X, y):
        for _ in range(600 * (len(X) == 160)):
            if not Path("go").exists():
                time.sleep(0.1)
        return super().fit(X, y)
"""


def outcomes(folder, monkeypatch, *arguments):
    (folder / "scheduled.py").write_text(OWN)
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    grid = read_grid([*SMALL, "workers=2", *arguments])
    return Schedule(grid.points, Cache(folder / "cache")).run(grid.settings, None)


def test_learners_and_subsets_share_the_samples_of_each_training_set(tmp_path, monkeypatch):
    sampler = ("sampler=random_over", "sampler._target_=scheduled.Counted")
    done = dict(outcomes(tmp_path, monkeypatch, "learner=lr,nb", "features=m1,raw", *sampler))
    assert [type(outcome) for outcome in done.values()] == [Computed] * 4
    assert (tmp_path / "samples").read_text() == "." * 7  # three folds: 3 + 3 + 1


def test_a_slow_point_holds_up_no_other(tmp_path, monkeypatch):
    ended = outcomes(
        tmp_path, monkeypatch, "learner=nb,lr", "learner.nb._target_=scheduled.Waiting"
    )
    first, _ = next(ended)
    (tmp_path / "go").touch()
    assert [first.labels["learner"], *(point.labels["learner"] for point, _ in ended)] == [
        "lr",
        "nb",
    ]


def test_a_wrong_value_inside_a_learner_is_named(tmp_path, monkeypatch):
    inner = "{_target_:sklearn.tree.DecisionTreeClassifier,min_samples_leaf:0}"
    bagged = ("learner.nb._target_=sklearn.ensemble.BaggingClassifier", "~learner.nb.params")
    given = ("learner=nb", *bagged, f"+learner.nb.fixed.estimator={inner}")
    ((_, outcome),) = outcomes(tmp_path, monkeypatch, *given)
    assert isinstance(outcome, Failed) and "min_samples_leaf" in outcome.reason


def test_trimming_drops_the_oldest_entries_and_drafts_and_nothing_else(tmp_path):
    (shard := tmp_path / "ab").mkdir()
    for age, name in enumerate(["new.fit", f".killed{DRAFT}", "old.fit", "notes.txt"]):
        (shard / name).write_bytes(bytes(10_000))
        os.utime(shard / name, (1000 - age, 1000 - age))
    Cache(tmp_path).trim(15_000 / 1e9)
    assert sorted(path.name for path in shard.iterdir()) == ["new.fit", "notes.txt"]


def test_a_learner_that_is_edited_between_two_sweeps_is_checked_and_fitted_as_edited(
    workspace, monkeypatch
):
    monkeypatch.syspath_prepend(workspace.folder)
    own = ("learner=nb", "learner.nb._target_=edited.Learner", "+promotion.at_least.accuracy=1.1")
    (workspace.folder / "edited.py").write_text(
        "from sklearn.naive_bayes import GaussianNB as Learner"
    )
    first = workspace.sweep(*own).runs
    import edited  # noqa: F401  (as a notebook would have)

    (workspace.folder / "edited.py").write_text(
        "from sklearn.dummy import DummyClassifier as Renamed"
    )
    changes = ("learner.nb._target_=edited.Renamed", "~learner.nb.params")
    second = workspace.sweep(*own, *changes).runs
    skilled, guessing = (workspace.store.runs(ids)[0].data.metrics for ids in (first, second))
    assert guessing["rps"] > skilled["rps"]
