"""Running jobs in worker processes. Results travel through the cache; only failures come back."""

import multiprocessing
import os
import threading
from collections.abc import Generator, Iterable, Sequence
from contextlib import suppress
from typing import Any

from joblib import cpu_count
from pebble import ProcessExpired, ProcessPool

from experiments.execution.cache import Cache
from rockburst.errors import Inapplicable
from rockburst.evaluation.fits import Job

PRELOADED = ("rockburst", "sklearn", "imblearn", "lightgbm", "xgboost", "catboost")
Task = Sequence[Job]
Outcomes = Generator[str | None]
"""For each task in turn, why it failed, or None."""


def run_tasks(tasks: list[Task], cache: Cache, workers: int | None) -> Outcomes:
    """A worker that dies is replaced, and only its own task fails."""
    if not tasks:
        return
    pool = ProcessPool(
        min(workers or cpu_count(), len(tasks)),
        initializer=_die_with_parent,
        context=_context(),
    )
    try:
        for future in [pool.schedule(_run, (task, cache)) for task in tasks]:
            try:
                yield future.result()
            except ProcessExpired as death:
                yield f"a worker died (exit code {death.exitcode})"
    finally:
        pool.stop()
        pool.join()


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:500]}"


def warm_up(targets: Iterable[str]) -> None:
    """Let the workers' libraries be imported while this process is busy with its own."""
    modules = {target.rpartition(".")[0] for target in targets}
    # Not a user's own module, whose errors must fail its points alone.
    context = _context(*sorted(m for m in modules if m.partition(".")[0] in PRELOADED))
    if context.get_start_method() == "forkserver":
        from multiprocessing import forkserver

        forkserver.ensure_running()


def _context(*modules: str) -> Any:
    """Where it can, one clean process imports the libraries, and the workers are its copies."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    always = [__name__, "hydra", "rockburst.members.importance"]
    multiprocessing.set_forkserver_preload([*always, *modules])
    return multiprocessing.get_context("forkserver")


def _run(task: Task, cache: Cache) -> str | None:
    run = cache.runner()
    try:
        for job in task:
            with suppress(Inapplicable):
                run(job)
    except Exception as error:
        return describe(error)
    return None


def _die_with_parent() -> None:
    def wait() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
