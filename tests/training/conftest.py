import random

import pyarrow as pa
import pytest

import kgprep

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

PEOPLE, PLACES = ["ada", "bob", "cy", "di"], ["rome", "oslo", "lima", "kiev"]
OTHERS = "is a an the went to saw person place city writer likes near yes no $ # ( ) ."
WORDS = PEOPLE + PLACES + OTHERS.split()
SPECIAL = {"pad_token": "[PAD]", "unk_token": "[UNK]", "cls_token": "[CLS]", "sep_token": "[SEP]"}


def _tokenizer(words, decoder):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors

    vocabulary = {word: n for n, word in enumerate([*SPECIAL.values(), "[MASK]", *words])}
    backend = Tokenizer(models.WordLevel(vocabulary, "[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    if decoder:
        return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, eos_token="[SEP]")
    backend.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, mask_token="[MASK]", **SPECIAL)


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """Folders of untrained two-layer models, by family."""
    torch.set_num_threads(1)
    size = {"vocab_size": len(WORDS) + 5, "max_position_embeddings": 64, "initializer_range": 0.1}
    layers = size | {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    wide = layers | {"intermediate_size": 64, "pad_token_id": 0}
    configs = {
        "bert": transformers.BertConfig(**wide),
        "roberta": transformers.RobertaConfig(**wide),
        "distilbert": transformers.DistilBertConfig(**size, dim=32, n_layers=2, n_heads=2, hidden_dim=64),
        "llama": transformers.LlamaConfig(**wide),
        "gpt2": transformers.GPT2Config(**layers, bos_token_id=3, eos_token_id=3),
        "other-words": transformers.BertConfig(**wide),
    }
    folders = {}
    for name, config in configs.items():
        torch.manual_seed(0)
        decoder, folder = name in ("llama", "gpt2"), tmp_path_factory.mktemp(name)
        auto = transformers.AutoModelForCausalLM if decoder else transformers.AutoModelForMaskedLM
        auto.from_config(config).save_pretrained(folder)
        _tokenizer(WORDS[::-1] if name == "other-words" else WORDS, decoder).save_pretrained(folder)
        folders[name] = str(folder)
    return folders


@pytest.fixture(scope="session")
def quick():
    return {"learning_rate": 5e-3, "precision": "fp32", "epochs": 100, "max_steps": 40}


@pytest.fixture(scope="session")
def typed():
    """Sentences with a person and a place, of which one is the span to type."""
    draw, rows = random.Random(0), []
    for number in range(160):
        person, place = draw.choice(PEOPLE), draw.choice(PLACES)
        text = f"{person} {draw.choice(['went to', 'saw', 'likes the city'])} {place} ."
        word, label = draw.choice([(person, "person"), (place, "place")])
        span = {"start": text.index(word), "end": text.index(word) + len(word), "labels": [label]}
        rows.append({"text": text, "split": "train" if number < 128 else "dev", **span})
    return rows


@pytest.fixture(scope="session")
def parts():
    triples = [
        {"head": person, "relation": relation, "tail": PLACES[(number + step) % 4]}
        for number, person in enumerate(PEOPLE)
        for step, relation in enumerate(["likes", "near", "saw"])
    ]
    splits = {"train": triples, "test": [t | {"relation": "saw"} for t in triples[::3]]}
    return kgprep.partition({name: pa.Table.from_pylist(rows) for name, rows in splits.items()}, k=2)
