"""The parent run keeps what a colleague needs to run the sweep again."""

import shlex
import subprocess

from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts

from experiments.tracking.record import find_sweep
from tests.conftest import SMALL

QUICK = (*SMALL[:2], "protocol=paper", "protocol.repeats=1", "learner=nb")
OWN_FILE = "# from https://ann:s3cret@wiki.example/subsets\nnames: [stress_ratio, wet]\n"


def test_the_stored_command_and_files_give_the_same_run_elsewhere(workspace, new_workspace):
    (workspace.folder / "mine" / "features").mkdir(parents=True)
    (workspace.folder / "mine" / "features" / "two.yaml").write_text(OWN_FILE)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "start"], check=True)
    done = workspace.run("experiments.run", "--config-dir", "mine", *QUICK, "features=two")
    assert done.returncode == 0, done.stderr

    parent, record = find_sweep(workspace.store)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    assert record.commit == parent.data.tags["mlflow.source.git.commit"] == commit
    assert record.versions.keys() >= {"python", "rockburst", "scikit-learn"}
    files = [path for path in workspace.folder.glob("ml*/**/*") if path.is_file()]
    assert not any(
        b"s3cret" in path.read_bytes() for path in [*files, workspace.folder / "mlflow.db"]
    )

    folder = new_workspace().folder
    download_artifacts(run_id=parent.info.run_id, artifact_path="rerun", dst_path=str(folder))
    colleague = new_workspace(folder / "rerun")
    again = colleague.run(*shlex.split(record.command)[2:])
    assert again.returncode == 0, again.stderr
    (original,) = workspace.store.runs(record.runs)
    (repeated,) = MlflowClient(colleague.uri).search_runs(["1"], "metrics.rps > 0")
    assert repeated.data.params == original.data.params
    assert repeated.data.metrics == original.data.metrics
    assert original.data.params["features.names"] == "stress_ratio,wet"


def test_a_sweep_whose_files_are_gone_says_what_to_do(workspace):
    workspace.sweep(*QUICK, base=())
    next(workspace.folder.glob("mlruns/*/*/artifacts/sweep.json")).unlink()
    assert "Repeat that sweep" in workspace.run("experiments.leaderboard").stderr
    workspace.sweep(*QUICK, base=())
    assert workspace.run("experiments.leaderboard").returncode == 0


def test_a_sweep_whose_every_point_is_skipped_fails_and_says_why(workspace):
    done = workspace.run("experiments.run", *SMALL, "learner=nb", "+learner.nb.max_cases=10")
    assert done.returncode == 1
    assert "Every point was skipped: nb takes up to 10 cases" in done.stderr
    assert find_sweep(workspace.store)[0].info.status == "FAILED"
