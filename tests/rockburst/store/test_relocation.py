"""A local store that is renamed, moved, copied or restored, through the real commands."""

import shutil
import sqlite3
from contextlib import closing

import pytest
from mlflow import MlflowClient
from mlflow.artifacts import download_artifacts

from tests.conftest import SMALL

CHAMPION = "models:/rockburst-demo@champion"
COMMAND = "import sys; from rockburst.app.cli import main; sys.exit(main())"
NO_URI = {"MLFLOW_TRACKING_URI": None}
LEAKY = (*SMALL[:2], "protocol=paper", "protocol.repeats=1")  # quick, as nothing is promoted


@pytest.fixture(scope="module")
def backup(new_workspace):
    """The archive of a store with a champion, whose folder no longer exists."""
    workspace = new_workspace()
    workspace.sweep("learner=lr")
    (workspace.folder / "rock.csv").write_text("sigma_theta,sigma_c,sigma_t,wet\n60,120,8,4\n")
    (workspace.folder / "command.py").write_text(COMMAND)
    archive = shutil.make_archive(str(workspace.folder), "tar", workspace.folder)
    shutil.rmtree(workspace.folder)
    return archive


@pytest.fixture
def original(backup, new_workspace, tmp_path):
    shutil.unpack_archive(backup, tmp_path / "original", filter="data")
    workspace = new_workspace(tmp_path / "original")
    succeed(workspace, "experiments.leaderboard")
    return workspace


def succeed(workspace, *command, env=NO_URI):
    done = workspace.run(*command, env=env)
    assert done.returncode == 0, done.stderr
    return done.stdout


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def dump(file):
    with closing(sqlite3.connect(file)) as database:
        return "\n".join(database.iterdump())


@pytest.mark.parametrize("name", ["renamed", "岩爆 #1 (50%25)/mlruns/7"])
def test_after_one_prediction_a_moved_store_works_for_mlflow_too(
    original, new_workspace, tmp_path, name, monkeypatch
):
    (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
    moved = new_workspace(original.folder.rename(tmp_path / name))
    succeed(moved, "command", "predict", "rock.csv", "--model", CHAMPION)

    monkeypatch.chdir(moved.folder)
    client = MlflowClient()
    (run,) = client.search_runs(["1"], "metrics.rps > 0")
    assert len(client.load_table("1", "confusion.json", [run.info.run_id])) == 4
    assert download_artifacts(f"{CHAMPION}/MLmodel", dst_path=str(tmp_path))
    assert "1 already finished" in succeed(moved, "experiments.run", *SMALL, "learner=lr")
    succeed(moved, "experiments.run", *LEAKY, "learner=nb")
    assert len(list(moved.folder.glob("mlruns/1/models/*"))) == 2
    assert not original.folder.exists()


@pytest.mark.parametrize("left_behind", [(), ("mlruns",)])
def test_a_copy_never_touches_the_original(original, new_workspace, tmp_path, left_behind):
    before = contents(original.folder)
    shutil.copytree(original.folder, tmp_path / "copy", ignore=lambda *_: left_behind)
    copy = new_workspace(tmp_path / "copy")
    succeed(copy, "experiments.run", *LEAKY, "learner=nb")
    assert str(original.folder) not in dump(copy.folder / "mlflow.db")

    client = MlflowClient(copy.uri)
    client.delete_experiment("1")
    succeed(copy, "mlflow", "gc", "--backend-store-uri", copy.uri, env={})
    assert contents(original.folder) == before


def test_a_store_that_has_not_moved_is_not_written(original):
    before = contents(original.folder)
    succeed(original, "experiments.leaderboard")
    assert contents(original.folder) == before


def test_files_that_were_always_apart_from_their_database_stay(original, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    file = (original.folder / "mlflow.db").rename(tmp_path / "elsewhere" / "mlflow.db")
    env = {"MLFLOW_TRACKING_URI": f"sqlite:///{file}"}
    assert "lr/none/none" in succeed(original, "experiments.leaderboard", env=env)


def test_a_new_stores_files_go_beside_its_database(workspace, tmp_path):
    env = {"MLFLOW_TRACKING_URI": f"sqlite:///{tmp_path / 'runs.db'}"}
    succeed(workspace, "experiments.run", *LEAKY, "learner=nb", env=env)
    assert list(tmp_path.glob("mlruns/1/models/*/artifacts/MLmodel"))
    assert not list(workspace.folder.iterdir())


def test_files_that_are_moved_away_and_back_change_nothing(original, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    file = (original.folder / "mlflow.db").rename(tmp_path / "elsewhere" / "mlflow.db")
    env, before = {"MLFLOW_TRACKING_URI": f"sqlite:///{file}"}, dump(file)
    away = (original.folder / "mlruns").rename(tmp_path / "away")

    assert original.run("command", "predict", "rock.csv", "--model", CHAMPION, env=env).returncode
    refused = original.run("experiments.run", *SMALL, "learner=nb", env=env)
    assert f"{original.folder / 'mlruns' / '1'}, which is not there" in refused.stderr
    assert dump(file) == before

    env["MLFLOW_EXPERIMENT_NAME"] = "second"
    assert "no alias moved" in succeed(original, "experiments.run", *SMALL, "learner=nb", env=env)
    away.rename(original.folder / "mlruns")
    succeed(original, "command", "predict", "rock.csv", "--model", CHAMPION, env=env)


def test_another_projects_experiment_is_never_rewritten(original, new_workspace, tmp_path):
    client, location = MlflowClient(original.uri), str(original.folder / "mlruns" / "2")
    run = client.create_run(client.create_experiment("theirs", location), tags={"sweep": "1"}).info
    client.log_text(run.run_id, "theirs", "note.txt")
    moved = new_workspace(original.folder.rename(tmp_path / "moved"))
    succeed(moved, "experiments.leaderboard")
    client = MlflowClient(moved.uri)
    assert client.get_experiment("1").artifact_location == str(moved.folder / "mlruns" / "1")
    assert client.get_experiment("2").artifact_location == location
    assert client.get_run(run.run_id).info.artifact_uri == run.artifact_uri


def test_a_sweep_works_in_a_folder_whose_name_reads_as_part_of_a_uri(new_workspace, tmp_path):
    (tmp_path / "My%20Project").mkdir()
    workspace = new_workspace(tmp_path / "My%20Project")
    said = succeed(workspace, "experiments.run", *SMALL, "learner=lr")
    assert "the champion is now version 1" in said
    assert [path.name for path in tmp_path.iterdir()] == ["My%20Project"]
