"""What must hold for the rows of each table."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc

from kgprep.store.dataset import Dataset


def broken_invariants(source: Dataset, name: str, shard: pa.Table) -> Iterator[str]:
    if (source.kind, name) == ("link", "documents"):
        yield from _spans(shard, "mentions", quote_text=True)
    elif (source.kind, name) == ("envelope", "envelopes"):
        yield from _spans(shard, "prompts", quote_text=False)
        lengths = [
            pc.list_value_length(shard[c])
            for c in ("input_ids", "position_ids", "roles")
            if c in shard.schema.names
        ]
        if any(not other.equals(lengths[0]) for other in lengths):
            yield "has token ids, positions and roles of different lengths"
    elif (source.kind, name) == ("partition", "triples"):
        tables = source.manifest.tables
        limits = {"head_id": "entities", "tail_id": "entities", "relation_id": "relations"}
        for column, table in limits.items():
            extremes = pc.min_max(shard[column]).as_py()
            if extremes["min"] < 0 or extremes["max"] >= tables[table].rows:
                yield f"has a {column} that is not in the table {table}"


def _spans(shard: pa.Table, column: str, quote_text: bool) -> Iterator[str]:
    texts, spans = shard["text"].to_pylist(), shard[column].combine_chunks()
    rows, flat = pc.list_parent_indices(spans).to_pylist(), spans.flatten()
    for row, start, end, quoted in zip(
        rows, *(flat.field(f).to_pylist() for f in ("start", "end", "text")), strict=True
    ):
        if not 0 <= start <= end <= len(texts[row]) or (quote_text and texts[row][start:end] != quoted):
            yield f"has offsets {start}-{end} that do not fit the text of row {shard['id'][row]}"
            return
