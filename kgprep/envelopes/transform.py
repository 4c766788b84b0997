"""From a batch of examples to a batch of envelopes."""

from collections import Counter
from pathlib import Path

import polars as pl

from kgprep.envelopes.layout import assemble, spell_out
from kgprep.envelopes.options import EnvelopeOptions
from kgprep.envelopes.prompts import PROMPT, knowledge_prompts, label_prompts, one_row_each
from kgprep.envelopes.schemas import ENVELOPES, TOKENS
from kgprep.envelopes.tokens import EnvelopeTokenizer
from kgprep.envelopes.wording import Phrasebook
from kgprep.readers.batch import Batch
from kgprep.readers.labelled import examples_of
from kgprep.runner.job import Result
from kgprep.text.tokenizer import load_tokenizer

ENTITIES_FILE, TOKENIZER_FILE = "entities.arrow", "tokenizer.json"
_NOT_CARRIED = {*ENVELOPES.names, *TOKENS.names, "text_pair", "mentions", "answer", "answer_index", "split"}


class Enveloper:
    def __init__(self, options: EnvelopeOptions, assets: Path | None) -> None:
        assert assets
        self._options, self._inline = options, options.layout == "inline"
        self._phrasebook = Phrasebook(options.max_words, options.spacy_model if options.lemmatize else None)
        self._entities = pl.read_ipc(assets / ENTITIES_FILE) if (assets / ENTITIES_FILE).exists() else None
        self._tokenizer = None
        if options.tokenizer:
            tokenizer = load_tokenizer(assets / TOKENIZER_FILE)
            self._tokenizer = EnvelopeTokenizer(tokenizer, options.max_length, self._inline)

    def __call__(self, batch: Batch) -> Result:
        counts: Counter[str] = Counter()
        examples = examples_of(batch.table).with_columns(
            text=pl.concat_str(
                "text", pl.col("text_pair").replace("", None), separator=" ", ignore_nulls=True
            )
        )
        found = [pl.DataFrame(schema=PROMPT)]
        if self._options.prompts in ("both", "knowledge"):
            found += self._knowledge(examples, counts)
        if self._options.prompts in ("both", "label"):
            found += self._labels(examples, batch.held_out, counts)
        spelt = spell_out(pl.concat(found), self._inline)
        prompts = spelt.unique(["row", "start", "end", "source", "words"], keep="first", maintain_order=True)
        counts["prompts_dropped/repeated"] = len(spelt) - len(prompts)

        columns = {}
        if self._tokenizer:
            tokenised = self._tokenizer(examples["text"], prompts)
            counts["prompts_dropped/over length"] = len(prompts) - len(tokenised.prompts)
            counts["over_length/texts cut"] = int((tokenised.tokens_cut > 0).sum())
            counts["over_length/text tokens cut"] = int(tokenised.tokens_cut.sum())
            prompts, columns = tokenised.prompts, tokenised.columns
        sources = {
            f"prompts/{name}": int((prompts["source"] == name).sum()) for name in ("knowledge", "label")
        }

        table = assemble(examples, prompts, self._inline).to_arrow()
        carried = [name for name in batch.table.column_names if name not in _NOT_CARRIED | batch.absent]
        for name, column in (columns | {name: batch.table[name] for name in carried}).items():
            table = table.append_column(name, column)
        return Result({"envelopes": table}, counts={**+counts, **sources})

    def _knowledge(self, examples: pl.DataFrame, counts: Counter[str]) -> list[pl.DataFrame]:
        mentions = one_row_each(examples.select("row", "text", "mentions"), "mentions").unnest("mentions")
        links = mentions.drop_nulls("entity_id")
        counts["links/read"] = len(links)
        if self._options.min_score is not None:
            links = links.filter((pl.col("score") > self._options.min_score).fill_null(True))
        counts["links/kept"] = len(links)
        counts["links/not above min score"] = counts["links/read"] - len(links)
        if self._entities is None:
            return []
        known = links.join(self._entities, left_on="entity_id", right_on="id", maintain_order="left")
        prompts = knowledge_prompts(known, self._phrasebook)
        counts["links/not in the knowledge base"] = len(links) - len(known)
        counts["links/with no description or type"] = len(known) - len(prompts)
        return [prompts]

    def _labels(self, examples: pl.DataFrame, held_out: bool, counts: Counter[str]) -> list[pl.DataFrame]:
        if not any(pair.partition("=")[0].strip() == "labels" for pair in self._options.columns):
            # A linked corpus's `labels` may be any metadata, unless they belong to a span or a question.
            doubtful = (
                pl.col("mentions").is_not_null() & pl.col("start").is_null() & pl.col("choices").is_null()
            )
            counts["document_labels_unused"] = int(examples.filter(doubtful)["labels"].list.len().sum())
            examples = examples.with_columns(pl.when(~doubtful).then("labels"))
        prompts = label_prompts(examples, self._phrasebook)
        if held_out:
            counts["labels_withheld"] = len(prompts)
        return [] if held_out else [prompts]
