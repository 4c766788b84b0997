"""What linked input adds: its mentions as keywords, and definitions from the knowledge base."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl
import pyarrow as pa

from kgprep.mining.tidy import unwrapped
from kgprep.store.dataset import Dataset


def linked_mentions(documents: pa.Table, sentences: pl.DataFrame) -> pl.DataFrame | None:
    """The `doc`, `sentence`, `keyword` and `entity_id` of each mention; None unless `link` made them."""
    if "mentions" not in documents.column_names:
        return None
    mentions = pl.Series(documents["mentions"])
    fields = getattr(getattr(mentions.dtype, "inner", None), "fields", [])
    if not {"start", "end", "text", "entity_id"} <= {field.name for field in fields}:
        return None
    flat = (
        pl.DataFrame({"mention": mentions})
        .with_row_index("doc")
        .explode("mention")
        .select("doc", pl.col("mention").struct.field("start", "end", "text", "entity_id"))
        .drop_nulls("entity_id")
        .with_columns(pl.col("start").cast(pl.Int64), pl.col("entity_id").cast(pl.String))
        .sort("doc", "start", maintain_order=True)
    )
    spans = sentences.select("doc", "start", "sentence", sentence_end="end")
    flat = flat.join_asof(spans, on="start", by="doc", check_sortedness=False).filter(
        pl.col("end") <= pl.col("sentence_end")
    )
    return flat.select("doc", "sentence", "entity_id", keyword=unwrapped(flat["text"]))


def entity_definitions(mentions: pl.DataFrame, entities: pl.DataFrame) -> pl.DataFrame:
    """A definition task at each document's first mention of each described entity."""
    return (
        mentions.unique(["doc", "entity_id"], keep="first", maintain_order=True)
        .join(entities, left_on="entity_id", right_on="id", maintain_order="left")
        .select(
            "sentence",
            first="name",
            second="description",
            subtype=pl.lit("definition"),
        )
    )


def described_entities(folders: Iterable[Path]) -> pl.DataFrame:
    """From the outputs of `link` among these, the entities whose description says more than their name."""
    schema = dict.fromkeys(("id", "name", "description"), pl.String)
    linked = [dataset for dataset in map(Dataset, folders) if dataset.kind == "link"]
    tables = [pl.DataFrame(dataset.table("entities", columns=list(schema))) for dataset in linked]
    entities = pl.concat([pl.DataFrame(schema=schema), *tables])
    description = pl.col("description").str.strip_chars()
    return (
        entities.select("id", "name", description)
        .filter(description != "", description.str.to_lowercase() != pl.col("name").str.to_lowercase())
        .unique("id", keep="first", maintain_order=True)
    )
