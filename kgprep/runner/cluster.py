"""Running tasks on a Ray cluster. Its nodes need kgprep, but no shared disk."""

import logging
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from filelock import FileLock

from kgprep.errors import KgprepError, require_extra
from kgprep.runner.executors import InlineExecutor
from kgprep.runner.job import Job, Outcome, Task
from kgprep.runner.startup import WORKER_ENVIRONMENT, tune_own_process

_RETRIES = 5
_CLEAN_UP_SECONDS = 30


class RayExecutor:
    """Ray runs a task again when its worker dies, and a task gives the same rows every time."""

    def __init__(self, job: Job, address: str, workers: int | None) -> None:
        require_extra("ray", "ray")
        os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
        import ray

        self.owns_connection = not ray.is_initialized()
        if self.owns_connection:
            try:
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            except (ConnectionError, ValueError, RuntimeError) as error:
                remedy = "Check the address with `ray status`, or start a cluster with `ray start --head`."
                raise KgprepError(f"cannot reach Ray at {address}: {error}", remedy) from None
        self.run = uuid.uuid4().hex
        self.window = workers or 2 * max(1, int(ray.cluster_resources().get("CPU", 1)))
        files = sorted(path for path in job.assets.rglob("*") if path.is_file()) if job.assets else []
        assets = {path.relative_to(str(job.assets)).as_posix(): ray.put(path.read_bytes()) for path in files}
        # References inside a container are fetched on demand, so only by the first task on each node.
        self.shipment = (ray.put(job), assets)
        environment = {"env_vars": WORKER_ENVIRONMENT}
        self.remote = ray.remote(num_cpus=1, max_retries=_RETRIES, runtime_env=environment)(_run_on_node)

    def submit(self, task: Task) -> Callable[[], Outcome]:
        reference = self.remote.remote(self.run, self.shipment, task)
        return lambda: _wait(reference)

    def close(self) -> None:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        remove = ray.remote(num_cpus=0, runtime_env={"env_vars": WORKER_ENVIRONMENT})(_remove_assets)
        with suppress(ray.exceptions.RayError):
            nodes = [node["NodeID"] for node in ray.nodes() if node["Alive"] and self.shipment[1]]
            placements = [NodeAffinitySchedulingStrategy(node, soft=False) for node in nodes]
            removals = [remove.options(scheduling_strategy=where).remote(self.run) for where in placements]
            ray.get(removals, timeout=_CLEAN_UP_SECONDS)
        if self.owns_connection:
            ray.shutdown()


def _wait(reference: Any) -> Outcome:
    import ray

    try:
        return ray.get(reference)
    except ray.exceptions.RayError as error:
        cause = getattr(error, "cause", None)
        if isinstance(cause, KgprepError):
            raise cause from None
        remedy = (
            "Check that every node has this version of kgprep, then run the same command again to resume."
        )
        raise KgprepError(f"a shard failed on the cluster: {error}", remedy) from error


_loaded: dict[str, InlineExecutor] = {}


def _run_on_node(run: str, shipment: tuple[Any, dict[str, Any]], task: Task) -> Outcome:
    import ray

    if run not in _loaded:
        tune_own_process()
        job, assets = ray.get(shipment[0]), shipment[1]
        _loaded.clear()
        _loaded[run] = InlineExecutor(replace(job, assets=_fetch_assets(run, assets) if assets else None))
    return task.run(_loaded[run].transform)


def _node_folder(run: str) -> Path:
    import ray

    return Path(tempfile.gettempdir(), f"kgprep-{run}-{ray.get_runtime_context().get_node_id()[:12]}")


def _fetch_assets(run: str, assets: dict[str, Any]) -> Path:
    """One copy per node, which its workers then map into memory."""
    import ray

    folder = _node_folder(run)
    folder.mkdir(mode=0o700, exist_ok=True)
    with FileLock(folder / "lock"):
        if not (folder / "assets").exists():
            for name, reference in assets.items():
                (folder / "arriving" / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / "arriving" / name).write_bytes(ray.get(reference))
            (folder / "arriving").rename(folder / "assets")
    return folder / "assets"


def _remove_assets(run: str) -> None:
    shutil.rmtree(_node_folder(run), ignore_errors=True)
