"""Linked or labelled examples: one shape for entity typing, relations, classes and multiple choice."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import polars as pl
import pyarrow as pa

from kgprep.paths import is_path, locate
from kgprep.readers.batch import Batch
from kgprep.readers.conform import record_at
from kgprep.readers.labelled_formats import LABELLED_FORMATS, LAYOUTS, PUBMEDQA_TEST_IDS, converted
from kgprep.readers.pubtator import PUBTATOR
from kgprep.readers.reader import Reader
from kgprep.readers.shape import STRING, STRINGS, Chunk, Field, Shape, column_key
from kgprep.readers.sources import folder_files, source_items, split_named
from kgprep.store.manifest import is_output

_INT = pa.int64()
_SPAN = [("start", _INT), ("end", _INT)]
_MENTION = pa.struct([*_SPAN, ("entity_id", STRING), ("score", pa.float64()), ("entity_ids", STRINGS)])
_LABELLED_SPAN = pa.struct([*_SPAN, ("label", STRING), ("labels", STRINGS)])
_LABEL_DETAILS = ("start", "end", "object_start", "object_end", "choices")


class LabelledShape(Shape):
    def bind(self, columns: Iterable[str], named: Mapping[str, str]) -> dict[str, str]:
        """A corpus's own metadata, such as start and end dates, must not pass for parts of an example."""
        bound = super().bind(columns, named)
        is_unlabelled = "mentions" in bound and bound.keys().isdisjoint(("labels", "answer", "answer_index"))
        metadata = set(_LABEL_DETAILS if is_unlabelled else ())
        if [column_key(bound.get(name, "")) for name in ("text", "text_pair")] == ["text", "context"]:
            metadata.add("text_pair")
        return {name: column for name, column in bound.items() if name in named or name not in metadata}


LABELLED = LabelledShape(
    "labelled data",
    (
        Field("id", synonyms=("_id", "pair_id"), verbatim=True),
        Field("doc_id"),
        Field(
            "text",
            required=True,
            synonyms=("sentence", "sent", "sentence1", "premise", "question"),
            verbatim=True,
        ),
        Field("text_pair", synonyms=("sentence2", "hypothesis", "context"), verbatim=True),
        Field("mentions", pa.list_(_MENTION)),
        Field("start", _INT, synonyms=("subject_start", "head_start")),
        Field("end", _INT, synonyms=("subject_end", "head_end")),
        Field("object_start", _INT, synonyms=("tail_start",)),
        Field("object_end", _INT, synonyms=("tail_end",)),
        Field("spans", pa.list_(_LABELLED_SPAN)),
        Field("labels", STRINGS, synonyms=("label", "gold_label", "relation")),
        Field("choices", STRINGS, synonyms=("options",), verbatim=True),
        Field("answer", synonyms=("answer_key",)),
        Field("answer_index", _INT),
        Field("split"),
    ),
    formats=(*LABELLED_FORMATS, PUBTATOR),
    carry=True,
    numbered="id",
)


def labelled_batches(reader: Reader, source: Any) -> Iterator[Batch]:
    """Batches whose spans lie in their texts and whose `labels` hold the answers, each of one split."""
    items = [each for item in source_items(source) for each in _data_of(item, reader)]
    batches = reader.batches(items[0] if len(items) == 1 else items, LABELLED)
    return (
        part
        for batch in batches
        for part in _by_split_column(_with_answers(_with_sound_spans(batch, reader), reader))
        if len(part)
    )


def examples_of(table: pa.Table) -> pl.DataFrame:
    """The fields as a frame, with `row` numbers, one `entity_id` a mention and one `labels` list a span."""
    field = pl.element().struct.field
    links = pl.struct(
        field("start"),
        field("end"),
        entity_id=pl.coalesce(field("entity_id"), field("entity_ids").list.first()),
        score=field("score"),
    )
    spans = pl.struct(
        field("start"),
        field("end"),
        labels=pl.coalesce(field("labels"), pl.concat_list(field("label"))).list.drop_nulls(),
    )
    return pl.DataFrame(table.select([field.name for field in LABELLED.fields])).with_columns(
        pl.col("mentions").list.eval(links),
        pl.col("spans").list.eval(spans),
        choices=pl.when(pl.col("choices").list.len() > 0).then("choices"),
        row=pl.int_range(pl.len()),
    )


