"""The one way in for every stage's input."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.errors import KgprepError, suggest
from kgprep.hashing import fingerprint
from kgprep.ledger import Ledger
from kgprep.options import InputOptions
from kgprep.readers.batch import Batch, concat
from kgprep.readers.conform import MAX_COLUMNS, Records, column_names, conform, record_at
from kgprep.readers.shape import Shape, column_key
from kgprep.readers.sources import Part, find_parts
from kgprep.store.shards import encode_shard

_MOST_NOTES = 12
_COMPARED_IDS = 200_000


@dataclass
class _Run:
    """Records that are conformed together: one table, or dictionaries from consecutive chunks."""

    records: Records
    part: Part
    opens_part: bool
    progress: float = 0.0
    size: int = 0
    files: list[tuple[str, int]] = field(default_factory=list)  # with the rows of each
    lines: list[Any] = field(default_factory=list)

    def takes(self, records: Records, part: Part) -> bool:
        if not isinstance(records, list) or not isinstance(self.records, list):
            return False
        same_split = (part.split, part.held_out) == (self.part.split, self.part.held_out)
        return part is self.part or (same_split and records[0].keys() == self.records[0].keys())

    def places(self) -> pa.Table:
        names, rows = zip(*self.files, strict=True)
        files = pa.DictionaryArray.from_arrays(np.repeat(np.arange(len(names), dtype=np.int32), rows), names)
        return pa.table({"file": files, "line": np.concatenate(self.lines, dtype=np.int64)})


class Reader:
    """Reads sources as a shape, and enters them in the ledger.

    The main input's rows count as `rows_in`. For another input, such as the knowledge base, give its `role`
    and the `columns` option that belongs to it (named by `columns_flag`); of the main input's options only
    `--encoding`, `--language` and `--on-error` apply.
    """

    def __init__(
        self,
        options: InputOptions,
        ledger: Ledger,
        role: str | None = None,
        columns: Sequence[str] = (),
        columns_flag: str | None = None,
    ) -> None:
        self.ledger, self.role, self.on_error = ledger, role, options.on_error
        own = options if role is None else InputOptions(columns=tuple(columns))
        self.input_format, self.delimiter, self.header = own.input_format, own.delimiter, own.header
        self.table_name, self.language = own.table, options.language
        self.columns_flag = "--columns" if role is None else columns_flag
        self.named = _parse_columns(own.columns)
        self.encoding = _codec(options.encoding)
        self.batch_bytes = max(1, int(getattr(options, "shard_mb", 4) * (1 << 20)))
        self._notes: set[str] = set()

    def batches(self, source: Any, shape: Shape) -> Iterator[Batch]:
        """Batches of about `batch_bytes`, in input order. Missing inputs are reported at once."""
        fields = [field.name for field in shape.fields]
        for name in self.named:
            if name not in fields:
                raise KgprepError(
                    f"{self.columns_flag}: a {shape.name} has no '{name}'", suggest(name, fields)
                )
        parts = find_parts(self, source, shape)
        if self.role is None:
            self.ledger.held_out_splits |= {part.split for part in parts if part.held_out}
        batches = _even_out(self._conformed(parts, shape), self.batch_bytes)
        return self._noting_repeats(batches, shape.numbered) if shape.numbered else batches

    def table(self, source: Any, shape: Shape) -> Batch:
        """Everything as one batch, without carried columns and whatever its split."""
        shape = replace(shape, carry=False)
        batches = list(self.batches(source, shape))
        if not batches:
            table = pa.schema([(field.name, field.type) for field in shape.fields]).empty_table()
            return Batch(table, pa.table({"file": [], "line": []}), frozenset(table.column_names))
        absent = frozenset.intersection(*(batch.absent for batch in batches))
        return replace(concat(batches), absent=absent, split="train")

    def count_rows(self, rows: int) -> None:
        if self.role is None:
            self.ledger.rows_in += rows

    def reject(
        self, file: str, line: int | None, reason: str, remedy: str, record: Any, detail: str = ""
    ) -> None:
        """Stop at a bad record that has been counted in, or count it out and keep it."""
        if self.on_error == "stop":
            remedy += " To set such records aside and go on, use --on-error skip."
            raise KgprepError(detail or reason, remedy, file, line)
        if self.role is None:
            self.ledger.dropped[reason] += 1
        else:
            self.ledger.add(f"{self.role} rows rejected", 1)
        self.ledger.keep_reject(file, line, detail or reason, record)

    def note(self, message: str) -> None:
        self._notes.add(message)
        too_many = len(self._notes) > _MOST_NOTES
        self.ledger.note("Further notes on how files were read are left out." if too_many else message)

    def missing_columns(
        self, file: object, shape: Shape, names: Sequence[str], line: int | None
    ) -> KgprepError:
        missing = shape.missing(shape.bind(names, self.named), self.named) or [shape.fields[0].name]
        wanted = " or ".join(f"'{self.named.get(name, name)}'" for name in missing)
        example = ",".join(f"{name}=COLUMN" for name in missing)
        remedy = f"Rename it, or give {self.columns_flag} {example}, by number if there is no header."
        found = ", ".join(f"{name:.40}" for name in names[:20])
        problem = f"no column {wanted} for the {shape.name}; found: {found}"
        return KgprepError(problem, remedy if self.columns_flag else "Add or rename the column.", file, line)

    def _noting_repeats(self, batches: Iterator[Batch], name: str) -> Iterator[Batch]:
        """Only the first ids are compared, so that memory stays flat."""
        ids: list[pa.Array] = []
        room = _COMPARED_IDS
        for batch in batches:
            if room:
                ids.append(pa.concat_arrays(batch.table[name].slice(0, room).chunks))
                room -= len(ids[-1])
            yield batch
        counted = pc.value_counts(pa.chunked_array(ids, pa.string()))
        repeated = counted.field("values").filter(pc.greater(counted.field("counts"), 1))
        if len(repeated):
            self.note(f"ids repeat, such as '{repeated[0].as_py():.60}'; every row with such an id is kept")

    def _runs(self, parts: list[Part]) -> Iterator[_Run]:
        total, before = sum(part.weight for part in parts) or 1, 0
        run: _Run | None = None
        for part in parts:
            seen = 0
            for chunk in part.chunks:
                for start, records in _slices(chunk.records, self.batch_bytes):
                    if run and (run.size >= self.batch_bytes or not run.takes(records, part)):
                        yield run
                        run = None
                    if run:
                        run.records += records
                    else:
                        run = _Run(records, part, opens_part=not seen)
                    rows = len(records)
                    numbered = np.arange(seen + 1, seen + rows + 1)
                    run.lines.append(numbered if chunk.lines is None else chunk.lines[start : start + rows])
                    run.files.append((part.label, rows))
                    run.size += chunk.size or 100 * rows
                    seen += rows
                    share = part.file.progress() if part.file else seen / max(part.rows, seen)
                    run.progress = (before + share * part.weight) / total
            before += part.weight
            if part.file:
                part.file.forget_head()
        if run:
            yield run

    def _conformed(self, parts: list[Part], shape: Shape) -> Iterator[Batch]:
        number = 0
        bound: dict[str, str] = {}
        for run in self._runs(parts):
            names, places = column_names(run.records), run.places()
            bound = self._bind(run, names, shape, {} if run.opens_part else bound)
            result = conform(run.records, names, shape, {k: v for k, v in bound.items() if v in names})
            table = _number_rows(result.table, shape.numbered, number) if shape.numbered else result.table
            number += len(table)
            if run.part.origin:
                run.part.origin.fingerprint = fingerprint(
                    run.part.origin.fingerprint, encode_shard(table, "arrow")
                )
            absent = frozenset(
                f.name for f in shape.fields if f.name not in bound and f.name != shape.numbered
            )
            batch = Batch(table, places, absent, run.part.split, run.part.held_out, run.progress)
            self.count_rows(len(batch))
            for row, (reason, detail) in sorted(result.bad.items()):
                self.reject(
                    *batch.place(row), reason, "Mend the record.", record_at(run.records, row), detail
                )
            yield batch.filter(~np.isin(np.arange(len(batch)), list(result.bad))) if result.bad else batch

    def _bind(self, run: _Run, names: list[str], shape: Shape, so_far: dict[str, str]) -> dict[str, str]:
        """A field keeps its column for the whole file, but may first appear late."""
        label, line = run.files[0][0], int(run.lines[0][0])
        if len(names) > MAX_COLUMNS:
            remedy = "Write one object per record, with the same keys in each."
            raise KgprepError(f"records have more than {MAX_COLUMNS} different keys", remedy, label, line)
        bound = shape.bind(names, self.named) | so_far
        if shape.missing(bound, self.named):
            raise self.missing_columns(label, shape, names, line)
        for name, column in bound.items():
            if name not in self.named and column_key(name) != column_key(column) and not shape.positional:
                self.note(f"column '{column}' read as the {shape.name}'s {name}")
        unread = [name for name in names if name not in bound.values()]
        if shape.lists_unread and unread and not run.part.from_stage:
            self.note(f"columns of the {shape.name} that were not read: {', '.join(unread):.200}")
        return bound


def _parse_columns(pairs: Sequence[str]) -> dict[str, str]:
    for pair in pairs:
        if "=" not in pair:
            raise KgprepError(f"'{pair}' does not name a column", "Write FIELD=COLUMN, as in text=body.")
    return {name.strip(): column.strip() for name, _, column in (pair.partition("=") for pair in pairs)}


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text, such as zip
        name = codecs.lookup(encoding).name
    except LookupError:
        raise KgprepError(f"unknown encoding '{encoding}'", "Try utf-8, utf-16, cp1252 or latin-1.") from None
    return "utf-8-sig" if name == "utf-8" else name


def _slices(records: Records, size: int) -> Iterator[tuple[int, Records]]:
    """A large table in pieces that fit 32-bit offsets, each with its first row's index."""
    pieces = 1 if isinstance(records, list) else records.nbytes // (8 * size) + 1
    step = max(1, -(-len(records) // pieces))
    return ((start, records[start : start + step]) for start in range(0, len(records), step))


def _number_rows(table: pa.Table, name: str, first: int) -> pa.Table:
    column = table[name]
    missing = pc.fill_null(pc.equal(column, ""), True)
    if not pc.any(missing).as_py():
        return table
    numbers = pa.array(np.arange(first, first + len(table))).cast(pa.string())
    return table.set_column(table.column_names.index(name), name, pc.if_else(missing, numbers, column))


def _even_out(batches: Iterable[Batch], size: int) -> Iterator[Batch]:
    """Join small batches and cut large ones."""
    held: list[Batch] = []
    held_bytes = 0
    for batch in filter(len, batches):
        nbytes = batch.table.nbytes
        if held and (held_bytes + nbytes > 1.25 * size or not batch.continues(held[0])):
            yield from _cut(concat(held), size)
            held, held_bytes = [], 0
        held.append(batch)
        held_bytes += nbytes
        if held_bytes >= 0.6 * size:
            yield from _cut(concat(held), size)
            held, held_bytes = [], 0
    if held:
        yield from _cut(concat(held), size)


def _cut(batch: Batch, size: int) -> Iterator[Batch]:
    if batch.table.nbytes <= 1.5 * size or len(batch) == 1:
        yield batch
    else:
        half = len(batch) // 2
        yield from _cut(batch.slice(0, half), size)
        yield from _cut(batch.slice(half, len(batch)), size)
