"""Masked and next-token language modelling, on envelopes and on packed passages."""

from typing import Any

import numpy as np
import polars as pl
import torch
from tokenizers import Tokenizer
from torch.nn.functional import cross_entropy

from kgprep.envelopes.schemas import Role
from kgprep.envelopes.visibility import visibility_mask
from kgprep.text.tokenizer import TEXTS_AT_ONCE
from kgprep.training.batches import Rows, Tensors, pad
from kgprep.training.fitting import Objective, over_batches
from kgprep.training.options import TrainOptions

NO_TARGET = -100


class LanguageModel(Objective):
    """Loss on text + mu x loss on knowledge and label phrases, each a mean over its target tokens."""

    def __init__(self, model: Any, mu: float) -> None:
        super().__init__()
        self.model, self.mu = model, mu

    def prepare(self, batch: Tensors) -> Tensors:
        """Add `targets` and `target_roles`, unless the collator has."""
        return batch

    def totals(self, batch: Tensors) -> torch.Tensor:
        """[[text loss, phrase loss], [text targets, phrase targets]], summed over the batch."""
        inputs = dict(self.prepare(batch))
        targets, roles = inputs.pop("targets"), inputs.pop("target_roles")
        scored = targets != NO_TARGET
        # Projecting onto the vocabulary is up to half the work, so only scored positions go through it.
        projection = self.model.get_output_embeddings()
        with projection.register_forward_pre_hook(lambda _, hidden: hidden[0][scored]):
            logits = self.model(**inputs).logits
        losses = cross_entropy(logits.float(), targets[scored], reduction="none")
        groups = torch.stack([roles[scored] < Role.KNOWLEDGE, roles[scored] >= Role.KNOWLEDGE])
        return torch.stack([(groups * losses).sum(1), groups.sum(1)])

    def loss(self, batch: Tensors) -> torch.Tensor:
        sums, counts = self.totals(batch)
        text, phrase = sums / counts.clamp(min=1)
        return text + self.mu * phrase

    def held_out_losses(self, rows: pl.DataFrame, options: TrainOptions) -> dict[str, float]:
        sums, counts = torch.stack(
            [totals for _, totals in over_batches(self, rows, options, self.totals)]
        ).sum(0)
        names = ("text_loss", "prompt_loss")
        return {name: round(float(sums[i] / counts[i]), 4) for i, name in enumerate(names) if counts[i]}


def envelope_inputs(rows: Rows, pad_id: int, first_position: int, causal: bool) -> Tensors:
    ids = pad([row["input_ids"] for row in rows], pad_id)
    # Padding sees itself: a token that sees nothing would turn the softmax into NaN.
    visible = np.tile(np.eye(ids.shape[1], dtype=bool), (len(rows), 1, 1, 1))
    for (square,), row in zip(visible, rows, strict=True):
        length = len(row["input_ids"])
        square[:length, :length] = visibility_mask(row, causal)
    return {
        "input_ids": ids,
        "position_ids": pad([row["position_ids"] for row in rows]) + first_position,
        "attention_mask": torch.where(torch.from_numpy(visible), 0.0, torch.finfo(torch.bfloat16).min),
    }


class MaskedEnvelopes(LanguageModel):
    def __init__(self, model: Any, tokenizer: Any, first_position: int, options: TrainOptions) -> None:
        super().__init__(model, options.mu)
        self._pad_id, self._mask_id = tokenizer.pad_token_id, tokenizer.mask_token_id
        self._vocabulary, self._first_position = len(tokenizer), first_position
        self._text_rate, self._phrase_rate = options.text_masking, options.prompt_masking

    def collate(self, rows: Rows) -> Tensors:
        inputs = envelope_inputs(rows, self._pad_id, self._first_position, causal=False)
        return inputs | {"target_roles": pad([row["roles"] for row in rows], Role.SPECIAL)}

    def prepare(self, batch: Tensors) -> Tensors:
        """Mask here and not in the collator, which runs ahead of the random state that checkpoints keep."""
        ids, roles = batch["input_ids"], batch["target_roles"]
        is_text = roles == Role.TEXT
        chance, fate = torch.rand(2, *ids.shape, device=ids.device)
        chosen = chance < is_text * self._text_rate + (roles >= Role.KNOWLEDGE) * self._phrase_rate
        # Text follows BERT: 80% masked, 10% random, 10% left. Chosen phrase tokens are always masked.
        corrupted = torch.where(is_text & (fate >= 0.8), ids, self._mask_id)
        corrupted = torch.where(is_text & (fate >= 0.9), torch.randint_like(ids, self._vocabulary), corrupted)
        return batch | {"input_ids": corrupted.where(chosen, ids), "targets": ids.where(chosen, NO_TARGET)}


class CausalEnvelopes(LanguageModel):
    def __init__(self, model: Any, tokenizer: Any, first_position: int, options: TrainOptions) -> None:
        super().__init__(model, options.mu)
        self._pad_id, self._first_position = tokenizer.pad_token_id, first_position

    def collate(self, rows: Rows) -> Tensors:
        targets, roles = zip(*map(next_tokens, rows), strict=True)
        inputs = envelope_inputs(rows, self._pad_id, self._first_position, causal=True)
        return inputs | {"targets": pad(targets, NO_TARGET), "target_roles": pad(roles)}


def next_tokens(row: dict[str, Any]) -> tuple[np.ndarray, np.ndarray]:
    """Each token's target and its role. Text predicts the next text token, over any prompt between."""
    ids, roles, prompt_ids = (np.asarray(row[name]) for name in ("input_ids", "roles", "prompt_ids"))
    order = np.argsort(prompt_ids, kind="stable")
    this, following = order[:-1], order[1:]
    scored = (prompt_ids[this] == prompt_ids[following]) & (roles[following] != Role.TEMPLATE)
    targets, target_roles = np.full_like(ids, NO_TARGET), np.zeros_like(roles)
    targets[this[scored]], target_roles[this[scored]] = ids[following[scored]], roles[following[scored]]
    return targets, target_roles


class PackedPassages(LanguageModel):
    def __init__(self, model: Any) -> None:
        super().__init__(model, mu=0.0)

    def collate(self, rows: Rows) -> Tensors:
        # Padding is on the right, where a causal model cannot see it, so no mask is needed.
        targets = pad([row["input_ids"][1:] for row in rows], NO_TARGET)
        return {
            "input_ids": pad([row["input_ids"][:-1] for row in rows]),
            "targets": targets,
            "target_roles": torch.full_like(targets, Role.TEXT),
        }


def pack(texts: pl.Series, tokenizer: Tokenizer, end_id: int, length: int, seed: int) -> pl.DataFrame:
    """Shuffle passages, join them with the end token and cut blocks that predict every token once."""
    texts = texts.shuffle(seed)
    passages = [np.array([end_id], np.int32)]
    for start in range(0, len(texts), TEXTS_AT_ONCE):
        for encoding in tokenizer.encode_batch_fast(texts.slice(start, TEXTS_AT_ONCE).to_list()):
            ids = encoding.ids
            passages.append(np.array(ids if ids[-1:] == [end_id] else [*ids, end_id], np.int32))
    stream = np.concatenate(passages)
    blocks = [stream[start : start + length + 1] for start in range(0, len(stream) - 1, length)]
    return pl.DataFrame({"input_ids": pl.Series(blocks, dtype=pl.List(pl.Int32))})
