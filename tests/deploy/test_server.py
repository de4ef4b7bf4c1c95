"""The team's server on real PostgreSQL and SeaweedFS."""

import os
import re
import shutil
import signal
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from experiments.config.grid import read_grid
from experiments.run import run_grid
from experiments.selection.aliases import Registered
from experiments.tracking.store import Store
from rockburst.errors import UserError
from tests.conftest import SMALL
from tests.deploy.conftest import ROOT

NAME = "rockburst-demo"
NO_PROMOTION = "+promotion.at_least.accuracy=1.1"


def login(stack, service="sweep"):
    given = stack.environment(service)
    return {name: value for name, value in given.items() if re.match("MLFLOW_TRACK|XDG", name)}


@pytest.fixture
def store(stack, workspace, monkeypatch):
    """The server, as its admin."""
    for name, value in login(stack).items():
        monkeypatch.setenv(name, value)
    return Store.open()


def sweep_here(*arguments):
    """Sweep in this process, which is quick, and say what was promoted."""
    return " ".join(run_grid(read_grid([*SMALL, *arguments])).promotion)


def add_user(workspace, *arguments):
    env = {"MLFLOW_TRACKING_URI": os.environ["MLFLOW_TRACKING_URI"]}
    shutil.copy(ROOT / "deploy" / "add_user.py", workspace.folder)
    printed = workspace.run("add_user", *arguments, env=env).stdout
    return dict(line.split("=") for line in printed.split())


def is_serving(stack, version):
    body = {"dataframe_records": [{"sigma_theta": 62, "sigma_c": 130, "sigma_t": 7.5, "wet": 4.8}]}
    try:
        answer = requests.post(f"{stack.url(5001)}/invocations", json=body, timeout=60)
    except requests.ConnectionError:
        return False
    (row,) = answer.json()["predictions"]
    return row["model"] == version.source or version.run_id in row["model"]


def page(stack, host="web.example"):
    return requests.get(stack.url(8050), headers={"Host": host}, timeout=60)


def test_only_a_login_with_the_right_to_write_can_write(stack, store):
    url, reader = f"{stack.url(5000)}/api/2.0", login(stack, "scoring")
    reader = reader["MLFLOW_TRACKING_USERNAME"], reader["MLFLOW_TRACKING_PASSWORD"]
    run = store.client.create_run(store.client.create_experiment("guarded")).info
    store.client.create_registered_model("guarded")
    files = run.artifact_uri.removeprefix("mlflow-artifacts:/")
    writes = [
        ("POST", "mlflow/experiments/create", {"name": "rockburst"}),
        ("POST", "mlflow/registered-models/create", {"name": NAME}),
        ("POST", "mlflow/runs/create", {"experiment_id": run.experiment_id}),
        ("PUT", f"mlflow-artifacts/artifacts/{files}/file", {}),
        (
            "POST",
            "mlflow/registered-models/alias",
            {"name": "guarded", "alias": "a", "version": "1"},
        ),
    ]
    for auth, refusal in ((None, 401), (reader, 403)):
        for method, path, body in writes:
            answer = requests.request(method, f"{url}/{path}", json=body, auth=auth, timeout=60)
            assert answer.status_code == refusal
    assert requests.put(f"{stack.url(8333)}/mlflow/file", b"", timeout=60).status_code == 403
    store.client.delete_experiment(run.experiment_id)
    store.client.delete_registered_model("guarded")


def test_a_reader_cannot_take_the_served_name_by_sweeping_first(stack, store, workspace):
    reader = {**login(stack), **add_user(workspace, "reader")}
    refused = workspace.run("experiments.run", *SMALL, "learner=lr", env=reader)
    assert refused.returncode == 1 and "may only read" in refused.stderr
    assert not store.client.get_experiment_by_name("rockburst")
    assert not store.client.search_registered_models()


def test_the_assistant_is_off_for_the_admin_too(stack):
    admin = login(stack)
    auth = admin["MLFLOW_TRACKING_USERNAME"], admin["MLFLOW_TRACKING_PASSWORD"]
    url = f"{stack.url(5000)}/ajax-api/3.0/mlflow/assistant/config"
    answer = requests.get(url, auth=auth, timeout=60)
    assert answer.status_code == 403 and "turned off" in answer.text
    assert "run on the server host" not in stack.log("mlflow")


