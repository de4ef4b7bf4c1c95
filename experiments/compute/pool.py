"""The pool of worker processes, and the order in which it is given its work.

The pool is Pebble's, because it replaces a worker that dies and fails only that worker's task. Its
processes never import the caller's script, so a notebook and a script with no
`if __name__ == "__main__"` are safe.
"""

import multiprocessing
import os
import sys
from collections.abc import Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from heapq import heappop, heappush
from queue import SimpleQueue
from threading import Event, Thread, active_count
from typing import Any

from joblib import cpu_count
from joblib.externals.loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from experiments.compute.cache import Cache
from experiments.compute.workers import (
    EVERY_JOB_IMPORTS,
    Bundle,
    Caller,
    describe,
    run_jobs,
    start_worker,
)
from experiments.config.provenance import follow

Outcomes = Generator[tuple[int, str | None]]
"""As each bundle ends: its number, and why it failed or None."""


@dataclass
class Workers:
    """A running pool. It serves the next sweep too, since a new worker takes seconds to import."""

    pool: ProcessPool
    size: int
    code: dict[str, str] = field(default_factory=dict)
    """The hash of each source file that the workers may have imported, by its path."""


_running: list[Workers] = []
"""The pool of this process, if it has one."""


def start_workers(bundles: list[Bundle], limit: int | None, may_fork: bool = False) -> Workers:
    """Start enough workers for these bundles, or keep the running ones if they will do.

    Args:
        bundles: The work that is to come.
        limit: The most workers that may run. None means one for each core.
        may_fork: Whether this process is a command that has fitted nothing. OpenMP can hang in a
            fork of a process that has used it, as a notebook may have.
    """
    limit = limit or cpu_count()
    size = min(limit, len(bundles))
    targets = {target for each in bundles for job in each.jobs for target in job.recipe.targets}
    sources, libraries = follow((*EVERY_JOB_IMPORTS, *sorted(targets)))
    code = {source.path: source.key for source in sources}
    for workers in list(_running):
        edited = any(workers.code.get(path, key) != key for path, key in code.items())
        if edited or not size <= workers.size <= limit or not workers.pool.active:
            stop_workers()
    if not _running:
        arguments = (os.getpid(), _library_modules(targets, libraries))
        context = _start_method(may_fork)
        pool = ProcessPool(size, initializer=start_worker, initargs=arguments, context=context)
        pool.schedule(os.getpid)  # Pebble starts its workers with the first task.
        _running.append(Workers(pool, size))
    _running[0].code |= code
    return _running[0]


def _start_method(may_fork: bool) -> Any:
    """Choose how workers start. Forks need no imports, which take each new process seconds.

    Forking is safe only on Linux, and only with no other thread. Otherwise they start as joblib's.
    """
    if may_fork and sys.platform == "linux" and active_count() == 1:
        return multiprocessing.get_context("fork")
    return get_context("loky")


def stop_workers() -> None:
    """End the workers, even those that are in the middle of a fit."""
    while _running:
        pool = _running.pop().pool
        pool.stop()
        pool.join()


class Dispatcher:
    """A thread that hands bundles to the workers, so that they work on while the caller is busy."""

    def __init__(self, bundles: list[Bundle], cache: Cache, workers: Workers) -> None:
        self.ended: SimpleQueue[tuple[int, str | None] | Exception] = SimpleQueue()
        """Receives each bundle's outcome, or the error that ended the thread."""
        self.abandoned = Event()
        """Once this is set, no more bundles are handed out."""
        outcomes = _dispatch(bundles, cache, workers, self.abandoned)
        Thread(target=self._relay, args=(outcomes,), daemon=True).start()

    def _relay(self, outcomes: Outcomes) -> None:
        """Pass the outcomes on to the caller's thread."""
        try:
            for outcome in outcomes:
                self.ended.put(outcome)
        except Exception as error:
            self.ended.put(error)


def run_bundles(bundles: list[Bundle], cache: Cache, limit: int | None) -> Outcomes:
    """Compute the bundles into the cache, on at most `limit` workers, and report each as it ends.

    The work goes on while the caller is busy with an outcome, and stops if the caller stops early.
    """
    if not bundles:
        return
    dispatcher = Dispatcher(bundles, cache, start_workers(bundles, limit))
    unreported = len(bundles)
    try:
        while unreported:
            outcome = dispatcher.ended.get()
            if isinstance(outcome, Exception):
                raise outcome
            unreported -= 1
            yield outcome
    finally:
        if unreported:
            dispatcher.abandoned.set()
            stop_workers()


def _dispatch(bundles: list[Bundle], cache: Cache, workers: Workers, abandoned: Event) -> Outcomes:
    """Whenever a worker is free, give it the first bundle that waits for no other."""
    caller, jobs = Caller(), {bundle.number: bundle.jobs for bundle in bundles}
    order = TopologicalSorter({each.number: jobs.keys() & each.after for each in bundles})
    order.prepare()
    ready: list[int] = []
    running: dict[Future, int] = {}
    while order.is_active() and not abandoned.is_set():
        for number in order.get_ready():
            heappush(ready, number)
        # Each worker has a second bundle queued, so that it never waits for this loop.
        while ready and len(running) < 2 * workers.size:
            number = heappop(ready)
            running[workers.pool.schedule(run_jobs, (jobs[number], cache, caller))] = number
        for future in wait(running, timeout=1, return_when=FIRST_COMPLETED).done:
            number = running.pop(future)
            order.done(number)
            yield number, _failure(future)


def _failure(future: Future) -> str | None:
    """Say why a worker's finished piece of work failed, or give None if it succeeded."""
    error = future.exception()
    if isinstance(error, ProcessExpired):
        return f"a worker died (exit code {error.exitcode})"
    return describe(error) if error else future.result()


def _library_modules(targets: Iterable[str], libraries: set[str]) -> list[str]:
    """The modules of those classes that are a library's, and not the project's or the user's."""
    modules = {target.rpartition(".")[0] for target in targets}
    return sorted(module for module in modules if module.partition(".")[0] in libraries)
