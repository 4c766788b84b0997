import polars as pl
import pytest
import torch
from transformers import AutoModelForCausalLM, AutoModelForMaskedLM

import kgprep
from kgprep.envelopes.schemas import Role
from kgprep.text.tokenizer import load_tokenizer
from kgprep.training import models
from kgprep.training.language_model import NO_TARGET, CausalEnvelopes, MaskedEnvelopes, next_tokens, pack
from kgprep.training.options import TrainOptions

EXAMPLE = {"text": "ada went to rome .", "start": 0, "end": 3}


def objective_for(folder, **options):
    masked = models.is_encoder(models.load_config(folder))
    model = models.load_model(AutoModelForMaskedLM if masked else AutoModelForCausalLM, folder)
    arguments = models.load_model_tokenizer(folder), models.first_position(model)
    kind = MaskedEnvelopes if masked else CausalEnvelopes
    return kind(model, *arguments, TrainOptions(model=folder, **options)).eval()


def envelopes(folder, *labels, **options):
    rows = [EXAMPLE | {"labels": each} for each in labels]
    return kgprep.envelope(rows, tokenizer=folder, **options).table().to_pylist()


def first_layer(model, batch):
    inputs = {name: batch[name] for name in ("input_ids", "position_ids", "attention_mask") if name in batch}
    return model(**inputs, output_hidden_states=True).hidden_states[1]


@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "llama", "gpt2"])
@pytest.mark.parametrize("layout", ["inline", "appended"])
def test_a_prompt_does_not_reach_unrelated_text_in_the_first_layer(tiny, family, layout):
    objective = objective_for(tiny[family])
    rows = envelopes(tiny[family], ["person"], ["writer", "city"], [], layout=layout)
    states = first_layer(objective.model, objective.collate(rows))
    # The model's own positions and mask, on the text alone.
    (alone,) = first_layer(objective.model, {"input_ids": torch.tensor([rows[2]["input_ids"]])})
    mention = rows[2]["roles"].index(Role.TEXT)
    for row, state in zip(rows[:2], states, strict=False):
        text = state[: len(row["roles"])][torch.tensor(row["prompt_ids"]) == 0]
        changed = ((text - alone).abs().amax(dim=1) > 1e-5).nonzero().flatten().tolist()
        assert changed == ([mention] if isinstance(objective, MaskedEnvelopes) else [])


def test_masking_rates(tiny):
    objective = objective_for(tiny["bert"])
    batch = objective.collate(envelopes(tiny["bert"], ["city writer"]) * 4000)
    torch.manual_seed(0)
    masked = objective.prepare(batch)
    chosen, roles = masked["targets"] != NO_TARGET, batch["target_roles"]
    is_mask = masked["input_ids"] == 4
    assert chosen[roles == Role.TEXT].float().mean() == pytest.approx(0.15, abs=0.01)
    assert chosen[roles == Role.LABEL].float().mean() == pytest.approx(0.30, abs=0.015)
    assert not chosen[(roles == Role.TEMPLATE) | (roles == Role.SPECIAL)].any()
    assert is_mask[chosen & (roles == Role.TEXT)].float().mean() == pytest.approx(0.8, abs=0.03)
    assert is_mask[chosen & (roles == Role.LABEL)].all()
    assert (masked["input_ids"] == batch["input_ids"])[~chosen].all()


def test_loss_is_text_plus_mu_times_prompt(tiny):
    objective = objective_for(tiny["llama"], mu=0.25)
    batch = objective.collate(envelopes(tiny["llama"], ["person"]))
    targets, roles = batch["targets"], batch["target_roles"]
    logits = objective.model(**{k: v for k, v in batch.items() if not k.startswith("target")}).logits
    text, prompt = (
        torch.nn.functional.cross_entropy(logits[roles == role], targets[roles == role])
        for role in (Role.TEXT, Role.LABEL)
    )
    assert torch.isclose(objective.loss(batch), text + 0.25 * prompt)


def test_text_predicts_text_across_a_prompt(tiny):
    (row,) = envelopes(tiny["llama"], ["person"])
    word = load_tokenizer(tiny["llama"]).id_to_token
    pairs = [(word(a), word(b)) for a, b in zip(row["input_ids"], next_tokens(row)[0], strict=True) if b >= 0]
    assert pairs == [("ada", "went"), ("a", "person"), ("went", "to"), ("to", "rome"), ("rome", ".")]


def test_packing_predicts_every_token_once(tiny):
    tokenizer, texts = load_tokenizer(tiny["llama"]), ["ada saw rome", "bob", "cy went to the city ."]
    blocks = pack(pl.Series(texts), tokenizer, end_id=3, length=4, seed=0)["input_ids"].to_list()
    targets = " ".join(tokenizer.id_to_token(token) for block in blocks for token in block[1:])
    assert sorted(targets.removesuffix(" [SEP]").split(" [SEP] ")) == texts
    assert {len(block) for block in blocks[:-1]} == {5}
