"""In-memory inputs: pyarrow, polars, pandas and `datasets` objects, and plain Python rows."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

import pyarrow as pa

from kgprep.errors import KgprepError
from kgprep.readers.shape import Chunk, Shape
from kgprep.store.types import CAST_ERRORS

_ROWS = 2048


def library_of(value: object) -> str:
    return type(value).__module__.partition(".")[0]


def memory_chunks(data: Any, shape: Shape) -> Iterator[Chunk]:
    library = library_of(data)
    if library == "datasets":
        yield from (Chunk(table) for table in data.with_format("arrow").iter(_ROWS))
    elif library in ("polars", "pandas") and hasattr(data, "to_frame"):
        yield from memory_chunks(data.to_frame(), shape)
    elif library == "polars":
        yield Chunk((data.collect() if hasattr(data, "collect") else data).to_arrow())
    elif library == "pandas":
        yield from _pandas_chunks(data, shape)
    elif isinstance(data, pa.Table | pa.RecordBatch):
        yield Chunk(pa.table(data))
    elif isinstance(data, pa.RecordBatchReader):
        yield from (Chunk(pa.table(batch)) for batch in data)
    elif isinstance(data, Mapping) and all(isinstance(column, list) for column in data.values()):
        if len(set(map(len, data.values()))) > 1:
            raise KgprepError("these columns differ in length", "Give each column one value for each row.")
        yield from _rows(
            (dict(zip(data, row, strict=True)) for row in zip(*data.values(), strict=True)), shape
        )
    elif isinstance(data, Iterable) and not isinstance(data, Mapping):
        yield from _rows(data, shape)
    else:
        raise _unreadable(data, shape)


def _pandas_chunks(frame: Any, shape: Shape) -> Iterable[Chunk]:
    try:
        return [Chunk(pa.Table.from_pandas(frame, preserve_index=False))]
    except CAST_ERRORS:  # a column of objects may mix types, as JSON does
        return _rows(
            frame.astype(object).where(frame.notna(), None).rename(columns=str).to_dict("records"), shape
        )


def _rows(rows: Iterable[Any], shape: Shape) -> Iterator[Chunk]:
    remaining = iter(rows)
    while records := [_record(row, shape) for row in islice(remaining, _ROWS)]:
        size = sum(len(value) if isinstance(value, str) else 8 for row in records for value in row.values())
        yield Chunk(records, size=size)


def _record(row: Any, shape: Shape) -> dict[str, Any]:
    if isinstance(row, Mapping):
        return dict(row)
    if isinstance(row, tuple | list) and shape.positional:
        return dict(zip(shape.positional, row, strict=False))
    raise _unreadable(row, shape)


def _unreadable(data: object, shape: Shape) -> KgprepError:
    return KgprepError(
        f"cannot read a {type(data).__name__} as {shape.name} rows",
        "Give a path, a polars, pandas, pyarrow or datasets table, or a list of dictionaries.",
    )
