"""Triples. Read them with `graphs.reader.GraphReader`, which also collects the names that formats carry."""

from collections.abc import Iterable, Mapping

from kgprep.readers.graphs.conceptnet import CONCEPTNET
from kgprep.readers.graphs.graphml import GRAPHML
from kgprep.readers.graphs.kgtk import KGTK
from kgprep.readers.graphs.obo import OBO_TRIPLES
from kgprep.readers.graphs.openke import OPENKE
from kgprep.readers.graphs.rdf import RDF_FORMATS
from kgprep.readers.graphs.sif import SIF
from kgprep.readers.graphs.umls import UMLS_RELATIONS
from kgprep.readers.graphs.wikidata import WIKIDATA_CLAIMS
from kgprep.readers.shape import Field, Shape, column_key


class TripleShape(Shape):
    def bind(self, columns: Iterable[str], named: Mapping[str, str]) -> dict[str, str]:
        """KGX has a `relation` column too, but it is optional and `predicate` is the edge's meaning."""
        columns = list(columns)
        is_kgx = {"subject", "predicate", "object"} <= set(map(column_key, columns))
        return super().bind(columns, {"relation": "predicate", **named} if is_kgx else named)


def _end(name: str, words: tuple[str, ...], others: tuple[str, ...]) -> tuple[Field, ...]:
    """One end of a triple, and the columns that may give its name and type."""
    words = (name, *words)
    spelled = tuple(f"{word}_{kind}" for kind in ("id", "entity", "node") for word in words)
    return (
        Field(name, required=True, synonyms=(*words[1:-1], *spelled, words[-1], *others)),
        Field(
            f"{name}_name", synonyms=tuple(f"{word}_{kind}" for word in words for kind in ("name", "label"))
        ),
        Field(
            f"{name}_type",
            synonyms=tuple(f"{word}_{kind}" for word in words for kind in ("type", "category")),
        ),
    )


_RELATION_WORDS = (
    "predicate",
    "rel",
    "relationship",
    "relation_type",
    "edge_type",
    "metaedge",
    "interaction",
)

TRIPLES = TripleShape(
    "triples",
    (
        *_end("head", ("subject", "node1", "entity1", "source"), ("from", "src", "subj", "h", "s")),
        Field(
            "relation",
            required=True,
            synonyms=(*_RELATION_WORDS, "relation_id", "property", "label", "type", "pred", "r", "p"),
        ),
        *_end("tail", ("object", "node2", "entity2", "target"), ("to", "dst", "obj", "t", "o")),
        Field("relation_name", synonyms=("relation_label", "predicate_label")),
        Field("negated"),
    ),
    formats=(
        *RDF_FORMATS,
        OBO_TRIPLES,
        *UMLS_RELATIONS,
        WIKIDATA_CLAIMS,
        GRAPHML,
        SIF,
        OPENKE,
        KGTK,
        CONCEPTNET,
    ),
    positional=("head", "relation", "tail"),
    header_words=("relation", "predicate", "relationship", "relationtype", "edgetype"),
    tables=("triples",),
)
