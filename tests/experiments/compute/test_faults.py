"""Each fault strikes real processes. Those of a server are in tests/deploy."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path

import pytest

from experiments.registry import promote_run, rollback
from experiments.selection.aliases import Registered
from experiments.selection.load_checks import LoadChecks
from experiments.selection.versions import turn
from experiments.tracking.store import Store, model_of
from rockburst.errors import UserError
from rockburst.store.loading import open_model
from rockburst.store.relocation import local_folder
from tests.conftest import SMALL

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and fork")

NAME = "rockburst-demo"
GRID = ("learner=lr,nb", "features=m1,raw", "workers=2")
NO_PROMOTION = "+promotion.at_least.accuracy=1.1"  # saves the start of a new process
REGISTRY = "registered_model|model_version"
OWN_LEARNERS = """
import os
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

class Dying(GaussianNB):
    def fit(self, values, grades):
        os.kill(os.getpid(), 9)

class Raising(LinearDiscriminantAnalysis):
    def fit(self, values, grades):
        raise ArithmeticError("no such rock")

class Local(LogisticRegression):
    def predict_proba(self, values):
        open("beside.txt").close()
        return super().predict_proba(values)
"""


def state(workspace):
    """What a sweep leaves in its store, without ids and times."""
    with pytest.MonkeyPatch.context() as patch:
        store = workspace.enter(patch).store
        runs, model = list(store.search("")), Registered(store, NAME)
        children = [run for run in runs if "key" in run.data.tags]
        history = store.client.get_metric_history
        versions = {number: each.tags["model"] for number, each in model.versions().items()}
        return {
            "statuses": [run.info.status for run in runs],
            "scores": {run.info.run_name: run.data.metrics for run in children},
            "values": [len(history(run.info.run_id, "site_rps")) for run in children],
            "models": [m.status for m in store.client.search_logged_models(store.experiments)],
            "versions": sorted(versions.values()),
            "aliases": {alias: versions[number] for alias, number in model.aliases().items()},
        }


def entries(cache):
    """An entry that is written again is a new file."""
    return {path: path.stat().st_ino for path in cache.glob("*/*.fit")}


def new_fits(output):
    return int(re.search(r"(\d+) new fits", output)[1])


@pytest.fixture(scope="module")
def calm(new_workspace):
    """A sweep that nothing disturbs."""
    workspace = new_workspace()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ROCKBURST_CACHE", str(workspace.folder / "cache"))
        workspace.sweep(*GRID)
    assert state(workspace)["aliases"].keys() == {"champion", "challenger"}
    return workspace


@pytest.fixture
def cache(workspace, monkeypatch):
    monkeypatch.setenv("ROCKBURST_CACHE", str(workspace.folder / "cache"))
    return workspace.folder / "cache"


@pytest.fixture(scope="module")
def interrupt(calm):
    """Run a command until its nth write, and say whether the signal came before its end."""
    with subprocess.Popen(
        [sys.executable, "-m", "tests.experiments.compute.interrupter"],
        cwd=Path(__file__).parents[3],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as interrupter:

        def run(workspace, module, *arguments, writes, tables="", how=signal.SIGKILL, cache=None):
            request = {"folder": str(workspace.folder), "module": module, "arguments": arguments}
            request["cache"] = str(cache or calm.folder / "cache")
            moment = {"writes": writes, "tables": tables, "signal": how}
            print(json.dumps(request | moment), file=interrupter.stdin, flush=True)
            code, log = int(interrupter.stdout.readline()), (workspace.folder / "log").read_text()
            assert code in (0, 130 if how == signal.SIGINT else -how), log
            assert "Traceback" not in log
            return code != 0

        yield run


def test_a_sweep_stopped_while_fitting_is_finished_by_the_same_command(
    workspace, cache, calm, empty_store
):
    shutil.copy(empty_store, workspace.folder)
    fitted, total = {}, len(entries(calm.folder / "cache"))
    for stop, code in [
        (lambda pid: os.killpg(pid, signal.SIGINT), 130),  # as a terminal sends Ctrl-C
        (lambda pid: os.kill(pid, signal.SIGKILL), -9),
    ]:
        sweep = workspace.start("experiments.run", *SMALL, *GRID, start_new_session=True)
        while len(entries(cache)) < min(len(fitted) + 4, total) and sweep.poll() is None:
            time.sleep(0.002)
        stop(sweep.pid)
        _, error = sweep.communicate(timeout=60)  # ends when no worker holds the pipes open
        assert sweep.returncode == code
        assert "Traceback" not in error
        if code == 130:
            assert "The same command carries on" in error
            assert "RUNNING" not in state(workspace)["statuses"]
        assert entries(cache).items() >= fitted.items()
        fitted = entries(cache)

    workspace.sweep(*GRID)
    assert entries(cache).items() >= fitted.items()
    assert len(entries(cache)) == total
    assert state(workspace) == state(calm)


@pytest.fixture(scope="module")
def empty_store(new_workspace, interrupt):
    """Its first sweep was killed while it was creating the tables."""
    workspace = new_workspace()
    moment = {"writes": 1, "tables": "alembic_version", "cache": workspace.folder / "cache"}
    assert interrupt(workspace, "experiments.run", *SMALL, **moment)
    with pytest.MonkeyPatch.context() as patch:
        workspace.enter(patch)
        Store.open(create=True)
    return workspace.folder / "mlflow.db"


def test_a_sweep_stopped_after_any_write_is_finished_by_the_same_command(
    new_workspace, empty_store, calm, interrupt, monkeypatch, capsys
):
    monkeypatch.setenv("ROCKBURST_CACHE", str(calm.folder / "cache"))
    arguments, ends = ("learner=lr", NO_PROMOTION), []
    for writes, how in enumerate(cycle([signal.SIGKILL, signal.SIGINT]), start=1):
        workspace = new_workspace()
        shutil.copy(empty_store, workspace.folder)
        if not interrupt(workspace, "experiments.run", *SMALL, *arguments, writes=writes, how=how):
            break
        workspace.sweep(*arguments)
        assert new_fits(capsys.readouterr().out) == 0
        ends.append(state(workspace))
    assert len(ends) >= 8
    assert ends == [state(workspace)] * len(ends)


def test_a_point_that_raises_and_a_worker_that_dies_stop_nothing_else(workspace, calm):
    (workspace.folder / "own.py").write_text(OWN_LEARNERS, "utf-8")
    broken = ("++learner.nb._target_=own.Dying", "++learner.lda._target_=own.Raising")
    sweep = workspace.run("experiments.run", *SMALL, "learner=nb,lda,lr", *broken)

    assert sweep.returncode == 1
    assert "2 of 3 runs failed" in sweep.stderr
    assert re.search(r"Failed nb/.*: a worker died", sweep.stdout)
    assert re.search(r"Failed lda/.*: ArithmeticError: no such rock", sweep.stdout)
    after, name = state(workspace), "lr/none/none/m1"
    assert after["scores"][name] == state(calm)["scores"][name]
    assert sorted(after["statuses"]) == ["FAILED", "FAILED", "FAILED", "FINISHED"]
    assert after["versions"] == []


def test_two_sweeps_at_once_on_a_new_store_and_cache_end_as_if_in_turn(workspace, cache, calm):
    # They overlap, and both hold the best run, so either order gives the calm sweep's aliases.
    grids = GRID, ("learner=lr", "features=raw,m1")
    sweeps = [workspace.start("experiments.run", *SMALL, *grid) for grid in grids]
    errors = [sweep.communicate(timeout=300)[1] for sweep in sweeps]
    assert [sweep.returncode for sweep in sweeps] == [0, 0], errors
    expected = state(calm)
    expected["statuses"].append("FINISHED")  # the second parent
    assert state(workspace) == expected


def test_damaged_cache_entries_are_refitted(workspace, cache, calm):
    shutil.copytree(calm.folder / "cache", cache)
    for index, path in enumerate(sorted(entries(cache))):
        whole = path.read_bytes()
        half = len(whole) // 2
        flipped = whole[:half] + bytes([whole[half] ^ 1]) + whole[half + 1 :]
        path.write_bytes([b"", whole[:half], whole[:-1], flipped][index % 4])
    workspace.sweep(*GRID, NO_PROMOTION)
    assert state(workspace)["scores"] == state(calm)["scores"]


def test_a_cache_that_cannot_be_written_is_named(workspace, cache, empty_store, capsys):
    shutil.copy(empty_store, workspace.folder)
    # Permissions do not bind root, so files stand where the cache needs folders.
    cache.touch()
    with pytest.raises(UserError, match=f"{re.escape(str(cache))} cannot be written"):
        workspace.sweep("learner=lr")

    cache.unlink()
    cache.mkdir()
    for shard in range(256):
        (cache / f"{shard:02x}").touch()
    with pytest.raises(UserError) as refusal:
        workspace.sweep("learner=lr")
    assert f"{cache} cannot be written" in capsys.readouterr().out + str(refusal.value)
    assert not any(state(workspace)["scores"].values())


def test_a_model_that_works_only_in_its_own_folder_is_not_promoted(workspace, monkeypatch):
    monkeypatch.syspath_prepend(workspace.folder)
    (workspace.folder / "leaning.py").write_text(OWN_LEARNERS, "utf-8")
    (workspace.folder / "beside.txt").touch()
    said = workspace.sweep("learner=lr", "learner.lr._target_=leaning.Local").promotion[0]
    assert re.search(r"does not load and predict in a new process .*beside.txt", said)
    assert state(workspace)["versions"] == []


def test_a_model_that_answers_differently_in_a_new_process_is_not_promoted(workspace):
    ids = workspace.sweep("learner=lr,nb", NO_PROMOTION).runs
    store = workspace.store
    runs = {run.data.params["learner"]: run for run in store.runs(ids)}
    lr, nb = (
        local_folder(store.client.get_logged_model(model_of(runs[name])).artifact_location)
        for name in ("lr", "nb")
    )
    (member,) = nb.rglob("model.zip")
    member.replace(lr / member.relative_to(nb))

    with pytest.raises(UserError, match="probabilities differ"):
        promote_run(Registered(store, NAME), runs["lr"])
    assert state(workspace)["versions"] == []


def test_an_interrupted_promotion_or_rollback_leaves_a_working_champion(workspace, interrupt):
    grid = ("learner=lr", "features.names=[stress_ratio]", "seed=0,1,2")
    ids = workspace.sweep(*grid, NO_PROMOTION).runs
    model = Registered(workspace.store, NAME)
    *earlier, last = model.store.runs(ids)
    for run in earlier:
        promote_run(model, run)
    LoadChecks(model).check(model.register(last))  # so that the commands need not load it

    def champions(*command):
        """The champion after each write of the command, which is killed there and repeated."""
        seen = []
        for _ in range(20):  # what is already so is not written again, so each try gets further
            stopped = interrupt(workspace, "experiments.registry", *command, **one_write)
            seen.append(model.aliases()["champion"])
            champion = open_model(f"models:/{NAME}@champion").model
            assert champion.predict(champion.cases[list(champion.used)][:2])["grade"].all()
            if not stopped or seen[-1] != seen[0]:
                break
        return seen

    one_write = {"writes": 1, "tables": REGISTRY}
    promoting = champions("promote", "3")
    assert promoting.count("2") >= 2 and promoting[-1] == "3"
    restoring = champions("rollback")
    assert restoring.count("3") >= 2 and restoring[-1] == "2"

    rollback(model)
    assert model.aliases() == {"champion": "1"}
    assert [turn(version) for version in model.versions().values()] == [5, 4, 3]
