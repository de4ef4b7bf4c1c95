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

from experiments.compute import ONE_THREAD

DIED = "the process that was to do it died"
"""Stands in for each reply that a helper did not live to give."""

_piped = partial(subprocess.Popen, stdin=subprocess.PIPE, stdout=subprocess.PIPE)


@dataclass
class Helper:
    """A process that reads pickled requests, and replies in lines of JSON."""

    start: Callable[[], subprocess.Popen]
    source: Path | None = None
    """A folder of code that it imports. After an edit there, a new process takes its place."""
    _idle: dict[int, subprocess.Popen] = field(default_factory=dict)
    """By the id of the process that owns it, since a fork copies this."""
    _edits: dict[int, list[int]] = field(default_factory=dict)
    """By a helper process's id, when each file of `source` had last been edited as it started."""

    def warm_up(self) -> None:
        self._idle[os.getpid()] = self._take()

    def ask(self, request: Any, replies: int) -> Generator[Any]:
        process, died = self._take(), False
        assert process.stdin and process.stdout
        try:
            with suppress(OSError):  # It has died, which its replies will show.
                pickle.dump(request, process.stdin)
                process.stdin.flush()
            while replies:
                line = process.stdout.readline()
                died, replies = not line, replies - 1
                yield DIED if died else json.loads(line)
        finally:
            # After Ctrl-C, a late reply would be taken for the next request's.
            if replies or died:
                _stop(process)
            self._idle[os.getpid()] = process

    def _take(self) -> subprocess.Popen:
        process = self._idle.pop(os.getpid(), None)
        files = sorted(self.source.rglob("*.py")) if self.source else []
        edits = [file.stat().st_mtime_ns for file in files]
        if process and self._edits[process.pid] != edits:
            _stop(process)
        if not process or process.poll() is not None:
            atexit.register(_stop, process := self.start())
            self._edits[process.pid] = edits
        return process


def _stop(process: subprocess.Popen) -> None:
    with suppress(OSError), process:
        process.kill()


def _start_trial() -> subprocess.Popen:
    # Without PYTHONPATH or the user's folder, so that a model cannot lean on either.
    command = [sys.executable, "-E", "-P", str(Path(__file__).with_name("trial_run.py"))]
    return _piped(command, stderr=subprocess.DEVNULL, cwd=sys.prefix, env=os.environ | ONE_THREAD)


TRIAL = Helper(_start_trial)
