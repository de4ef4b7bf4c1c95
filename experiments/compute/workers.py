"""What a worker process does. Results travel through the cache, so only failures come back."""

import gc
import os
import sys
import threading
import time
from collections.abc import Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from uuid import uuid4

from threadpoolctl import threadpool_limits

from experiments.compute import ONE_THREAD
from experiments.compute.cache import Cache
from experiments.config.provenance import code_hash, forget_sources
from rockburst.errors import Inapplicable, UserError
from rockburst.evaluation.fits import Job

EVERY_JOB_IMPORTS = ("rockburst.evaluation.scoring", "rockburst.learning.member")


@dataclass(frozen=True, eq=False)
class Bundle:
    """A few jobs that go to a worker together."""

    number: int
    jobs: Sequence[Job]
    after: Set[int] = frozenset()
    """The numbers of the bundles whose results it needs."""


@dataclass(frozen=True)
class Caller:
    """The working folder and import path of one sweep. A worker may serve many sweeps in turn."""

    folder: Path = field(default_factory=Path.cwd)
    import_path: tuple[str, ...] = field(default_factory=lambda: tuple(sys.path))
    sweep: str = field(default_factory=lambda: uuid4().hex)


def start_worker(parent: int, libraries: Sequence[str]) -> None:
    """Set a new worker up: one thread, its libraries imported, and an end when `parent` ends."""
    threading.Thread(target=_exit_after, args=(parent,), daemon=True).start()
    os.dup2(2, 1)  # What a learner prints must not mix with the sweep's output.
    os.environ.update(ONE_THREAD)  # for the libraries that are loaded from now on
    threadpool_limits(1)  # and for those that are loaded already
    gc.disable()  # Searching for cycles is a quarter of the imports' time.
    for module in (*EVERY_JOB_IMPORTS, *libraries):
        with suppress(Exception):  # The points that need it will fail, and say why.
            import_module(module)
    code_hash(EVERY_JOB_IMPORTS)  # This parses the source now, while no job is waiting.
    gc.freeze()
    gc.enable()


def run_jobs(jobs: Sequence[Job], cache: Cache, caller: Caller) -> str | None:
    """Compute the jobs into the cache. Return why one of them failed, or None."""
    try:
        _adopt(caller)
        compute = cache.computer()
        for job in jobs:
            with suppress(Inapplicable):  # The cache keeps the reason in place of a result.
                compute(job)
    except Exception as error:
        return describe(error)
    return None


def describe(error: BaseException) -> str:
    """Put an error into one line."""
    if isinstance(error, UserError):
        return str(error)
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}"


@lru_cache(maxsize=1)
def _adopt(caller: Caller) -> None:
    """Take on the calling process's folder and import path, and forget cached sources."""
    os.chdir(caller.folder)
    sys.path[:] = caller.import_path
    forget_sources()


def _exit_after(parent: int) -> None:
    """End this worker even in the middle of a fit, if the sweep is killed."""
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
