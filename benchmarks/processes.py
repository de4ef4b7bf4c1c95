"""Starting and timing commands in a folder that has a store and a cache of its own."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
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
    """Of the command's largest process, or of a worker."""
    output: str


def run(folder: Path, *command: str | Path) -> Done:
    start, peak = time.perf_counter(), 0
    process = _start(folder, *command)
    while True:
        try:
            process.wait(0.2)
            break
        except psutil.TimeoutExpired:
            peak = max(peak, _largest(process))
    seconds, output = time.perf_counter() - start, (folder / "log.txt").read_text()
    if process.returncode:
        raise RuntimeError(f"{command} failed:\n{output[-2000:]}")
    return Done(seconds, peak / 1e9, output)


def python(folder: Path, *arguments: str | Path) -> Done:
    return run(folder, sys.executable, *arguments)


def sweep(folder: Path, *arguments: str) -> Done:
    return python(folder, "-m", "experiments.run", "-m", *arguments)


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
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        port = listener.getsockname()[1]
    options = ["-m", model, "-p", str(port), "--env-manager", "local"]
    server = _start(folder, BIN / "mlflow", "models", "serve", *options)
    try:
        deadline = time.monotonic() + 120
        while not _answers(f"http://127.0.0.1:{port}/ping"):
            if server.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError((folder / "log.txt").read_text())
            time.sleep(0.2)
        yield f"http://127.0.0.1:{port}/invocations"
    finally:
        if server.poll() is None:
            for process in [*server.children(recursive=True), server]:
                process.kill()
        server.wait()


def _answers(url: str) -> bool:
    try:
        return requests.get(url, timeout=60).ok
    except requests.ConnectionError:
        return False


def _largest(process: psutil.Process) -> int:
    try:
        return max(each.memory_info().rss for each in [process, *process.children(recursive=True)])
    except psutil.NoSuchProcess:
        return 0


def _start(folder: Path, *command: str | Path) -> psutil.Popen:
    folder.mkdir(parents=True, exist_ok=True)
    env = os.environ | {
        "MLFLOW_TRACKING_URI": f"sqlite:///{folder / 'mlflow.db'}",
        "ROCKBURST_CACHE": str(folder / "cache"),
        "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": str(ROOT),
    }
    with (folder / "log.txt").open("w") as log:
        return psutil.Popen(command, cwd=folder, env=env, stdout=log, stderr=subprocess.STDOUT)
