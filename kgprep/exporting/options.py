"""Options of `export`."""

from dataclasses import dataclass
from typing import Literal

from kgprep.options import OutputOptions, option

Target = Literal["jsonl", "csv", "tsv", "parquet", "examples", "mop", "graphml"]


@dataclass(frozen=True, kw_only=True)
class ExportOptions(OutputOptions):
    to: Target | None = option(
        None,
        "A file format for one table; or for a graph, entity-prediction examples, Mixture-of-Partitions "
        "files or GraphML. Default: examples for a partition, else jsonl.",
    )
    table: str | None = option(None, "Table to write, if not the first. A partition also has 'examples'.")
    local_only: bool = option(False, "Drop the triples that cross parts, as Mixture-of-Partitions does.")
