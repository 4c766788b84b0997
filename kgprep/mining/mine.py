"""`kgprep mine-tasks`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow as pa
from tokenizers import Tokenizer

from kgprep.hashing import fingerprint
from kgprep.ledger import Ledger
from kgprep.mining.keywords import derive_keywords
from kgprep.mining.linked import described_entities
from kgprep.mining.miner import Miner
from kgprep.mining.options import FROM_CORPUS, FROM_ENTITIES, MineOptions
from kgprep.mining.passages import Budget
from kgprep.mining.schemas import TABLES
from kgprep.mining.vocabulary import read_word_list, sample_texts
from kgprep.mining.wording import Wording, load_wording
from kgprep.options import Source
from kgprep.paths import locate
from kgprep.readers.batch import Batch
from kgprep.readers.corpus import CORPUS
from kgprep.readers.reader import Reader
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
        keywords, batches = _keywords(batches, settings)
        entities = described_entities(ledger.input_folders)
        load = partial(_load_miner, settings, wording, tokenizer, keywords, entities)
        shapes_rows = (repr(wording), keywords.to_list(), entities.rows(), tokenizer and tokenizer.to_str())
        run_shards(writer, batches, Job(load, fingerprint=fingerprint(*shapes_rows)), settings)
        writer.write("keywords", pa.table({"keyword": keywords.to_arrow()}))
        return writer.finish()


def _load_miner(
    settings: MineOptions,
    wording: Wording,
    tokenizer: Tokenizer | None,
    keywords: pl.Series,
    entities: pl.DataFrame,
    _assets: Path | None,
) -> Miner:
    return Miner(settings, wording, Budget(settings.max_tokens, tokenizer), keywords, entities)


def _keywords(batches: Iterator[Batch], settings: MineOptions) -> tuple[pl.Series, Iterator[Batch]]:
    """The run's keywords, and the batches still to be mined."""
    if settings.keywords == FROM_ENTITIES:
        return pl.Series(dtype=pl.String), batches
    if settings.keywords != FROM_CORPUS:
        return read_word_list(settings.keywords, settings.encoding), batches
    general = load_tokenizer(settings.general_tokenizer) if settings.general_tokenizer else None
    texts, batches = sample_texts(batches)
    return derive_keywords(texts, general), batches
