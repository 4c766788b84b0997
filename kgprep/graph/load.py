"""From the user's inputs to a graph."""

from collections import defaultdict

import numpy as np
import polars as pl
import pyarrow as pa

from kgprep.errors import KgprepError
from kgprep.graph.model import Graph, Ids, Triples
from kgprep.graph.options import GraphOptions
from kgprep.ledger import Ledger
from kgprep.options import Source
from kgprep.readers.graphs.reader import GraphReader


class Numbering:
    """Gives strings numbers as they stream past, so that each is held once."""

    def __init__(self) -> None:
        self._categories = pl.Categories.random()
        self._type = pl.Categorical(self._categories)
        self._holder = pl.Series(dtype=self._type)  # polars forgets categories that no series uses

    def add(self, column: pa.ChunkedArray) -> Ids:
        return pl.Series(column).cast(self._type).to_physical().to_numpy().view(np.int32)

    def in_order(self) -> tuple[pl.DataFrame, Ids]:
        """The sorted keys, and each number's place among them."""
        keys = self._categories.to_series().rename("key").to_frame().with_row_index("number")
        keys = keys.drop_nulls().sort("key")
        numbers = keys["number"].to_numpy()
        places = np.zeros(numbers.max(initial=0) + 1, np.int32)
        places[numbers] = np.arange(len(keys))
        return keys.select("key"), places


def load_graph(inputs: Source, options: GraphOptions, ledger: Ledger) -> Graph:
    """Every triple as read, duplicates included, with whatever names and types are known."""
    reader = GraphReader(options, ledger, keep_literals=options.literals == "keep")
    if options.entities is not None:
        reader.read_entity_names(options.entities, options.entity_columns)
    if options.relation_names is not None:
        reader.read_relation_names(options.relation_names, options.relation_columns)
    entities, relations = Numbering(), Numbering()
    pieces: dict[str, list[Triples]] = defaultdict(list)
    for batch in reader.triples(inputs):
        table = batch.table
        numbers = entities.add(table["head"]), relations.add(table["relation"]), entities.add(table["tail"])
        pieces[batch.split].append(Triples(*numbers))
    if not ledger.rows_in:
        raise KgprepError(
            "the graph is empty: the input holds no triples",
            "Give rows of head, relation and tail; if the only row was taken for a header, add --header no.",
            ", ".join(origin.name for origin in ledger.inputs if origin.role == "triples"),
        )
    (entity_keys, entity_ids), (relation_keys, relation_ids) = entities.in_order(), relations.in_order()

    def joined(parts: list[Triples]) -> Triples:
        heads, kinds, tails = map(np.concatenate, zip(*parts, strict=True))
        return Triples(entity_ids[heads], relation_ids[kinds], entity_ids[tails])

    nothing = np.zeros(0, np.int32)
    splits = {name: joined(pieces.pop(name)) for name in list(pieces)}
    return Graph(
        reader.entity_names.describe(entity_keys),
        reader.relation_names.describe(relation_keys).drop("type"),
        splits or {"train": Triples(nothing, nothing, nothing)},
    )
