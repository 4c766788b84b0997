"""`kgprep mine-tasks`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa

from kgprep.hashing import fingerprint
from kgprep.ledger import Ledger
from kgprep.mining.keywords import derive_keywords
from kgprep.mining.linked import described_entities
from kgprep.mining.miner import Miner
from kgprep.mining.options import FROM_CORPUS, FROM_ENTITIES, MineOptions
from kgprep.mining.passages import Budget
from kgprep.mining.schemas import TABLES
from kgprep.mining.spool import Spool
from kgprep.mining.vocabulary import read_word_list, sample_texts
from kgprep.mining.wording import load_wording
from kgprep.options import Source
from kgprep.paths import locate
from kgprep.readers.batch import Batch
from kgprep.readers.corpus import CORPUS
from kgprep.readers.reader import Reader
from kgprep.readers.sources import source_items
from kgprep.runner.job import Job
from kgprep.runner.shards import run_shards
from kgprep.store.dataset import Dataset
from kgprep.store.writer import DatasetWriter
from kgprep.text.tokenizer import load_tokenizer


def mine_tasks(corpus: Source, output: Any = None, **options: Any) -> Dataset:
    """Turn a corpus into reading-comprehension passages and a table of their tasks."""
    settings, ledger = MineOptions.parse(options), Ledger()
    wording = load_wording(locate(settings.patterns) if settings.patterns else None, settings.domain)
    tokenizer = load_tokenizer(settings.tokenizer) if settings.tokenizer else None
    batches = Reader(settings, ledger).batches(corpus, CORPUS)
    tables = {name: schema for name, schema in TABLES.items() if name != "chats" or settings.chat}
    with DatasetWriter(output, "mine-tasks", tables, settings, ledger) as writer:
        keywords, batches = _keywords(corpus, batches, settings)
        entities = described_entities(ledger.input_folders)
        miner = Miner(
            wording=wording,
            budget=Budget(settings.max_tokens, tokenizer),
            titles=settings.titles,
            cap=settings.max_per_subtype,
            chat=settings.chat,
            seed=settings.seed,
            keyword_source=settings.keywords,
            keywords=keywords,
            entities=entities,
        )
        shapes_rows = (repr(wording), keywords.to_list(), entities.rows(), tokenizer and tokenizer.to_str())
        run_shards(writer, batches, Job(partial(_loaded, miner), None, fingerprint(*shapes_rows)), settings)
        writer.write("keywords", pa.table({"keyword": keywords.to_arrow()}))
        return writer.finish()


def _loaded(miner: Miner, _assets: Path | None) -> Miner:
    return miner


def _keywords(
    corpus: Source, batches: Iterator[Batch], settings: MineOptions
) -> tuple[pl.Series, Iterator[Batch]]:
    """The run's keywords, and the batches still to be mined."""
    if settings.keywords == FROM_ENTITIES:
        return pl.Series(dtype=pl.String), batches
    if settings.keywords != FROM_CORPUS:
        return read_word_list(settings.keywords, settings.encoding), batches
    general = load_tokenizer(settings.general_tokenizer) if settings.general_tokenizer else None
    if any(isinstance(item, Iterator | pa.RecordBatchReader) for item in source_items(corpus)):
        # A stream can be read only once.
        spool = Spool[Batch]()
        spool.extend(batches)
        first_reading, batches = iter(spool), iter(spool)
    else:
        # With a ledger of its own, so that no row is counted twice.
        first_reading = Reader(settings, Ledger()).batches(corpus, replace(CORPUS, carry=False))
    return derive_keywords(sample_texts(first_reading), general), batches
