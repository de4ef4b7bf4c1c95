import os
import shlex
import shutil
import sys
from pathlib import Path

from mlflow.projects.utils import load_project

from experiments.tracking.record import find_sweep
from tests.conftest import SMALL
from tests.deploy.conftest import ROOT

NO_PROMOTION = "+promotion.at_least.accuracy=1.1"


def run_entry_point(workspace, entry, **parameters):
    """The command that `mlflow run` would give to a shell."""
    command = load_project(str(ROOT)).get_entry_point(entry).compute_command(parameters, None)
    python, flag, module, *arguments = shlex.split(command)
    assert (python, flag) == ("python", "-m")
    return workspace.run(module, *arguments)


def test_the_projects_run_is_the_parent_and_has_a_report(workspace):
    for name in ("MLproject", "python_env.yaml"):
        shutil.copy(ROOT / name, workspace.folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    overrides = [*SMALL, "learner=[lr,nb]", "fusion=none,vote_f1", "workers=2", NO_PROMOTION]
    project = ("run", ".", "--env-manager", "local", "-P", f"overrides={' '.join(overrides)}")
    done = workspace.run("mlflow", *project, env={"PATH": path, "MLFLOW_TRACKING_URI": ""})
    assert done.returncode == 0, done.stderr

    store = workspace.store
    parent, record = find_sweep(store)
    run_id = parent.info.run_id
    assert (parent.data.tags["mlflow.project.entryPoint"], parent.info.status) == (
        "main",
        "FINISHED",
    )
    assert [run.data.tags["mlflow.parentRunId"] for run in store.runs(record.runs)] == [run_id] * 2
    assert len(list(store.search(""))) == 3

    run_entry_point(workspace, "report", sweep=run_id, output="my report.html")
    assert "vote_f1" in (workspace.folder / "my report.html").read_text("utf-8")


def test_a_study_takes_over_from_a_run_that_was_killed(workspace, monkeypatch):
    overrides = ["learner=lr", "sampler=none", "fusion=none", "features=raw", NO_PROMOTION]
    workspace.sweep("experiment=quickstart", *overrides)
    killed, _ = find_sweep(workspace.store)
    client = workspace.store.client
    client.update_run(killed.info.run_id, "RUNNING")

    run_id = client.create_run(killed.info.experiment_id).info.run_id
    monkeypatch.setenv("MLFLOW_RUN_ID", run_id)
    run_entry_point(workspace, "study", name="quickstart", overrides=" ".join([*SMALL, *overrides]))
    _, record = find_sweep(workspace.store, run_id)
    assert record.experiment == "quickstart" and len(record.runs) == 1
    assert not list(workspace.store.search("attributes.status = 'RUNNING'"))


def test_a_study_with_no_overrides_still_runs(workspace):
    refused = run_entry_point(workspace, "study", name="no_such")
    assert refused.returncode == 1 and "no_such" in refused.stderr
