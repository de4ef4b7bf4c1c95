"""Starting and timing commands in a folder that has a store and a cache of its own."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
import requests

BIN = Path(sys.executable).parent
ROOT = Path(__file__).parents[1]


@dataclass(frozen=True)
class Done:
    seconds: float
    peak_gb: float
    """Of the command or its largest worker, sampled four times a second."""
    output: str


def run(folder: Path, *command: str | Path, store: str = "") -> Done:
    start, peak = time.perf_counter(), 0
    process = _start(folder, *command, store=store)
    with ThreadPoolExecutor(1) as thread:
        ended = thread.submit(lambda: (process.wait(), time.perf_counter() - start))
        while wait([ended], timeout=0.25).not_done:
            peak = max(peak, _largest(process.pid))
    (code, seconds), output = ended.result(), (folder / "log.txt").read_text()
    if code:
        raise RuntimeError(f"{command} failed:\n{output[-2000:]}")
    return Done(seconds, peak / 1e9, output)


def python(folder: Path, *arguments: str | Path) -> Done:
    return run(folder, sys.executable, *arguments)


def sweep(folder: Path, *arguments: str, store: str = "") -> Done:
    return run(folder, sys.executable, "-m", "experiments.run", "-m", *arguments, store=store)


def medians(repeats: int, *works: Callable[[], object]) -> list[float]:
    """The works take turns, so that a busy moment slows them alike."""
    seconds: list[list[float]] = [[] for _ in works]
    for _ in range(repeats):
        for work, times in zip(works, seconds, strict=True):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return [median(times) for times in seconds]


@contextmanager
def served(folder: Path, model: str) -> Iterator[str]:
    """The address at which `mlflow models serve` answers for this model."""
    with listening(folder, "mlflow", "models", "serve", "-m", model, "--env-manager=local") as url:
        yield f"{url}/invocations"


@contextmanager
def listening(folder: Path, program: str, *arguments: str) -> Iterator[str]:
    """Start a server on a free port of loopback, and give its address once it is healthy."""
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    server = _start(folder, BIN / program, *arguments, "--port", str(port))
    try:
        deadline = time.monotonic() + 120
        while not _answers(f"http://127.0.0.1:{port}/health"):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((folder / "log.txt").read_text())
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}"
    finally:
        if server.poll() is None:
            for process in _family(server.pid):
                process.kill()
        server.wait()


def _answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False


def _family(pid: int) -> list[psutil.Process]:
    return [*psutil.Process(pid).children(recursive=True), psutil.Process(pid)]


def _largest(pid: int) -> int:
    try:
        return max(process.memory_info().rss for process in _family(pid))
    except psutil.NoSuchProcess:
        return 0


def _start(folder: Path, *command: str | Path, store: str = "") -> subprocess.Popen:
    folder.mkdir(parents=True, exist_ok=True)
    env = os.environ | {
        "MLFLOW_TRACKING_URI": store or f"sqlite:///{folder / 'mlflow.db'}",
        "ROCKBURST_CACHE": str(folder / "cache"),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    with (folder / "log.txt").open("w") as log:
        return subprocess.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)
