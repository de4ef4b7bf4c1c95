"""Sweeps through Hydra's submitit launcher. Its local executor starts real jobs without Slurm."""

import signal
import time

import pytest

from tests.conftest import SMALL

pytest.importorskip("submitit")

LAUNCHER = ("hydra/launcher=submitit_local", "cluster.jobs=2", "workers=1")
NO_PROMOTION = "+promotion.at_least.accuracy=1.1"
OWN_LEARNERS = """
import signal, time
import psutil
from pathlib import Path
from sklearn.linear_model import LogisticRegression

class Preempted(LogisticRegression):
    '''Its job is first requeued, as Slurm does it, and later killed.'''
    def fit(self, values, grades):
        with open("fits", "a") as fits:
            fits.write(".")
        if how := {5: signal.SIGUSR2, 10: signal.SIGKILL}.get(len(Path("fits").read_text())):
            time.sleep(0.5)
            psutil.Process().parent().send_signal(how)
            time.sleep(60)
        return super().fit(values, grades)

class Slow(LogisticRegression):
    def fit(self, values, grades):
        Path("started").touch()
        time.sleep(0.5)
        return super().fit(values, grades)
"""


def scores(workspace):
    with pytest.MonkeyPatch.context() as patch:
        runs = workspace.enter(patch).store.search("tags.comparison LIKE '%'")
        return sorted((run.info.run_name, run.info.status, run.data.metrics) for run in runs)


def jobs(workspace):
    return list(workspace.folder.glob("multirun/*/*/.submitit/*/*_submitted.pkl"))


@pytest.fixture(autouse=True)
def _new_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("ROCKBURST_CACHE", str(tmp_path / "a cache's folder"))


def test_a_few_jobs_give_the_scores_of_a_local_run(workspace, new_workspace, tmp_path, monkeypatch):
    grid = ("learner=[lr,dt]", "fusion=vote_f1,stack_lr", "sampler=smote")
    tuned = ("tuning=random", "tuning.trials=2", "tuning.folds=2", NO_PROMOTION)
    sweep = workspace.run("experiments.run", "-m", *SMALL, *grid, *tuned, *LAUNCHER)
    assert sweep.returncode == 0, sweep.stderr
    assert len(jobs(workspace)) == 6  # two each for the searches, the fits and the scores

    monkeypatch.setenv("ROCKBURST_CACHE", str(tmp_path / "another"))
    (local := new_workspace()).sweep(*grid, *tuned)
    assert len(scores(local)) == 2
    assert scores(workspace) == scores(local)


def test_a_job_that_is_cut_short_hands_on_the_rest(workspace):
    (workspace.folder / "own.py").write_text(OWN_LEARNERS)
    own = ("learner=lr", "learner.lr._target_=own.Preempted", "seed=0,1", NO_PROMOTION)
    sweep = workspace.run("experiments.run", *SMALL, *own, *LAUNCHER, "cluster.jobs=1")
    assert sweep.returncode == 0, sweep.stdout + sweep.stderr
    assert len(jobs(workspace)) == 3  # the fits, the rest of them, and the scores
    assert (workspace.folder / "fits").read_text() == "." * 16  # 14, and the two that were cut


def test_ctrl_c_ends_the_jobs(workspace):
    (workspace.folder / "own.py").write_text(OWN_LEARNERS)
    own = ("learner=lr", "learner.lr._target_=own.Slow", "seed=range(50)")
    sweep = workspace.start("experiments.run", "-m", *SMALL, *own, *LAUNCHER, "cluster.jobs=1")
    while not (workspace.folder / "started").exists() and sweep.poll() is None:
        time.sleep(0.05)
    sweep.send_signal(signal.SIGINT)  # to the sweep alone, as its jobs are on other machines
    sweep.communicate(timeout=60)
    assert sweep.returncode == 130

    deadline = time.monotonic() + 60  # its fits would take three minutes
    while not list(workspace.folder.glob("multirun/*/*/.submitit/*/*_result.pkl")):
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_a_launcher_that_cannot_submit_says_so_once(workspace, tmp_path):
    launcher = ("hydra/launcher=submitit_slurm", "learner=lr")
    sweep = workspace.run("experiments.run", *SMALL, *launcher, env={"PATH": str(tmp_path)})
    assert sweep.returncode == 1
    (line,) = sweep.stderr.splitlines()
    assert "No job got anything done" in line and "srun" in line
    assert scores(workspace) == []