def _data_of(item: Any, reader: Reader) -> list[Any]:
    """Leave out the knowledge bases and label lists that datasets keep beside their split files."""
    if isinstance(item, list) and item and isinstance(item[0], dict):
        return [_in_generic_form(item, reader)]
    if not is_path(item) or not (folder := locate(item)).is_dir() or is_output(folder):
        return [item]
    files = list(folder_files(folder))
    data = [path for path in files if path.name != PUBMEDQA_TEST_IDS]
    if any(split_named(path.name) == "train" for path in data):
        data = [path for path in data if split_named(path.name)]
    if data == files or not data or any(path.parent != folder for path in files):
        return [item]
    reader.note(
        f"not read as labelled data: {', '.join(path.name for path in files if path not in data):.200}"
    )
    return data


def _in_generic_form(records: list[dict[str, Any]], reader: Reader) -> Any:
    def reject(*details: Any) -> None:
        reader.count_rows(1)
        reader.reject("in-memory data", *details)

    layout = next((layout for layout in LAYOUTS if records[0].keys() >= set(layout.keys)), None)
    return converted(Chunk(records), layout.convert, reject).records if layout else records


def _without(batch: Batch, bad: pl.Series, reader: Reader, reason: str, remedy: str) -> Batch:
    for row in bad.arg_true():
        reader.reject(*batch.place(row), reason, remedy, record_at(batch.table, row))
    return batch.filter((~bad).to_numpy()) if bad.any() else batch


def _with_sound_spans(batch: Batch, reader: Reader) -> Batch:
    length = pl.col("text").str.len_chars()
    unsound = []
    for start, end in (("start", "end"), ("object_start", "object_end")):
        sound = (pl.col(start) >= 0) & (pl.col(start) < pl.col(end)) & (pl.col(end) <= length)
        unsound.append(pl.coalesce(start, end, "object_start").is_not_null() & ~sound.fill_null(False))
    start_of, end_of = (pl.element().struct.field(name) for name in ("start", "end"))
    for name in {"mentions", "spans"} - batch.absent:
        backwards = ((start_of < 0) | (start_of >= end_of)).fill_null(True)
        unsound.append(pl.col(name).list.eval(backwards).list.any())
        unsound.append(pl.col(name).list.eval(end_of).list.max() > length)
    columns = ["text", "start", "end", "object_start", "object_end", "mentions", "spans"]
    bad = pl.DataFrame(batch.table.select(columns)).select(pl.any_horizontal(unsound).fill_null(False))
    remedy = "Give start and end as code points into the text, end exclusive."
    return _without(batch, bad.to_series(), reader, "span outside the text", remedy)


def _with_answers(batch: Batch, reader: Reader) -> Batch:
    if batch.absent >= {"choices", "answer"}:
        return batch
    rows = batch.table.select(["labels", "choices", "answer", "answer_index"]).to_pylist()
    labels = [_labels_of(**row) for row in rows]
    table = batch.table.set_column(
        batch.table.column_names.index("labels"), "labels", pa.array(labels, STRINGS)
    )
    bad = pl.Series([bool(row["choices"]) and found == [] for row, found in zip(rows, labels, strict=True)])
    remedy = (
        "Give the answer as a choice's text or letter. If it is a number that counts the choices from 0, "
        "name its column with --columns answer_index=COLUMN."
    )
    batch = replace(batch, table=table, absent=batch.absent - {"labels"})
    return _without(batch, bad.cast(pl.Boolean), reader, "answer does not name one choice", remedy)


def _labels_of(
    labels: list[str] | None, choices: list[str] | None, answer: str | None, answer_index: int | None
) -> list[str] | None:
    """None where no answer is given, and no labels where it names no choice or could name two."""
    if not choices:
        return [answer] if answer and not labels else labels
    if answer_index is not None:
        return choices[answer_index : answer_index + 1] if answer_index >= 0 else None
    answer = answer or "|".join(labels or ())
    if not answer:
        return None
    meant = {choice for choice in choices if choice and choice.strip() == answer}
    if answer.isdecimal():
        meant.update(choices[int(answer) : int(answer) + 1])
    elif not meant and len(answer) == 1 and (place := ascii_uppercase.find(answer.upper())) >= 0:
        meant.update(choices[place : place + 1])
    return list(meant) if len(meant) == 1 else []


def _by_split_column(batch: Batch) -> Iterator[Batch]:
    """Rows whose `split` is anything but a name for training data are held out."""
    names = pl.Series(batch.table["split"])
    for name in names.unique(maintain_order=True):
        part = batch.filter(names.eq_missing(name).to_numpy())
        split = name and (split_named(name) or re.sub(r"\W", "_", name, flags=re.ASCII))
        yield part if split in (None, "train") else replace(part, split=split, held_out=True)
