"""The tables of the graph stages."""

import pyarrow as pa

_TEXT, _INDEX, _COUNT = pa.string(), pa.int32(), pa.int64()
_TRIPLE = {"head": _TEXT, "relation": _TEXT, "tail": _TEXT}
_ENTITY = {"key": _TEXT, "name": _TEXT, "type": _TEXT}
_RELATION = {"relation": _TEXT, "name": _TEXT, "count": _COUNT}

FILTER_TABLES = {
    "triples": pa.schema(_TRIPLE),
    "relations": pa.schema(_RELATION | {"kept": pa.bool_()}),
    "entities": pa.schema(_ENTITY),
}

PARTITION_TABLES = {
    "triples": pa.schema(
        _TRIPLE | dict.fromkeys(("head_id", "relation_id", "tail_id", "head_part", "tail_part"), _INDEX)
    ),
    "entities": pa.schema({"id": _INDEX} | _ENTITY | {"part": _INDEX, "label": _INDEX, "degree": _COUNT}),
    "relations": pa.schema({"id": _INDEX} | _RELATION),
    "parts": pa.schema(
        {
            "part": _INDEX,
            "entities": _COUNT,
            "examples": _COUNT,
            "inside": _COUNT,
            "top_entities": pa.list_(_TEXT),
        }
    ),
}

EXAMPLES = pa.schema(
    {"part": _INDEX}
    | dict.fromkeys(("direction", "entity", "relation", "text_a", "text_b", "answer"), _TEXT)
    | dict.fromkeys(("label", "entity_id", "relation_id", "answer_id"), _INDEX)
)

EXAMPLE_TABLES = {"examples": EXAMPLES, "entities": PARTITION_TABLES["entities"]}
