"""The part of a knowledge base that prompts need."""

from typing import Any

import polars as pl
import pyarrow as pa

from kgprep.envelopes.options import EnvelopeOptions
from kgprep.ledger import Ledger
from kgprep.paths import is_path, locate
from kgprep.readers.kb import KB
from kgprep.readers.reader import Reader
from kgprep.readers.sources import source_items
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import is_output

_COLUMNS = ["id", "name", "description", "type"]


def read_entities(inputs: Any, options: EnvelopeOptions, ledger: Ledger) -> pl.DataFrame | None:
    """One row for each id and alternative id of --kb, or else of the entities that `link` stored."""
    if index := _as_index(options.kb):
        index.record_as_input(ledger, "knowledge base")
        table = pa.ipc.open_file((index.path / "entities.arrow").read_bytes()).read_all()
    elif options.kb is not None:
        reader = Reader(options, ledger, "knowledge base", options.kb_columns, "--kb-columns")
        table = reader.table(options.kb, KB).table
    elif linked := [item for item in source_items(inputs) if _has_entities(item)]:
        table = Reader(options, Ledger(), "knowledge base").table(linked, KB).table
    else:
        return None
    entities = pl.DataFrame(table.select([*_COLUMNS, "alt_ids"]))
    by_alt_id = entities.with_columns(id="alt_ids").filter(pl.col("id").list.len() > 0).explode("id")
    # An entity may be spread over rows, one for each of its names.
    return (
        pl.concat([entities.select(_COLUMNS), by_alt_id.join(entities, on="id", how="anti").select(_COLUMNS)])
        .group_by("id", maintain_order=True)
        .first(ignore_nulls=True)
    )


def _as_index(kb: Any) -> Dataset | None:
    first, *others = source_items(kb)
    is_index = not others and _is_output(first) and Dataset(first).kind == "index"
    return Dataset(first) if is_index else None


def _is_output(item: Any) -> bool:
    return is_path(item) and is_output(locate(item))


def _has_entities(item: Any) -> bool:
    return _is_output(item) and "entities" in Dataset(item).manifest.tables
