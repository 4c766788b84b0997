"""Where tasks run: in this process, or in worker processes."""

import pickle
from collections.abc import Callable
from functools import cache, cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Protocol, TypeVar

from kgprep.errors import KgprepError
from kgprep.runner.job import Job, Outcome, Task, Transform
from kgprep.runner.pool import take_pool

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
    def __init__(self, job: Job, workers: int) -> None:
        import cloudpickle

        self.window = 2 * workers + 1
        self.pool = take_pool(workers)
        # A job may be large, so it goes to each worker once, not with each task.
        self.folder = TemporaryDirectory(prefix="kgprep-")
        self.job_file = Path(self.folder.name, "job")
        self.job_file.write_bytes(cloudpickle.dumps(job))

    def submit(self, task: Task) -> Callable[[], Outcome]:
        future = _unless_broken(lambda: self.pool.submit(_run_in_worker, self.job_file, task))
        return lambda: _unless_broken(future.result)

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)
        self.folder.cleanup()


def _unless_broken(call: Callable[[], T]) -> T:
    from loky import BrokenProcessPool

    try:
        return call()
    except BrokenProcessPool as error:
        raise KgprepError(
            "a worker process died, perhaps for lack of memory",
            "Run the same command again to resume; fewer --workers need less memory.",
        ) from error


@cache
def _load(job_file: Path) -> Transform:
    return InlineExecutor(pickle.loads(job_file.read_bytes())).transform


def _run_in_worker(job_file: Path, task: Task) -> Outcome:
    return task.run(_load(job_file))
