"""Worker processes. This module imports little, so that they can start before the main process is ready."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from kgprep.runner.startup import WORKER_ENVIRONMENT, tune_own_process

_started_early: list[Any] = []


def worker_count(asked: int | None) -> int:
    from loky import cpu_count

    return asked or int(cpu_count())


def take_pool(workers: int) -> Any:
    """A loky pool, whose workers start afresh and need no `__main__` guard in the user's script."""
    from loky import ProcessPoolExecutor

    if _started_early:
        return _started_early.pop()
    return ProcessPoolExecutor(workers, initializer=_prepare, initargs=(os.getpid(),), env=WORKER_ENVIRONMENT)


@contextmanager
def starting_early(workers: int, module: str) -> Iterator[None]:
    """Have the workers import a stage while this process does, and while it reads the first batches."""
    pool = take_pool(workers)
    for _ in range(workers):
        pool.submit(_import, module)
    _started_early.append(pool)
    try:
        yield
    finally:
        if _started_early:
            _started_early.pop().shutdown(kill_workers=True)


def _import(module: str) -> None:
    import_module(module)


def _prepare(parent: int) -> None:
    from loky import process_executor

    # loky would take a loaded index for a leak, and keep replacing the worker.
    process_executor._MEMORY_LEAK_CHECK_DELAY = float("inf")
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    tune_own_process()


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)
