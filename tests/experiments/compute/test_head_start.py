import time
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from experiments.compute.head_start import HeadStart
from experiments.compute.schedule import Computed
from experiments.config.grid import read_grid
from tests.conftest import SMALL

OWN = """
import os, time
from pathlib import Path
from sklearn.naive_bayes import GaussianNB

class Counted(GaussianNB):
    def fit(self, X, y):
        with open("fits", "a") as fits:
            fits.write(".")
        return super().fit(X, y)

class Endless(GaussianNB):
    def fit(self, X, y):
        Path(f"{os.getpid()}.worker").touch()
        time.sleep(600)
"""


@pytest.fixture
def grid_of(tmp_path, monkeypatch):
    (tmp_path / "early.py").write_text(OWN)
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("ROCKBURST_CACHE", str(tmp_path / "cache"))
    return lambda name: read_grid([*SMALL, "learner=nb", f"learner.nb._target_=early.{name}"])


def first_file(pattern):
    deadline = time.monotonic() + 120
    while not (found := list(Path().glob(pattern))):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found[0]


def test_fits_that_were_made_early_are_counted_as_new_and_not_made_again(grid_of):
    grid = grid_of("Counted")
    with closing(HeadStart(grid, may_fork=False)) as head_start:
        first_file("cache/*/*.fit")
        schedule = head_start.hand_over(grid.points)
        ((_, outcome),) = schedule.run(grid.settings, None)
    assert isinstance(outcome, Computed)
    assert schedule.fits == len(Path("fits").read_text()) == 7  # three folds: 3 + 3 + 1


def test_no_worker_goes_on_with_a_point_that_turns_out_to_have_a_run(grid_of):
    with closing(HeadStart(grid_of("Endless"), may_fork=False)) as head_start:
        worker = psutil.Process(int(first_file("*.worker").stem))
        assert not head_start.hand_over([]).bundles
    worker.wait(timeout=30)
    assert not worker.is_running()
