"""KGTK edge files: a table whose values may be literals, and whose `label` edges are names."""

from collections.abc import Iterator

import polars as pl

from kgprep.readers.file import InputFile
from kgprep.readers.graphs.common import BECAME_NAME, LITERAL, as_chunk, cells, without
from kgprep.readers.graphs.names import language_rank, reader_of
from kgprep.readers.shape import Chunk, Format

_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(\[.*\])?(Q\d+)?$"
_OTHER_LITERAL = r"""^(".*"|'.*'@[\w-]+|\^[-+]?\d.*|@[-+]?[\d.]+/.*|True|False)$"""
_LIFTED_NAMES = {
    "node1;label": "head_name",
    "node2;label": "tail_name",
    "relation;label": "relation_name",
    "label;label": "relation_name",
}


def _header(file: InputFile) -> tuple[int, list[str]]:
    lines = enumerate(file.head.split("\n"), 1)
    number, line = next(((n, text) for n, text in lines if text.strip() and text[0] != "#"), (1, ""))
    return number, [name.strip().lower() for name in line.split("\t")]


def _sniff(file: InputFile) -> bool:
    names = set(_header(file)[1])
    return {"node1", "node2"} <= names and bool(names & {"label", "node1;label"})


def _read(file: InputFile) -> Iterator[Chunk]:
    reader, (top, names) = reader_of(file), _header(file)
    bound = file.shape.bind(names, reader.named)
    if file.shape.missing(bound, reader.named):
        raise reader.missing_columns(file.path, file.shape, names, top)
    file.note(f"read as KGTK; line {top} read as the header: {' | '.join(names):.200}")
    places = {field: names.index(bound[field]) for field in ("head", "relation", "tail")}
    lifted = {field: names.index(name) for name, field in _LIFTED_NAMES.items() if name in names}
    head, tail = pl.col("head"), pl.col("tail")
    # Where ids are numbers, a number is an id.
    is_literal = tail.str.contains(_OTHER_LITERAL) | (
        tail.str.contains(_NUMBER) & ~head.str.contains(_NUMBER)
    )
    is_label = pl.col("relation") == "label"
    for rows in cells(file, "\t", places, "Separate node1, label and node2 with tabs.", lifted, after=top):
        labels = rows.filter(is_label).select(
            "head", name=_text(tail), language=tail.str.extract(r"'@([\w-]+)$")
        )
        for known in (reader.entity_names, reader.relation_names):
            known.add(labels["head"], labels["name"], rank=language_rank(labels["language"], reader.language))
        rows = without(file, rows, is_label, BECAME_NAME)
        rows = without(file, rows, tail == "", LITERAL)  # Wikidata's "unknown value"
        if reader.keep_literals:
            rows = rows.with_columns(tail=_text(tail))
        else:
            rows = without(file, rows, is_literal, LITERAL)
        rows = rows.with_columns(_text(pl.col(name).str.split("|").list.first()) for name in lifted)
        yield as_chunk(
            rows.rename({field: column for field, column in reader.named.items() if field in places})
        )


def _text(value: pl.Expr) -> pl.Expr:
    """A string without its quotes, language and escapes."""
    inner = pl.coalesce(value.str.extract(r'^"(.+)"$'), value.str.extract(r"^'(.+)'@[\w-]+$"))
    return inner.str.replace_all(r"""\\(['"\\|])""", "$1").fill_null(value)


KGTK = Format("kgtk", _read, (".tsv", ".kgtk", ".txt"), _sniff)
