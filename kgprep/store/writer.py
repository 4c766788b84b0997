"""Writing tables as a dataset."""

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import pyarrow as pa

from kgprep.ledger import Ledger
from kgprep.options import OutputOptions
from kgprep.store.commit import move
from kgprep.store.dataset import Dataset
from kgprep.store.folder import OutputFolder
from kgprep.store.manifest import FileEntry, TableEntry
from kgprep.store.shards import encode_shard, read_shard
from kgprep.store.types import cast_table, common_schema, with_carried

_SHARD_BYTES = 64 << 20


class Shard(msgspec.Struct):
    """An encoded piece of a table. `file` names it in the scratch folder until the dataset is complete."""

    table: str
    split: str
    rows: int
    arrow_schema: bytes
    size: int
    sha256: str
    file: str = ""

    @property
    def schema(self) -> pa.Schema:
        return pa.ipc.read_schema(pa.py_buffer(self.arrow_schema))


def make_shard(
    name: str, split: str, table: pa.Table, declared: pa.Schema, format: str
) -> tuple[Shard, bytes]:
    table = cast_table(table, with_carried(declared, table))
    data = encode_shard(table, format)
    schema = table.schema.serialize().to_pybytes()
    return Shard(name, split, len(table), schema, len(data), hashlib.sha256(data).hexdigest()), data


class DatasetWriter(OutputFolder):
    """`tables` declares each table's columns, the default table first; further columns are carried."""

    def __init__(
        self,
        location: Any,
        kind: str,
        tables: Mapping[str, pa.Schema],
        options: OutputOptions,
        ledger: Ledger,
    ) -> None:
        super().__init__(location, kind, options, ledger)
        self.tables = dict(tables)
        self.format = options.format
        self._shards: list[Shard] = []

    def write(self, name: str, table: pa.Table, split: str = "train") -> None:
        """Append rows to a table."""
        pieces = table.nbytes // _SHARD_BYTES + 1
        step = max(1, -(-len(table) // pieces))
        for start in range(0, len(table), step):
            shard, data = make_shard(name, split, table.slice(start, step), self.tables[name], self.format)
            self.save(shard, data, f"whole-{len(self._shards)}")
            self.add(shard)

    def save(self, shard: Shard, data: bytes, file: str) -> None:
        shard.file = file
        (self.scratch / file).write_bytes(data)

    def add(self, shard: Shard) -> None:
        """Append a saved shard to its table."""
        self._shards.append(shard)

    def written(self, name: str, columns: list[str] | None = None) -> Iterator[pa.Table]:
        """Read back what has been written to a table so far."""
        return (
            read_shard(self.scratch / shard.file, columns) for shard in self._shards if shard.table == name
        )

    def finish(self, meta: dict[str, Any] | None = None) -> Dataset:
        tables, files = {}, []
        for name, declared in self.tables.items():
            shards = [shard for shard in self._shards if shard.table == name]
            splits = sorted({shard.split for shard in shards}, key=_split_order)
            shards.sort(key=lambda shard: splits.index(shard.split))
            schema = common_schema([declared, *(shard.schema for shard in shards)])
            tables[name] = TableEntry.of(schema, sum(shard.rows for shard in shards))
            numbers: Counter[str] = Counter()
            digits = max(5, len(str(len(shards))))
            for shard in shards:
                path = f"{name}/{shard.split}-{numbers[shard.split]:0{digits}}.{self.format}"
                numbers[shard.split] += 1
                files.append(self._stage(shard, schema, path))
        return self._complete(tables, files, meta)

    def _stage(self, shard: Shard, schema: pa.Schema, path: str) -> FileEntry:
        if shard.schema != schema:  # a carried column first appeared, or changed its type, in another shard
            table = cast_table(read_shard(self.scratch / shard.file), schema)
            shard, data = make_shard(shard.table, shard.split, table, schema, self.format)
            self.save(shard, data, "widened")
        move(self.scratch / shard.file, self.staged / path)
        return FileEntry(path, shard.size, shard.sha256, shard.table, shard.split, shard.rows)


def _split_order(split: str) -> tuple[int, str]:
    return {"train": 0, "validation": 1, "test": 2}.get(split, 3), split