def test_the_ui_works_behind_the_proxy_and_for_no_other_site(stack):
    admin = login(stack)
    auth = admin["MLFLOW_TRACKING_USERNAME"], admin["MLFLOW_TRACKING_PASSWORD"]
    url = f"{stack.url(5000)}/ajax-api/2.0/mlflow/runs/search"
    for origin, status in (("https://mlflow.example", 200), ("https://other.example", 403)):
        headers = {"Host": "mlflow.example", "Origin": origin}
        body = {"experiment_ids": ["0"]}
        answer = requests.post(url, json=body, headers=headers, auth=auth, timeout=60)
        assert answer.status_code == status


def test_a_team_sweeps_promotes_serves_and_rolls_back(stack, store, workspace):
    model = Registered(store, NAME)
    stack.launch("scoring")
    stack.up("web")
    stack.wait("scoring", lambda: "Waiting for a champion" in stack.log("scoring"))
    assert not stack.healthy("scoring")

    weak = ("learner=lr", "features.names=[stress_ratio]", "workers=1")
    assert stack.launch("sweep", *SMALL, *weak).wait(300) == 0, stack.log("sweep")
    stack.wait("scoring")
    assert is_serving(stack, model.versions()["1"])
    stack.wait("web", lambda: f"{NAME} version 1" in page(stack).text)
    assert page(stack, "other.example").status_code >= 400

    colleague = {**login(stack), **add_user(workspace, "colleague", "--researcher")}
    better = ("learner=lr", "promotion.confidence=0.5", "workers=1")
    sweep = workspace.run("experiments.run", *SMALL, *better, env=colleague)
    assert "the champion is now version 2" in sweep.stdout, sweep.stderr
    stack.wait("web", lambda: f"{NAME} version 2" in page(stack).text)
    second = model.versions()["2"]
    stack.wait("scoring", lambda: is_serving(stack, second))
    stack.stop("web")

    rollback = workspace.run("experiments.registry", "rollback", "--name", NAME, env=colleague)
    assert "the champion is version 1 again" in rollback.stdout, rollback.stderr
    stack.wait("scoring", lambda: stack.log("scoring").count(f"Serving {NAME} version 1") == 2)
    stack.stop("scoring")
    refused = workspace.run("experiments.run", *SMALL, "learner=lda", env=login(stack, "scoring"))
    assert refused.returncode == 1 and "does not let this account" in refused.stderr


def test_a_champion_whose_files_the_server_has_lost_is_replaced(store):
    arguments, model = ("learner=lr", "registry.name=lost"), Registered(store, "lost")
    sweep_here(*arguments)
    get_artifact_repository(model.location(model.versions()["1"])).delete_artifacts()
    assert "version 1 was the champion, but its files are gone" in sweep_here(*arguments)
    assert model.aliases()["champion"] == "2"


@pytest.fixture
def proxy(stack):
    """A proxy for the server. Once it has passed on a request in `losing`, it answers 502."""

    class Handler(BaseHTTPRequestHandler):
        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url, headers = stack.url(5000) + self.path, dict(self.headers)
            answer = requests.request(self.command, url, data=body, headers=headers, timeout=60)
            lost = [each for each in server.losing if each[0] in self.path and each[1] in body]
            server.losing.difference_update(lost)
            content = b"Bad Gateway" if lost else answer.content
            self.send_response(502 if lost else answer.status_code)
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            self.wfile.write(content)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = forward

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.losing = set()
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_a_502_from_a_proxy_loses_nothing_and_duplicates_no_run(stack, store, workspace, proxy):
    env = {**login(stack), "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{proxy.server_port}"}
    command = ("experiments.run", *SMALL, "learner=knn", NO_PROMOTION)
    proxy.losing |= {("runs/search", b""), ("runs/create", b"parentRunId")}
    stopped = workspace.run(*command, env=env)
    assert not proxy.losing  # The search was repeated, and the sweep went on to create the run.
    assert "502" in stopped.stderr and "The same command carries on" in stopped.stderr
    assert workspace.run(*command, env=env).returncode == 0
    runs = store.search("tags.model LIKE 'knn/%'")
    assert [run.info.status for run in runs] == ["FINISHED"]


