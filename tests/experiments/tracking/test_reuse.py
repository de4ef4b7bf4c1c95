"""What a user deletes in MLflow never stops a sweep, and no run is reused without its model."""

import shutil

import pytest

from experiments.tracking.record import find_sweep
from experiments.tracking.store import model_of
from rockburst.store.loading import open_model
from rockburst.store.relocation import local_folder
from tests.conftest import SMALL

# Quick, as nothing is promoted.
SWEEP = ("experiments.run", *SMALL[:2], "protocol=paper", "protocol.repeats=1", "learner=nb")


@pytest.fixture(scope="module")
def swept_folder(new_workspace):
    made = new_workspace()
    assert made.run(*SWEEP).returncode == 0
    return made.folder


@pytest.fixture
def workspace(workspace, swept_folder):
    """A store in which the sweep has been run once."""
    shutil.copytree(swept_folder, workspace.folder, dirs_exist_ok=True)
    return workspace


def sweep(workspace, **env):
    done = workspace.run(*SWEEP, env=env)
    assert done.returncode == 0, done.stderr
    return latest(workspace)


def latest(workspace):
    """The last sweep's parent and its one run."""
    parent, record = find_sweep(workspace.store)
    (run,) = workspace.store.runs(record.runs)
    return parent, run


def model_folder(client, run):
    return local_folder(client.get_logged_model(model_of(run)).artifact_location)


DELETIONS = {
    "run": lambda client, run: client.delete_run(run.info.run_id),
    "model": lambda client, run: client.delete_logged_model(model_of(run)),
    "experiment": lambda client, run: client.delete_experiment(run.info.experiment_id),
    "every file": lambda client, run: shutil.rmtree("mlruns"),
    "a table": lambda client, run: (local_folder(run.info.artifact_uri) / "sites.json").unlink(),
    "its members": lambda client, run: next(model_folder(client, run).rglob("model.zip")).unlink(),
}


@pytest.mark.parametrize(
    ("deleted", "collected"),
    [*((each, False) for each in DELETIONS), ("model", True), ("experiment", True)],
)
def test_a_run_that_lost_anything_is_logged_again_once(workspace, deleted, collected):
    _, first = latest(workspace)
    DELETIONS[deleted](workspace.store.client, first)
    if collected:
        assert workspace.run("mlflow", "gc", "--backend-store-uri", workspace.uri).returncode == 0
    _, second = sweep(workspace)

    assert second.info.run_id != first.info.run_id
    assert second.data.metrics == first.data.metrics
    assert open_model(f"models:/{model_of(second)}").model.card["run_id"] == second.info.run_id
    assert workspace.store.client.get_experiment(second.info.experiment_id).name == "rockburst"
    assert [run.info.run_id for run in workspace.store.search("tags.key LIKE '%'")] == [
        second.info.run_id
    ]


def test_the_runs_of_a_deleted_parent_get_the_new_one(workspace):
    parent, first = latest(workspace)
    workspace.store.client.delete_run(parent.info.run_id)
    new_parent, run = sweep(workspace)
    assert run.info.run_id == first.info.run_id
    assert run.data.tags["mlflow.parentRunId"] == new_parent.info.run_id != parent.info.run_id


def test_a_sweep_repeated_in_a_second_experiment_is_logged_there(workspace):
    _, first = latest(workspace)
    parent, second = sweep(workspace, MLFLOW_EXPERIMENT_NAME="second")
    experiment = workspace.store.client.get_experiment_by_name("second").experiment_id
    assert parent.info.experiment_id == second.info.experiment_id == experiment
    assert second.data.metrics == first.data.metrics
    assert sweep(workspace)[1].info.run_id == first.info.run_id
