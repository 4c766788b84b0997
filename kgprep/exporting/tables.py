"""A table as one JSONL, CSV, TSV, Parquet or Arrow file."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq


def write_table(path: Path, format: str, schema: pa.Schema, shards: Iterable[pa.Table]) -> None:
    with path.open("wb") as file:
        if format in ("parquet", "arrow"):
            with (pq.ParquetWriter if format == "parquet" else pa.ipc.new_stream)(file, schema) as writer:
                for shard in shards:
                    writer.write_table(shard)
            return
        for number, shard in enumerate(chain([schema.empty_table()], shards)):
            rows = pl.DataFrame(shard).with_columns(
                pl.col(pl.Binary).bin.encode("base64"), pl.col(pl.Duration).dt.to_string()
            )
            if format == "jsonl":
                file.write(rows.write_ndjson().encode())
            else:
                flat = rows.with_columns(
                    _as_json(name) for name, kind in rows.schema.items() if kind.is_nested()
                )
                text = flat.write_csv(include_header=not number, separator="\t" if format == "tsv" else ",")
                file.write(text.encode())


def _as_json(column: str) -> pl.Expr:
    # polars encodes only structs, so the value is wrapped in one and cut out again.
    wrapped = pl.struct(pl.col(column).alias("v")).struct.json_encode()
    value = wrapped.str.strip_prefix('{"v":').str.strip_suffix("}")
    return pl.when(pl.col(column).is_not_null()).then(value).alias(column)
