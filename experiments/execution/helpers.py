"""The two processes that a sweep keeps ready: the workers' parent, and the one that tries models.

Each is slow to start, for its imports. So it starts early, and serves every sweep of this process.
"""

import atexit
import json
import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from experiments.execution import ONE_THREAD

DIED = "the process that was to do it died"
"""Stands in for each reply that a helper did not live to give."""

_piped = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@dataclass
class Helper:
    """A process that reads pickled requests, and replies in lines of JSON."""

    start: Callable[[], subprocess.Popen]
    _idle: dict[int, subprocess.Popen] = field(default_factory=dict)
    """By the id of the process that owns it, since a fork copies this."""

    def warm_up(self) -> None:
        self._idle[os.getpid()] = self._take()

    def ask(self, request: Any, replies: int) -> Generator[Any]:
        process = self._take()
        assert process.stdin and process.stdout
        try:
            with suppress(OSError):  # It has died, which its replies will show.
                pickle.dump(request, process.stdin)
                process.stdin.flush()
            while replies:
                line, replies = process.stdout.readline(), replies - 1
                yield json.loads(line) if line else DIED
        finally:
            if replies:  # After Ctrl-C, a late reply would be taken for the next request's.
                _stop(process)
            self._idle[os.getpid()] = process

    def _take(self) -> subprocess.Popen:
        process = self._idle.pop(os.getpid(), None)
        if not process or process.poll() is not None:
            atexit.register(_stop, process := self.start())
        return process


def _stop(process: subprocess.Popen) -> None:
    with suppress(OSError), process:
        process.kill()


def _start_pool() -> subprocess.Popen:
    env = os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    return _piped([sys.executable, "-P", "-m", "experiments.execution.pool"], env=env)


def _start_trial() -> subprocess.Popen:
    # Without PYTHONPATH or the user's folder, so that a model cannot lean on either.
    command = [sys.executable, "-E", "-P", str(Path(__file__).with_name("trial_run.py"))]
    return _piped(command, stderr=subprocess.DEVNULL, cwd=sys.prefix, env=os.environ | ONE_THREAD)


POOL, TRIAL = Helper(_start_pool), Helper(_start_trial)
