"""Small tools that the tests share."""

import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pyarrow as pa

from kgprep.ledger import Ledger
from kgprep.options import RowStageOptions
from kgprep.readers.corpus import CORPUS
from kgprep.readers.reader import Reader
from kgprep.runner.job import Job, Result
from kgprep.runner.shards import run_shards
from kgprep.store.writer import DatasetWriter

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "pipelines" / "sample"
KGPREP = [sys.executable, "-m", "kgprep"]
COPY_TABLES = {
    "documents": pa.schema([("id", pa.string()), ("text", pa.string())]),
    "extra": pa.schema([("id", pa.string())]),
}


def cli(*words, **settings):
    return subprocess.run(
        [*KGPREP, *map(str, words)], capture_output=True, text=True, timeout=300, **settings
    )


def write_jsonl(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def documents(count):
    return [{"id": f"d{n}", "text": f"Document number {n} is here."} for n in range(count)]


def sample_corpus(copies):
    rows = [json.loads(line) for line in (SAMPLE / "corpus.jsonl").read_text().splitlines()]
    return [row | {"id": f"{row['id']}-{copy}"} for copy in range(copies) for row in rows]


def read(source, shape=CORPUS, **options):
    """The rows that a stage would get, and the ledger."""
    ledger = Ledger()
    batches = Reader(RowStageOptions.parse(options), ledger).batches(source, shape)
    return [row for batch in batches for row in batch.table.to_pylist()], ledger


def load_copier(assets):
    return lambda batch: Result({"documents": batch.table})


def copy(source, output=None, job=None, **options):
    """The simplest row-wise stage."""
    settings, ledger = RowStageOptions.parse(options), Ledger()
    batches = Reader(settings, ledger).batches(source, CORPUS)
    with DatasetWriter(output, "copy", COPY_TABLES, settings, ledger) as writer:
        run_shards(writer, batches, job or Job(load_copier), settings)
        return writer.finish()


def tables(dataset):
    return {name: dataset.table(name).to_pylist() for name in dataset.manifest.tables}


def announce_and_run(connection, function, inputs, output, options):
    """A child process's body: say that it is ready, then run a stage."""
    connection.send("ready")
    with suppress(KeyboardInterrupt):
        function(inputs, output, **options)
