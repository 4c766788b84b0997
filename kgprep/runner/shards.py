"""The one runner for row-wise stages: order, workers, receipts, counts and progress."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from contextlib import closing
from itertools import chain, islice

import msgspec

from kgprep.hashing import fingerprint, sha256
from kgprep.options import RowStageOptions
from kgprep.readers.batch import Batch
from kgprep.readers.conform import record_at
from kgprep.readers.reader import Reader
from kgprep.runner.executors import Executor, InlineExecutor, ProcessExecutor
from kgprep.runner.job import Job, Outcome, Receipt, Task
from kgprep.runner.pool import worker_count
from kgprep.runner.progress import Progress
from kgprep.runner.splitting import assign_splits
from kgprep.store.commit import write_atomically
from kgprep.store.shards import encode_shard
from kgprep.store.writer import DatasetWriter
from kgprep.version import __version__

_INLINE_BATCHES = 2  # so few are done before workers would have started


def run_shards(
    writer: DatasetWriter, batches: Iterable[Batch], job: Job, options: RowStageOptions
) -> Counter[str]:
    """Run the job over the batches into the writer, and return the summed tallies."""
    batches = iter(batches)
    first = list(islice(batches, 1))
    is_small = not first or first[0].progress > 1 / (_INLINE_BATCHES + 2)
    if is_small:  # or of unknown size
        first += islice(batches, _INLINE_BATCHES)
        is_small = len(first) <= _INLINE_BATCHES
    batches = chain(iter(first), batches)
    del first
    if options.splits:
        batches = assign_splits(batches, options.splits, options.seed)
    run = fingerprint(__version__, writer.kind, options.recorded(), job.fingerprint)
    with closing(_executor(job, options, is_small)) as executor, closing(Progress(writer.kind)) as progress:
        collector = _Collector(writer, options, progress)
        under_way: deque[tuple[str, Batch, Receipt | Callable[[], Outcome]]] = deque()
        for index, batch in enumerate(batches):
            rows = encode_shard(batch.table, "arrow")
            key = fingerprint(run, index, rows, sorted(batch.absent), batch.split, batch.held_out)
            task = Task(rows, batch.absent, batch.split, batch.held_out, writer.tables, writer.format)
            under_way.append((key, batch, _saved_receipt(writer, key) or executor.submit(task)))
            if len(under_way) >= executor.window:
                collector.collect(*under_way.popleft())
        while under_way:
            collector.collect(*under_way.popleft())
    collector.enter_counts()
    return collector.tally


def _executor(job: Job, options: RowStageOptions, is_small: bool) -> Executor:
    if options.ray:
        from kgprep.runner.cluster import RayExecutor

        return RayExecutor(job, options.ray, options.workers)
    workers = 1 if is_small else worker_count(options.workers)
    return ProcessExecutor(job, workers) if workers > 1 else InlineExecutor(job)


def _saved_receipt(writer: DatasetWriter, key: str) -> Receipt | None:
    try:
        receipt = msgspec.json.decode((writer.scratch / f"{key}.json").read_bytes(), type=Receipt)
        intact = all(sha256(writer.scratch / shard.file) == shard.sha256 for shard in receipt.shards)
    except (FileNotFoundError, msgspec.DecodeError):
        return None
    return receipt if intact else None


class _Collector:
    """Takes the outcomes in input order."""

    def __init__(self, writer: DatasetWriter, options: RowStageOptions, progress: Progress) -> None:
        self.writer, self.ledger, self.progress = writer, writer.ledger, progress
        self.reject = Reader(options, writer.ledger).reject
        self.counts: Counter[str] = Counter()
        self.tally: Counter[str] = Counter()

    def collect(self, key: str, batch: Batch, pending: Receipt | Callable[[], Outcome]) -> None:
        if isinstance(pending, Receipt):
            receipt = pending
            self.ledger.resumed_shards += 1
        else:
            receipt = self._save(key, *pending())
        for bad in receipt.bad:
            self.reject(
                *batch.place(bad.row), bad.reason, bad.remedy, record_at(batch.table, bad.row), bad.detail
            )
        for shard in receipt.shards:
            self.writer.add(shard)
        if batch.held_out:
            self.ledger.held_out_splits.add(batch.split)
        self.ledger.dropped.update(receipt.dropped)
        self.counts.update(receipt.counts)
        self.tally.update(receipt.tally)
        self.progress.advance(len(batch), batch.progress)

    def enter_counts(self) -> None:
        # Within a group the largest comes first, so a total stands before its shares.
        order = sorted(self.counts, key=lambda name: (name.partition("/")[0], -self.counts[name], name))
        for name in order:
            count = self.counts[name]
            group, nested, member = name.partition("/")
            if nested:
                self.ledger.counts.setdefault(group, {})[member] = count
            else:
                self.ledger.add(name, count)

    def _save(self, key: str, receipt: Receipt, files: list[bytes]) -> Receipt:
        for shard, data in zip(receipt.shards, files, strict=True):
            self.writer.save(shard, data, f"{key}.{shard.table}")
        write_atomically(self.writer.scratch / f"{key}.json", msgspec.json.encode(receipt), self.writer.work)
        return receipt
