import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

SAMPLE = [
    "Kylian Mbappé became the first player to score a hat-trick in a World Cup final since 1966.",
    "He (is a French association football player) is an artist, the capital of a person or city.",
]


def _wordpiece():
    tokenizer = Tokenizer(models.WordPiece(unk_token="[UNK]"))
    tokenizer.normalizer = normalizers.BertNormalizer()
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    trainer = trainers.WordPieceTrainer(special_tokens=["[UNK]", "[CLS]", "[SEP]", "[MASK]"])
    tokenizer.train_from_iterator(SAMPLE, trainer)
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 2), ("[CLS]", 1))
    return tokenizer


def _byte_level_bpe():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(special_tokens=["<s>", "</s>"], initial_alphabet=alphabet)
    tokenizer.train_from_iterator(SAMPLE, trainer)
    tokenizer.post_processor = processors.RobertaProcessing(("</s>", 1), ("<s>", 0), add_prefix_space=False)
    return tokenizer


def _sentencepiece():
    tokenizer = Tokenizer(models.Unigram())
    tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()
    tokenizer.train_from_iterator(
        SAMPLE, trainers.UnigramTrainer(special_tokens=["<unk>", "<s>"], unk_token="<unk>")
    )
    tokenizer.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    return tokenizer


@pytest.fixture(scope="session")
def tokenizer_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tokenizers")
    makers = {"wordpiece": _wordpiece, "bpe": _byte_level_bpe, "sentencepiece": _sentencepiece}
    for name, make in makers.items():
        make().save(str(folder / f"{name}.json"))
    return {name: str(folder / f"{name}.json") for name in makers}


@pytest.fixture(scope="session", params=["wordpiece", "bpe", "sentencepiece"])
def tokenizer_file(request, tokenizer_files):
    return tokenizer_files[request.param]


@pytest.fixture
def kb():
    return [
        {"id": "Q1", "name": "Kylian Mbappé", "description": "French association football player"},
        {"id": "Q2", "name": "hat-trick", "description": "achievement of feat three times in a match"},
        {"id": "Q3", "name": "World Cup", "type": "SportingEvent", "alt_ids": ["old3"]},
        {"id": "Q4", "name": "final", "type": "other"},
    ]


@pytest.fixture
def example():
    mentions = [(0, 13, "Q1", 0.9), (49, 58, "Q2", 0.5)]
    return {
        "text": SAMPLE[0],
        "mentions": [dict(zip(("start", "end", "entity_id", "score"), m, strict=True)) for m in mentions],
        "start": 0,
        "end": 13,
        "labels": ["/person/artist"],
    }
