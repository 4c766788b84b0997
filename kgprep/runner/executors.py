"""Where tasks run: in this process, or in worker processes."""

import os
import signal
import threading
import time
from collections.abc import Callable
from functools import cached_property, partial
from typing import Protocol, TypeVar

from kgprep.errors import KgprepError
from kgprep.runner.job import Job, Outcome, Task, Transform
from kgprep.runner.startup import WORKER_ENVIRONMENT, tune_own_process

T = TypeVar("T")


class Executor(Protocol):
    window: int  # how many tasks to keep under way

    def submit(self, task: Task) -> Callable[[], Outcome]:
        """Start a task; the returned function waits for it."""

    def close(self) -> None: ...


class InlineExecutor:
    window = 1

    def __init__(self, job: Job) -> None:
        self.job = job

    @cached_property
    def transform(self) -> Transform:
        return self.job.load(self.job.assets)

    def submit(self, task: Task) -> Callable[[], Outcome]:
        return partial(task.run, self.transform)

    def close(self) -> None:
        pass


class ProcessExecutor:
    """Uses loky, whose workers start afresh and need no `__main__` guard in the user's script."""

    def __init__(self, job: Job, workers: int) -> None:
        from loky import ProcessPoolExecutor

        self.window = 2 * workers + 1
        self.pool = ProcessPoolExecutor(
            workers, initializer=_start_worker, initargs=(job, os.getpid()), env=WORKER_ENVIRONMENT
        )

    def submit(self, task: Task) -> Callable[[], Outcome]:
        future = _unless_broken(lambda: self.pool.submit(_run_in_worker, task))
        return lambda: _unless_broken(future.result)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


def _unless_broken(call: Callable[[], T]) -> T:
    from loky import BrokenProcessPool

    try:
        return call()
    except BrokenProcessPool as error:
        raise KgprepError(
            "a worker process died, perhaps for lack of memory",
            "Run the same command again to resume; fewer --workers need less memory.",
        ) from error


_worker: InlineExecutor


def _start_worker(job: Job, parent: int) -> None:
    global _worker
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles Ctrl-C
    threading.Thread(target=_exit_with_parent, args=(parent,), daemon=True).start()
    tune_own_process()
    _worker = InlineExecutor(job)


def _exit_with_parent(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.2)
    os._exit(1)


def _run_in_worker(task: Task) -> Outcome:
    return task.run(_worker.transform)