def test_a_wrong_password_is_named_and_not_shown(stack, workspace, monkeypatch):
    for name in ("USERNAME", "PASSWORD"):
        monkeypatch.setenv(f"MLFLOW_TRACKING_{name}", "")
    database = stack.environment("mlflow")["MLFLOW_BACKEND_STORE_URI"]
    for uri, words in (
        (stack.url(5000).replace("://", "://admin:hunter/2@x@"), "refused the user name or"),
        (database.replace("@", ":hunter/2@x@"), "password authentication failed"),
    ):
        sweep = workspace.run("experiments.run", *SMALL, env={"MLFLOW_TRACKING_URI": uri})
        (line,) = sweep.stderr.splitlines()
        assert sweep.returncode == 1 and words in line
        assert "hunter" not in sweep.stdout + line and "new fits" not in sweep.stdout


def test_a_password_in_the_uri_is_written_nowhere(stack, store, workspace, tmp_path):
    password = login(stack)["MLFLOW_TRACKING_PASSWORD"]
    env = {
        "MLFLOW_TRACKING_URI": stack.url(5000).replace("://", f"://admin:{password}@"),
        "MLFLOW_TRACKING_PASSWORD": "",
        "ROCKBURST_CACHE": str(workspace.folder / "cache"),
    }
    launcher = ("hydra/launcher=submitit_local", "cluster.jobs=1", "hydra.output_subdir=.hydra")
    commands = [
        workspace.run("experiments.run", *SMALL, "learner=qda", NO_PROMOTION, *launcher, env=env),
        workspace.run("experiments.report", "--output", "report.html", env=env),
    ]
    assert [command.returncode for command in commands] == [0, 0], commands
    assert list(workspace.folder.rglob("hydra.yaml"))

    address = ("-h", "127.0.0.1", "-p", stack.ports["5432"], "-U", "mlflow")
    written = [subprocess.check_output(["pg_dump", *address], env=stack.environment("mlflow"))]
    written += [(command.stdout + command.stderr).encode() for command in commands]
    for folder in (workspace.folder, stack.folder / "artifacts"):
        written += [path.read_bytes() for path in folder.rglob("*") if path.is_file()]
    written.append(stack.log("mlflow").encode())
    assert not any(password.encode() in content for content in written)


def test_a_server_that_dies_in_a_sweep_costs_no_fit_and_loses_nothing(
    stack, store, workspace, tmp_path
):
    def stored():
        runs = list(store.search("params.learner = 'nb'"))
        files = [store.read(run, "predictions.json") for run in runs]
        return [run.to_dictionary() for run in runs], files

    sweep_here("learner=nb", NO_PROMOTION)
    assert all(before := stored())
    env = {**login(stack), "ROCKBURST_CACHE": str(tmp_path), "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0"}
    grid = ("experiments.run", *SMALL, "data.seed=7", "learner=lr", "seed=range(6)", NO_PROMOTION)
    created = stack.log("mlflow").count("log-batch")
    sweep = workspace.start(*grid, env=env)
    while stack.log("mlflow").count("log-batch") < created + 2 and sweep.poll() is None:
        time.sleep(0.01)
    stack.stop("mlflow", how=signal.SIGKILL)
    error = sweep.communicate(timeout=120)[1]
    assert sweep.returncode == 1
    assert "stopped answering" in error and "The same command carries on" in error, error
    fitted = {path: path.stat().st_ino for path in tmp_path.glob("*/*.fit")}

    with pytest.raises(UserError, match="does not answer"):
        Store.open()
    stack.stop("database", "artifacts")
    stack.up("database", "artifacts", "mlflow")
    assert stored() == before
    assert workspace.run(*grid, env=env).returncode == 0
    assert fitted and all(path.stat().st_ino == inode for path, inode in fitted.items())
    parent, *_ = store.search("tags.recorded = 'true'")
    children = store.search(f"tags.mlflow.parentRunId = '{parent.info.run_id}'")
    assert [run.info.status for run in children] == ["FINISHED"] * 6
    assert not list(store.search("attributes.status = 'RUNNING'"))
