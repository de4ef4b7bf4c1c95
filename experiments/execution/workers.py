"""Running jobs in worker processes. Results travel through the cache; only failures come back.

The workers belong to a process of their own, `pool.py`. So they never import the caller's script,
and their limit of one thread does not touch the caller.
"""

import atexit
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Generator, Iterable, Sequence

from experiments.execution import ONE_THREAD
from experiments.execution.cache import Cache
from rockburst.evaluation.fits import Job

PRELOADED = ("rockburst", "sklearn", "imblearn", "lightgbm", "xgboost", "catboost")
Task = Sequence[Job]
Outcomes = Generator[str | None]
"""For each task in turn, why it failed, or None."""
_idle: dict[int, subprocess.Popen] = {}
"""The pool that waits for this process's next tasks, by process id, since a fork copies this."""


def run_tasks(tasks: list[Task], cache: Cache, workers: int | None) -> Outcomes:
    """A worker that dies is replaced, and only its own task fails."""
    if not tasks:
        return
    pool = _idle.pop(os.getpid(), None)
    pool = pool if pool and pool.poll() is None else _start([])
    assert pool.stdin and pool.stdout
    waiting = len(tasks)
    try:
        place = os.getcwd(), sys.path  # noqa: PTH109
        pickle.dump((place, pickle.dumps((tasks, cache, workers))), pool.stdin)
        pool.stdin.flush()
        while waiting:
            line, waiting = pool.stdout.readline(), waiting - 1
            yield json.loads(line) if line else "the workers' parent process died"
    except BaseException:
        if waiting or sys.exc_info()[0] is not GeneratorExit:
            _stop(pool)
        raise
    finally:
        _idle[os.getpid()] = pool


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}"


def warm_up(targets: Iterable[str]) -> None:
    """Let the workers' libraries be imported while this process is busy with its own."""
    modules = {target.rpartition(".")[0] for target in targets}
    if os.getpid() not in _idle:
        # Not a user's own module, whose errors must fail its points alone.
        _idle[os.getpid()] = _start(sorted(m for m in modules if m.partition(".")[0] in PRELOADED))


def _start(modules: list[str]) -> subprocess.Popen:
    env = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    command = [sys.executable, "-P", "-m", "experiments.execution.pool", *modules]
    pool = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env)
    atexit.register(_stop, pool)
    return pool


def _stop(pool: subprocess.Popen) -> None:
    pool.kill()
    pool.communicate()
