"""The workers' parent: it reads bundles from standard input, and reports each on standard output.

It imports the modules that a request names, so that workers forked from it start at once.
"""

import gc
import json
import multiprocessing
import os
import pickle
import queue
import signal
import sys
import threading
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from importlib import import_module
from itertools import islice
from typing import BinaryIO

from joblib import cpu_count
from pebble import CONSTS, ProcessExpired, ProcessPool

from experiments.compute.cache import Cache
from experiments.compute.provenance import code_hash, forget_sources
from experiments.compute.workers import Bundle, Outcomes, describe
from rockburst.errors import Inapplicable

SHARED = ("rockburst.evaluation.scoring", "rockburst.learning.member")


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The sweep decides what Ctrl-C ends.
    reports = os.fdopen(os.dup(1), "w", buffering=1)
    os.dup2(2, 1)  # What a learner prints must not be taken for a report.
    requests: queue.Queue = queue.Queue()
    threading.Thread(
        target=_listen, args=(os.fdopen(os.dup(0), "rb"), requests), daemon=True
    ).start()
    CONSTS.sleep_unit = 0.01  # Pebble would take a tenth of a second to notice that it is done.
    while True:
        folder, sys.path[:], modules, work = requests.get()
        os.chdir(folder)
        forget_sources()
        _preload([*SHARED, *modules])
        for outcome in _outcomes(*pickle.loads(work)) if work else ():
            print(json.dumps(outcome), file=reports)


def _preload(modules: list[str]) -> None:
    gc.disable()  # Searching for cycles is a quarter of the imports' time.
    for module in modules:
        with suppress(Exception):  # The points that need it will fail, and say why.
            import_module(module)
    code_hash(SHARED)  # or every worker would parse their source again
    gc.freeze()
    gc.enable()


def _listen(sweep: BinaryIO, requests: queue.Queue) -> None:
    """Pass on each request, and end this process as soon as the sweep's has ended."""
    try:
        while True:
            requests.put(pickle.load(sweep))
    finally:
        os._exit(0)


def _outcomes(bundles: list[Bundle], cache: Cache, workers: int | None) -> Outcomes:
    """Whenever a worker is free, it gets the first bundle that waits for no other."""
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    size = min(workers or cpu_count(), len(bundles))
    waiting, unfinished = deque(bundles), {bundle.number for bundle in bundles}
    running: dict[Future, int] = {}
    with ProcessPool(size, initializer=_die_with_parent, context=context) as pool:  # type: ignore[arg-type]
        while unfinished:
            ready = (bundle for bundle in waiting if unfinished.isdisjoint(bundle.after))
            # One more than the workers, so that none of them waits for this loop.
            for bundle in list(islice(ready, size + 1 - len(running))):
                waiting.remove(bundle)
                running[pool.schedule(_work, (bundle, cache))] = bundle.number
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                unfinished.remove(number := running.pop(future))
                try:
                    yield number, future.result()
                except ProcessExpired as death:
                    yield number, f"a worker died (exit code {death.exitcode})"


def _work(bundle: Bundle, cache: Cache) -> str | None:
    compute = cache.computer()
    try:
        for job in bundle.jobs:
            with suppress(Inapplicable):
                compute(job)
    except Exception as error:
        return describe(error)
    return None


def _die_with_parent() -> None:
    def watch() -> None:
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    main()
