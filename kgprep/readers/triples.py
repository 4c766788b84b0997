"""Triples."""

from kgprep.readers.shape import Field, Shape

TRIPLES = Shape(
    "triples",
    (
        Field("head", required=True, synonyms=("subject", "source", "node1", "h")),
        Field("relation", required=True, synonyms=("predicate", "rel", "metaedge", "label", "r")),
        Field("tail", required=True, synonyms=("object", "target", "node2", "t")),
    ),
    positional=("head", "relation", "tail"),
    header_words=("relation", "predicate"),
    tables=("triples",),
)
