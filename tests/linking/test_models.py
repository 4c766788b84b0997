import pytest

import kgprep
from kgprep.errors import KgprepError


@pytest.fixture
def nlp():
    spacy = pytest.importorskip("spacy")
    pytest.importorskip("kgprep.linking.spacy_component")
    return spacy.blank("en")


def with_ruler(nlp):
    patterns = [{"label": "DRUG", "pattern": "asprin"}, {"label": "DATE", "pattern": "Monday"}]
    nlp.add_pipe("entity_ruler").add_patterns(patterns)
    return nlp


def test_the_spacy_component_detects(nlp, built):
    nlp.add_pipe("kgprep_linker", config={"kb": str(built)})
    doc = nlp("Aspirin for breast cancer.")
    assert [(span.text, span.kb_id_) for span in doc.ents] == [("Aspirin", "007"), ("breast cancer", "D1")]
    assert doc.ents[1]._.kgprep["name"] == "Breast Neoplasms"


def test_the_spacy_component_links_earlier_entities(nlp, built):
    with_ruler(nlp).add_pipe("kgprep_linker", config={"kb": str(built), "mentions": "given"})
    (doc,) = nlp.pipe(["On Monday asprin helped her fever."])
    assert [(span.label_, span.kb_id_) for span in doc.ents] == [("DATE", ""), ("DRUG", "007")]


def test_a_spacy_model_as_the_source_of_mentions(nlp, links, tmp_path):
    with_ruler(nlp).to_disk(tmp_path / "model")
    assert links("On Monday asprin helped her fever.", mentions=f"spacy:{tmp_path / 'model'}") == [
        ("asprin", "007")
    ]
    with pytest.raises(KgprepError, match="cannot find the model"):
        links("x", mentions="spacy:no_such_model")


def test_the_neural_tier_retrieves_and_touches_only_unsure_mentions(tmp_path):
    transformers = pytest.importorskip("transformers")
    transformers.set_seed(0)
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "aspirin", "warfarin", "heparin"]
    vocabulary = {word: n for n, word in enumerate(words)}
    config = transformers.BertConfig(
        vocab_size=8,
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=1,
        intermediate_size=8,
        num_labels=1,
    )
    model = tmp_path / "model"
    transformers.BertForSequenceClassification(config).save_pretrained(model)
    transformers.BertTokenizer(vocabulary).save_pretrained(model)
    kb = [{"id": word, "name": word} for word in words[5:]]
    corpus = [{"text": "aspirin or qqq", "mentions": [{"start": 0, "end": 7}, {"start": 11, "end": 14}]}]

    def mentions(**options):
        return kgprep.link(corpus, mentions="given", top_k=5, **options).table()["mentions"][0].as_py()

    sure, unsure = mentions(kb=kb)
    embedded = kgprep.index(kb, bi_encoder=model)
    same, revised = mentions(kb=embedded, cross_encoder=model)
    assert same == sure
    assert (len(unsure["candidates"]), len(revised["candidates"])) == (0, 3)
    _, unweighted = mentions(kb=embedded, cross_encoder=model, neural_weight=0)
    scores = [{candidate["score"] for candidate in found["candidates"]} for found in (unweighted, revised)]
    assert len(scores[0]) == 1 < len(scores[1])
    assert kgprep.link(corpus, kb=embedded, cross_encoder=model, unsure_below=1).counts["links"] == 1
