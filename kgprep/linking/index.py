"""`kgprep index`, and the same steps for a knowledge base that `link` is given directly."""

from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from kgprep.errors import KgprepError, require_extra
from kgprep.ledger import Ledger
from kgprep.linking import sources, storage
from kgprep.linking.knowledge import Knowledge, build_knowledge
from kgprep.linking.lexicon import UNQUALIFIED
from kgprep.linking.options import IndexOptions, LinkOptions
from kgprep.linking.training import train
from kgprep.readers.reader import Reader
from kgprep.readers.sources import source_items
from kgprep.store.dataset import Dataset
from kgprep.store.folder import OutputFolder

ROLE = "knowledge base"


@dataclass(frozen=True)
class Prepared:
    """`folder` is set while a stored index holds exactly this."""

    knowledge: Knowledge
    gold: pa.Table | None = None
    bi_encoder: str | None = None
    folder: Path | None = None

    def save(self, folder: Path) -> None:
        storage.save(folder, self.knowledge, self.gold, self.bi_encoder)


def index(kb: Any, output: Any = None, **options: Any) -> Dataset:
    """Build an index of one or more knowledge base files, for `link` to open at once."""
    settings, ledger = IndexOptions.parse(options), Ledger()
    with OutputFolder(output, storage.KIND, settings, ledger) as folder, TemporaryDirectory() as spare:
        prepared = prepare(kb, Reader(settings, ledger), settings, Path(spare))
        prepared.save(folder.staged)
        entities, lexicon = prepared.knowledge.entities, prepared.knowledge.lexicon
        ledger.rows_in = ledger.rows_in or len(entities)
        ledger.counts |= {
            "entities": len(entities),
            "aliases": int((lexicon["alias_kind"] < UNQUALIFIED).sum()),
        }
        return folder.finish()


def prepare(kb: Any, reader: Reader, settings: IndexOptions | LinkOptions, spare: Path) -> Prepared:
    """Open or build the index, then train and embed it as asked. `spare` is for a remote index's copy."""
    ledger, parts = reader.ledger, source_items(kb)
    if settings.bi_encoder:
        require_extra("neural", "torch", "transformers")
    gold = None
    if settings.train is not None:
        gold = sources.read_gold(Reader(settings, ledger, role="gold"), settings.train)
    indexes = [stored for stored in map(storage.as_index, parts) if stored]
    if indexes and (len(parts) > 1 or (isinstance(settings, IndexOptions) and settings.types)):
        remedy = "Give kgprep index the knowledge base files themselves."
        raise KgprepError("an index cannot be merged or narrowed", remedy, indexes[0].path)
    prepared = _open(indexes[0], ledger, spare) if indexes else _build(kb, reader, settings)
    sources.check_types(prepared.knowledge.entities, settings.types)
    if gold is not None:
        gold = gold if prepared.gold is None else pa.concat_tables([prepared.gold, gold])
        prepared = _trained(prepared, gold, settings.types, ledger)
    if settings.bi_encoder and settings.bi_encoder != prepared.bi_encoder:
        from kgprep.linking.neural import embed_entities

        embeddings = embed_entities(prepared.knowledge.entities, settings.bi_encoder)
        knowledge = replace(prepared.knowledge, embeddings=embeddings)
        prepared = replace(prepared, knowledge=knowledge, bi_encoder=settings.bi_encoder, folder=None)
    return prepared


def _build(kb: Any, reader: Reader, settings: IndexOptions | LinkOptions) -> Prepared:
    ledger, entities = reader.ledger, sources.read_entities(reader, kb)
    if isinstance(settings, IndexOptions):
        ledger.dropped["merged by id"] += ledger.rows_in - ledger.dropped.total() - len(entities)
        sources.check_types(entities, settings.types)
        if settings.types:
            wanted = pc.is_in(pc.utf8_lower(entities["type"]), pa.array(map(str.lower, settings.types)))
            ledger.dropped["of another type"] += len(entities) - pc.sum(wanted).as_py()
            entities = entities.filter(wanted)
    return Prepared(build_knowledge(entities))


def _open(stored: Dataset, ledger: Ledger, spare: Path) -> Prepared:
    stored.record_as_input(ledger, ROLE)
    folder = storage.local_copy(stored, spare)
    settings = storage.read_settings(folder)
    gold = storage.read_table(folder / storage.GOLD) if (folder / storage.GOLD).exists() else None
    if settings["layout"] == storage.layout():
        return Prepared(storage.load(folder), gold, settings["bi_encoder"], folder)
    ledger.note("The index is from another version of kgprep and was rebuilt; kgprep index can save that.")
    knowledge = build_knowledge(storage.read_table(folder / storage.ENTITIES))
    knowledge = replace(knowledge, embeddings=storage.read_part(folder, "embeddings"))
    prepared = Prepared(knowledge, None, settings["bi_encoder"])
    return prepared if gold is None else _trained(prepared, gold, (), ledger)


def _trained(prepared: Prepared, table: pa.Table, types: tuple[str, ...], ledger: Ledger) -> Prepared:
    gold = sources.resolve_gold(table, prepared.knowledge.entities)
    unknown, mentions = int((gold.answers["entity"] < 0).sum()), len(gold.spans()["row"])
    if unknown == len(gold.answers["entity"]):
        remedy = "Give gold mentions whose entity_ids are among the knowledge base's ids or alt_ids."
        raise KgprepError("no gold mention names an entity of the knowledge base", remedy)
    ledger.counts["gold"] = {"documents": len(table), "mentions": mentions, "with an unknown id": unknown}
    return replace(prepared, knowledge=train(prepared.knowledge, gold, types), gold=table, folder=None)
