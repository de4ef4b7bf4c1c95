import gc
import json
import multiprocessing
import os
import shutil
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import platformdirs
import pytest

from experiments.compute import ONE_THREAD  # Importing it turns MLflow's telemetry off too.
from tests.preloaded import LEARNING_LIBRARIES, start_worker

# The libraries read these when they are imported, so the fixtures import them later.
os.environ.update(ONE_THREAD)
os.environ.pop("COLUMNS", None)  # pytest-xdist sets it, and commands would wrap their lines
gc.set_threshold(200_000)  # as the commands do: the libraries hold a million objects to search
# A shell's background job ignores Ctrl+C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Simulated cases on which one run takes a moment.
SMALL = ("data=simulated", "data.rows=160", "protocol.repeats=1", "protocol.folds=3")


QUICK_FOLDERS = {"task", "mechanics", "tables", "cases", "site"}
SLOW_FIXTURES = {"new_workspace", "browse"}


def pytest_itemcollected(item):
    """Mark the tests that `pytest -m quick` runs."""
    folders = set(item.path.relative_to(Path(__file__).parent).parts)
    if folders & QUICK_FOLDERS and not SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker("quick")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since many tests wait for a server or a job."""
    return min(os.cpu_count() + 1, 8)


@pytest.fixture(scope="session", autouse=True)
def _isolated(tmp_path_factory):
    """No test reaches the user's store or cache, and none downloads the published files."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("TRACKING_URI", "REGISTRY_URI", "RUN_ID", "EXPERIMENT_NAME"):
            patch.delenv(f"MLFLOW_{name}", raising=False)
        named = os.environ.get("ROCKBURST_DATA")
        cached = platformdirs.user_cache_path("rockburst") / "data"
        patch.setenv("ROCKBURST_DATA", str(Path(named or cached).absolute()))
        patch.setenv("ROCKBURST_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _preloaded_workers():
    """The workers of a sweep in this process come from a server that has imported the libraries.

    Those of a command or a notebook start as a user's do.
    """
    with pytest.MonkeyPatch.context() as patch:
        if sys.platform == "linux":
            server = multiprocessing.get_context("forkserver")
            server.set_forkserver_preload(list(LEARNING_LIBRARIES))
            patch.setattr("experiments.compute.pool.get_context", lambda method: server)
            patch.setattr("experiments.compute.pool.start_worker", start_worker)
        yield


@pytest.fixture(scope="session")
def published(_isolated):
    """The published cases."""
    from rockburst.cases.downloads import ZHOU
    from rockburst.cases.published import published_rows
    from rockburst.cases.table import assemble
    from rockburst.task.loading import shipped_task

    if not Path(os.environ["ROCKBURST_DATA"], ZHOU.file).exists():
        pytest.skip("the published files are not at hand: set ROCKBURST_DATA to their folder")
    return assemble("published", shipped_task(), published_rows())


@pytest.fixture(scope="session")
def simulated():
    from rockburst.cases.simulated import simulated_rows
    from rockburst.cases.table import assemble
    from rockburst.task.loading import shipped_task

    return assemble("simulated", shipped_task(), simulated_rows(160, seed=0))


@pytest.fixture
def browse():
    """Open a file in Chromium. The page may load nothing else, and raise no error."""
    from playwright.sync_api import sync_playwright

    if not (program := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        page, events = playwright.chromium.launch(executable_path=program).new_page(), []

        def open_file(path):
            page.goto(path.absolute().as_uri())
            return page

        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or events.append(r.url))
        page.on("console", lambda message: events.append(message.text))
        yield open_file
        assert events == []


@pytest.fixture(scope="session")
def free_port():
    def find():
        with socket.socket() as listener:
            listener.bind(("127.0.0.1", 0))
            return listener.getsockname()[1]

    return find


class Preloaded:
    """The process of `preloaded.py`, which starts when the first command needs it."""

    def __init__(self):
        self.env, self.process = dict(os.environ), None

    def suits(self, env):
        """Whether a fork can stand for a new process. Python reads its variables as it starts."""
        names = [name for name in {*env, *self.env} if name.startswith(("PYTHON", "LC_", "LANG"))]
        return hasattr(os, "fork") and all(env.get(name) == self.env.get(name) for name in names)

    def run(self, module, arguments, folder, env):
        if not self.process:
            command = [sys.executable, Path(__file__).with_name("preloaded.py")]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
            self.process = subprocess.Popen(command, env=self.env, text=True, **pipes)
        with TemporaryDirectory() as scratch:
            outputs = {name: str(Path(scratch, name)) for name in ("stdout", "stderr")}
            request = {"module": module, "arguments": arguments, "folder": folder, "env": env}
            print(json.dumps(request | outputs), file=self.process.stdin, flush=True)
            status = int(self.process.stdout.readline())
            texts = [Path(file).read_text("utf-8") for file in outputs.values()]
        return subprocess.CompletedProcess([module, *arguments], status, *texts)

    def close(self):
        if self.process:
            self.process.communicate()


@dataclass
class Workspace:
    """A folder with a real store of its own."""

    folder: Path
    preloaded: Preloaded | None = None

    @property
    def uri(self):
        return f"sqlite:///{self.folder / 'mlflow.db'}"

    @property
    def store(self):
        from experiments.tracking.store import Store

        return Store.open()

    def enter(self, patch):
        patch.chdir(self.folder)
        patch.setenv("MLFLOW_TRACKING_URI", self.uri)
        if self.preloaded and self.preloaded.suits(os.environ):
            # A load check still gets a process of its own, but one whose libraries are imported.
            patch.setattr("experiments.compute.load_check.run_isolated", self._run_in_a_fork)
        return self

    def _run_in_a_fork(self, module, arguments, folder):
        return self.preloaded.run(module, arguments, folder, dict(os.environ))

    def sweep(self, *arguments, base=SMALL):
        """Sweep in this process, which is quick, and return the sweep's record."""
        from experiments.config.grid import read_grid
        from experiments.run import run_grid

        with pytest.MonkeyPatch.context() as patch:
            self.enter(patch)
            return run_grid(read_grid([*base, *arguments]))

    def start(self, module, *arguments, env=None, **options):
        """Start `python -m module` here in a new process, as a user would."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.folder, env=self._env(env), **options)

    def run(self, module, *arguments, env=None):
        """Run `python -m module` here to its end, without paying for the libraries' imports."""
        if self.preloaded and self.preloaded.suits(full := self._env(env)):
            return self.preloaded.run(module, [*map(str, arguments)], str(self.folder), full)
        process = self.start(module, *arguments, env=env)
        out, err = process.communicate(timeout=600)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def _env(self, changes):
        """This process's variables with these changes, in which None removes one."""
        env = {**os.environ, "MLFLOW_TRACKING_URI": self.uri, **(changes or {})}
        return {name: str(value) for name, value in env.items() if value is not None}


@pytest.fixture(scope="session")
def new_workspace(tmp_path_factory, _isolated):
    """Makes a workspace: in a new folder, or in a given one."""
    preloaded = Preloaded()
    yield lambda folder=None: Workspace(folder or tmp_path_factory.mktemp("workspace"), preloaded)
    preloaded.close()


@pytest.fixture
def workspace(new_workspace, monkeypatch):
    """An empty workspace, which is also this process's folder and store during the test."""
    return new_workspace().enter(monkeypatch)


@pytest.fixture(scope="session")
def champion(new_workspace):
    """The folder of a champion trained on simulated cases."""
    from mlflow.artifacts import download_artifacts

    with pytest.MonkeyPatch.context() as patch:
        workspace = new_workspace().enter(patch)
        workspace.sweep("learner=[ordinal_logit,monotone_forest]", "fusion=vote_equal")
        folder = str(workspace.folder / "champion")
        return download_artifacts("models:/rockburst-demo@champion", dst_path=folder)


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return write
