"""Adapt a language model on envelopes or on passages."""

from typing import Any

import polars as pl
from tokenizers import Tokenizer
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM, set_seed

from kgprep.envelopes.encoding import encode, special_tokens
from kgprep.envelopes.schemas import TOKENS, Role
from kgprep.errors import KgprepError
from kgprep.ledger import Ledger
from kgprep.options import InputOptions
from kgprep.readers.corpus import CORPUS
from kgprep.readers.reader import Reader
from kgprep.store.dataset import Dataset
from kgprep.store.folder import OutputFolder
from kgprep.text.tokenizer import load_tokenizer
from kgprep.training import models
from kgprep.training.batches import token_counts
from kgprep.training.fitting import fit
from kgprep.training.language_model import (
    CausalEnvelopes,
    LanguageModel,
    MaskedEnvelopes,
    PackedPassages,
    pack,
)
from kgprep.training.options import TrainOptions
from kgprep.training.run import CHECKPOINTS, held_out_split, once, work_folder

FULL_RATE, LORA_RATE = 5e-5, 3e-4
ROWS_CHECKED = 1000


def train_language_model(data: Dataset, options: TrainOptions, output: OutputFolder) -> None:
    ledger = output.ledger
    masked = models.is_encoder(models.load_config(options.model))
    if masked and data.kind != "envelope":
        problem = f"passages train a decoder, and '{options.model}' is an encoder"
        raise KgprepError(problem, "Give a causal language model, such as HuggingFaceTB/SmolLM2-135M.")
    models.refuse_adapters(options.model, "train")
    set_seed(options.seed)
    tokenizer = models.load_model_tokenizer(options.model)
    model: Any = models.load_model(AutoModelForMaskedLM if masked else AutoModelForCausalLM, options.model)
    if data.kind == "envelope":
        rows, held_out = _envelopes(data, model, options, ledger)
    else:
        rows, held_out = _passages(data, model, tokenizer, options, ledger)
    first_position = models.first_position(model)
    if options.lora:
        model = models.with_lora(model, options.lora_rank)
    objective: LanguageModel = PackedPassages(model)
    if data.kind == "envelope":
        objective = (MaskedEnvelopes if masked else CausalEnvelopes)(
            model, tokenizer, first_position, options
        )

    work = work_folder(output)
    ledger.counts |= {
        "objective": "masked LM" if masked else "causal LM",
        "tokens": int(token_counts(rows).sum()),
    }
    if len(held_out):
        before = once(work / "before", lambda: objective.held_out_losses(held_out, options))
        ledger.counts["held_out_before"] = before
    rate = LORA_RATE if options.lora else FULL_RATE
    ledger.counts["loss"] = fit(objective, rows, options, rate, options.seed, work / CHECKPOINTS)
    if len(held_out):
        ledger.counts["held_out_after"] = objective.held_out_losses(held_out, options)
    models.save_model(model, tokenizer, output.staged)


def _envelopes(
    data: Dataset, model: Any, options: TrainOptions, ledger: Ledger
) -> tuple[pl.DataFrame, pl.DataFrame]:
    rows = _tokenised(data, "train", model, options.model)
    has_tokens = rows["input_ids"].list.len() > 0
    ledger.dropped["no tokens"] += int((~has_tokens).sum())
    if not has_tokens.any():
        raise KgprepError("every training text is empty", "Check the input of `kgprep envelope`.", data.path)
    if options.validation is None:
        held_out = _tokenised(data, held_out_split(data) or "validation", model, options.model)
    else:
        other = Dataset(options.validation)
        other.record_as_input(ledger, "validation")
        held_out = _tokenised(other, held_out_split(other), model, options.model)
    return rows.filter(has_tokens), held_out.filter(pl.col("input_ids").list.len() > 0)


def _tokenised(data: Dataset, split: str | None, model: Any, name: str) -> pl.DataFrame:
    """The token columns, if they are what this model's tokenizer would have made and fit its positions."""
    again = f"Run `kgprep envelope` again with --tokenizer {name}"
    if "input_ids" not in data.schema().names:
        raise KgprepError("this dataset holds no tokenised envelopes", f"{again}.", data.path)
    rows = pl.DataFrame(data.table(split=split, columns=["text", *TOKENS.names])).rechunk()
    if not _made_by(load_tokenizer(name), rows.gather_every(len(rows) // ROWS_CHECKED + 1)):
        problem = f"this dataset was tokenised for another model ({data.manifest.options['tokenizer']})"
        raise KgprepError(problem, f"{again}.", data.path)
    needed = rows.select(pl.col("position_ids").list.max().max() + 1).item() or 0
    if (limit := models.longest_input(model, needed)) < needed:
        problem = f"rows have up to {needed} positions, but the model has {limit}"
        raise KgprepError(problem, f"{again} --max-length {limit}.", data.path)
    return rows.drop("text")


def _made_by(tokenizer: Tokenizer, rows: pl.DataFrame) -> bool:
    """Compare tokens, not names: models share tokenizers, and folders get renamed."""
    own, (opening, closing) = encode(tokenizer, rows["text"]), special_tokens(tokenizer)
    for first, (ids, roles) in zip(own.bounds, rows.select("input_ids", "roles").iter_rows(), strict=False):
        expected = [*opening, *own.ids[first : first + roles.count(Role.TEXT)], *closing]
        if expected != [token for token, role in zip(ids, roles, strict=True) if role <= Role.TEXT]:
            return False
    return True


def _passages(
    data: Dataset, model: Any, tokenizer: Any, options: TrainOptions, ledger: Ledger
) -> tuple[pl.DataFrame, pl.DataFrame]:
    texts, held_out = (
        data.table(split=split, columns=["text"]) for split in ("train", held_out_split(data) or "validation")
    )
    if options.validation is not None:
        held_out = Reader(InputOptions(), ledger, "validation").table(options.validation, CORPUS).table
    if tokenizer.eos_token_id is None:
        problem = f"'{options.model}' has no end-of-text token to put between passages"
        raise KgprepError(problem, "Set eos_token in its tokenizer_config.json.")
    length, backend = models.longest_input(model, options.max_length), models.backend_of(tokenizer)
    rows, held_out_rows = (
        pack(pl.Series(table["text"]), backend, tokenizer.eos_token_id, length, options.seed)
        for table in (texts, held_out)
    )
    return rows, held_out_rows
