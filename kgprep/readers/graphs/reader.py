"""Reading a graph: its triples, and the names that come with them."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.errors import KgprepError
from kgprep.ledger import Ledger
from kgprep.options import InputOptions
from kgprep.paths import is_path
from kgprep.readers.batch import Batch
from kgprep.readers.graphs.attributes import networkx_triples
from kgprep.readers.graphs.names import NamingReader
from kgprep.readers.kb import ENTITY_NAMES, RELATION_NAMES
from kgprep.readers.reader import Reader
from kgprep.readers.sources import expand, source_items
from kgprep.readers.triples import TRIPLES
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import is_output

_TABLE = r"\.(txt|tsv|csv|jsonl|parquet)(\.\w+)?"
_ENTITY_FILE = re.compile(rf"((.*[_.-])?nodes|entities|entity2(text|name)){_TABLE}", re.IGNORECASE)
_RELATION_FILE = re.compile(rf"(metaedges|relation2(text|name)){_TABLE}", re.IGNORECASE)
_OPENKE_TRIPLES = re.compile(r"(train|valid|test)2id\.txt(\.\w+)?")
_NOT_TRIPLES = re.compile(
    r"(\.|readme|licen[cs]e|entity2|relation2).*|.*\.(md|py|pdf|html|ya?ml)", re.IGNORECASE
)
_VAGUE_TYPES = ("biolink:NamedThing", "biolink:Entity")
_USERS_RANK = -1


class GraphReader(NamingReader):
    def __init__(self, options: InputOptions, ledger: Ledger, keep_literals: bool = False) -> None:
        super().__init__(options, ledger, keep_literals)
        self._options = options

    def triples(self, source: Any) -> Iterator[Batch]:
        """Batches of triples. `entity_names` and `relation_names` are complete once all have been taken."""
        given = source_items(source)
        items = [found for item in given for found in self._without_name_tables(item, len(given) == 1)]
        if not items:
            return
        for batch in self.batches(items if len(items) > 1 else items[0], TRIPLES):
            self._take_inline_names(batch)
            yield batch if "negated" in batch.absent else self._affirmed(batch)

    def read_entity_names(self, source: Any, columns: Sequence[str] = (), rank: int = _USERS_RANK) -> None:
        reader = Reader(self._options, self.ledger, "entities", columns, "--entity-columns")
        for batch in reader.batches(source, ENTITY_NAMES):
            if {"name", "type"} <= batch.absent:
                remedy = "Say which they are with --entity-columns name=COLUMN,type=COLUMN."
                raise KgprepError("the entity table has no name or type column", remedy, batch.place(0)[0])
            rows = pl.DataFrame(batch.table)
            types = rows["type"].list.filter(~pl.element().is_in(_VAGUE_TYPES)).list.first()
            self.entity_names.add(rows["id"], rows["name"], types.str.strip_prefix("biolink:"), rank)

    def read_relation_names(self, source: Any, columns: Sequence[str] = (), rank: int = _USERS_RANK) -> None:
        reader = Reader(self._options, self.ledger, "relation names", columns, "--relation-columns")
        for batch in reader.batches(source, RELATION_NAMES):
            self.relation_names.add(batch.table["relation"], batch.table["name"], rank=rank)

    def _without_name_tables(self, item: Any, alone: bool) -> Iterator[Any]:
        """The inputs that hold triples. Names are taken from whatever else `item` holds."""
        if any(base.__module__.startswith("networkx.") for base in type(item).__mro__):
            yield networkx_triples(item, self)
        elif not is_path(item) or str(item).startswith("hf://"):
            yield item
        elif isinstance(item, Dataset):
            self._take_stage_names(item)
            yield item
        else:
            paths = expand(item)
            if len(paths) > 1:
                yield from self._triple_files(paths, item)
            elif not paths[0].is_dir():
                yield from [item] if alone else self._triple_files(paths, item)
            elif is_output(paths[0]):
                yield from self._without_name_tables(Dataset(paths[0]), alone)
            else:
                yield from self._triple_files(sorted(paths[0].iterdir()), item)

    def _triple_files(self, paths: list[Path], item: Any) -> list[Any]:
        """Graphs are often shipped as a folder of triples and the tables that name them."""
        entity_files, relation_files, openke = (
            [path for path in paths if pattern.fullmatch(path.name)]
            for pattern in (_ENTITY_FILE, _RELATION_FILE, _OPENKE_TRIPLES)
        )
        if not (name_files := entity_files + relation_files):
            return openke or [item]
        for path in entity_files:
            self.read_entity_names(path, rank=0)
        for path in relation_files:
            self.read_relation_names(path, rank=0)
        self.note(f"read as names, not triples: {', '.join(path.name for path in name_files)}")
        others = [path for path in paths if path not in name_files and not is_output(path)]
        return openke or [path for path in others if not _NOT_TRIPLES.fullmatch(path.name)]

    def _take_stage_names(self, dataset: Dataset) -> None:
        tables = dataset.manifest.tables
        if {"triples", "entities", "relations"} <= tables.keys():
            entities, relations = dataset.to_polars("entities"), dataset.to_polars("relations")
            own_names = entities.select(pl.when(pl.col("name") != pl.col("key")).then("name")).to_series()
            self.entity_names.add(entities["key"], own_names, entities["type"])
            self.relation_names.add(relations["relation"], relations["name"])

    def _take_inline_names(self, batch: Batch) -> None:
        for column in ("head", "relation", "tail"):
            details = [f"{column}_name"] if column == "relation" else [f"{column}_name", f"{column}_type"]
            if not batch.absent.issuperset(details):
                names = self.relation_names if column == "relation" else self.entity_names
                names.add(*batch.table.select([column, *details]).columns)

    def _affirmed(self, batch: Batch) -> Batch:
        """A statement that something is not so must not be learnt as a fact."""
        negated = pc.is_in(pc.utf8_lower(batch.table["negated"]), pa.array(["true", "yes", "1"]))
        kept = batch.filter(pc.invert(negated))
        self.ledger.dropped["negated"] += len(batch) - len(kept)
        return kept
