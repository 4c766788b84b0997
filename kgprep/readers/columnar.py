"""Parquet and Arrow files."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from kgprep.readers.file import InputFile
from kgprep.readers.shape import Chunk, Format

_PROBE_ROWS = 256


def read_parquet(file: InputFile) -> Iterator[Chunk]:
    with file.binary() as stream, _explained(file, "Parquet"):
        parquet = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        # The stored size says little about the decoded one, so measure some rows.
        probe = next(parquet.iter_batches(_PROBE_ROWS, use_threads=False), None)
        if probe is None:
            return
        rows = max(1, file.reader.batch_bytes * len(probe) // max(probe.nbytes, 1))
        for batch in parquet.iter_batches(rows, use_threads=False):
            yield Chunk(pa.table(batch))


def read_arrow(file: InputFile) -> Iterator[Chunk]:
    with file.binary() as stream, _explained(file, "Arrow"):
        is_stream = stream.read(6) != b"ARROW1"
        stream.seek(0)
        if is_stream:
            batches = pa.ipc.open_stream(stream)
        else:
            reader = pa.ipc.open_file(stream)
            batches = (reader.get_batch(n) for n in range(reader.num_record_batches))
        for batch in batches:
            yield Chunk(pa.table(batch))


@contextmanager
def _explained(file: InputFile, format: str) -> Iterator[None]:
    try:
        yield
    except pa.ArrowInvalid as error:
        remedy = "Check that the file is whole, or name its real format with --input-format."
        raise file.error(f"cannot read this as {format}: {error}", remedy) from None


PARQUET = Format("parquet", read_parquet, (".parquet", ".pq"))
ARROW = Format("arrow", read_arrow, (".arrow", ".feather", ".ipc"))
