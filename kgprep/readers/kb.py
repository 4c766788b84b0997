"""Knowledge bases."""

import pyarrow as pa

from kgprep.readers.shape import STRINGS, Field, Shape

KB = Shape(
    "knowledge base",
    (
        Field("id", required=True, synonyms=("entity_id", "concept_id")),
        Field("name", required=True, synonyms=("canonical_name", "label", "title")),
        Field("aliases", STRINGS, synonyms=("synonyms",)),
        Field("description", synonyms=("definition",)),
        Field("type", synonyms=("kind", "category")),
        Field("prior", pa.float64()),
        Field("alt_ids", STRINGS),
    ),
    tables=("entities",),
)
