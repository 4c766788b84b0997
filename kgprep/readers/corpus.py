"""Corpora and gold annotations."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa

from kgprep.readers.file import MAX_RECORD, InputFile
from kgprep.readers.pubmed import PUBMED
from kgprep.readers.pubtator import PUBTATOR
from kgprep.readers.shape import STRINGS, Chunk, Field, Format, Shape, column_key


def _read_document(file: InputFile) -> Iterator[Chunk]:
    text = ""
    for piece in file.pieces():
        text += piece
        if len(text) > MAX_RECORD:
            raise file.error(
                f"as one document, this file is larger than {MAX_RECORD >> 20} MiB",
                "Use --input-format lines if each line is a document, or split the file.",
            )
    yield Chunk([{"id": str(file.plain_name.with_suffix("")), "text": text}], [1], len(text))


def _is_prose(file: InputFile) -> bool:
    """Excel saves tab-separated tables as .txt."""
    first = file.head.partition("\n")[0]
    return "\t" not in first or file.reader.named.get("text", "text") not in (
        *first.split("\t"),
        *map(column_key, first.split("\t")),
    )


def _read_lines(file: InputFile) -> Iterator[Chunk]:
    for block, first in file.blocks():
        lines = {
            number: line for number, line in enumerate(block.decode().split("\n"), first) if line.strip()
        }
        yield Chunk(pa.table({"text": pa.array(lines.values(), pa.string())}), list(lines))


TEXT = Format("text", _read_document, (".txt", ".text", ".md"), _is_prose)
LINES = Format("lines", _read_lines, sniff=lambda file: False)  # only by name

CORPUS = Shape(
    "corpus",
    (
        Field("id", synonyms=("_id",), verbatim=True),
        Field("text", required=True, synonyms=("body", "content", "contents", "abstract"), verbatim=True),
        Field("title", verbatim=True),
    ),
    formats=(PUBTATOR, PUBMED, TEXT, LINES),
    carry=True,
    numbered="id",
)
GOLD_MENTIONS = pa.list_(pa.struct([("start", pa.int64()), ("end", pa.int64()), ("entity_ids", STRINGS)]))
GOLD = replace(CORPUS, name="gold corpus").plus(Field("mentions", GOLD_MENTIONS, required=True))
