"""The declared tables of every kind of dataset."""

from pkgutil import resolve_name

import pyarrow as pa

KINDS = {
    "link": "linking.schemas:TABLES",
    "mine-tasks": "mining.schemas:TABLES",
    "mix": "mining.schemas:MIX_TABLES",
    "filter-relations": "graph.schemas:FILTER_TABLES",
    "partition": "graph.schemas:PARTITION_TABLES",
    "envelope": "envelopes.schemas:TABLES",
}


def declared_tables(kind: str) -> dict[str, pa.Schema]:
    return dict(resolve_name(f"kgprep.{KINDS[kind]}")) if kind in KINDS else {}
