import os
import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from mlflow.projects.utils import load_project

from experiments.tracking.record import find_sweep
from tests.conftest import SMALL
from tests.deploy.conftest import ROOT

NO_PROMOTION = "+promotion.at_least.accuracy=1.1"


@pytest.fixture
def mlflow_run(workspace):
    """`mlflow run .` in a folder that has no store yet, and with none named."""
    for name in ("MLproject", "python_env.yaml"):
        shutil.copy(ROOT / name, workspace.folder)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(*arguments):
        env = {"PATH": path, "MLFLOW_TRACKING_URI": "", "MLFLOW_LOGGING_LEVEL": "INFO"}
        done = workspace.run("mlflow", "run", ".", "--env-manager", "local", *arguments, env=env)
        assert done.returncode == 0, done.stderr
        return re.search(r"Run \(ID '(\w+)'\) succeeded", done.stderr)[1]

    return run


def test_the_projects_run_is_the_parent_and_has_a_report(workspace, mlflow_run):
    overrides = [*SMALL, "learner=[lr,nb]", "fusion=none,vote_f1", "workers=2", NO_PROMOTION]
    run_id = mlflow_run("-P", f"overrides={' '.join(overrides)}")
    store = workspace.store
    parent, record = find_sweep(store)
    assert (parent.info.run_id, parent.info.status) == (run_id, "FINISHED")
    assert [run.data.tags["mlflow.parentRunId"] for run in store.runs(record.runs)] == [run_id] * 2
    assert len(list(store.search(""))) == 3

    mlflow_run("-e", "report", "-P", f"sweep={run_id}", "-P", "output=my report.html")
    assert "vote_f1" in (workspace.folder / "my report.html").read_text("utf-8")


def test_a_study_takes_over_from_a_run_that_was_killed(workspace, mlflow_run):
    overrides = ["learner=lr", "sampler=none", "fusion=none", "features=raw", NO_PROMOTION]
    workspace.sweep("experiment=quickstart", *overrides)
    killed, _ = find_sweep(workspace.store)
    workspace.store.client.update_run(killed.info.run_id, "RUNNING")

    overrides = f"overrides={' '.join([*SMALL, *overrides])}"
    run_id = mlflow_run("-e", "study", "-P", "name=quickstart", "-P", overrides)
    _, record = find_sweep(workspace.store, run_id)
    assert record.experiment == "quickstart" and len(record.runs) == 1
    assert not list(workspace.store.search("attributes.status = 'RUNNING'"))


def test_an_entry_point_with_no_overrides_still_runs(workspace):
    project = load_project(str(ROOT))
    command = project.get_entry_point("study").compute_command({"name": "no_such"}, None)
    python, flag, module, *arguments = shlex.split(command)
    assert (python, flag) == ("python", "-m")
    refused = workspace.run(module, *arguments)
    assert refused.returncode == 1 and "no_such" in refused.stderr
