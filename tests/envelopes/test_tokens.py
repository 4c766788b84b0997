import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

import kgprep
from kgprep.envelopes.schemas import Role
from kgprep.envelopes.visibility import visibility_mask


def envelope_of(example, **options):
    return kgprep.envelope([example], **options).table().to_pylist()[0]


def where(row, column, **equal):
    ((name, value),) = equal.items()
    return [item for item, other in zip(row[column], row[name], strict=True) if other == value]


def letters(tokenizer, ids):
    spelt = "".join(map(tokenizer.id_to_token, ids))
    return "".join(letter for letter in spelt.lower() if letter.isascii() and letter != "#")


@pytest.mark.parametrize("layout", ["inline", "appended"])
def test_tokens_positions_and_roles(example, kb, tokenizer_file, layout):
    tokenizer = Tokenizer.from_file(tokenizer_file)
    row = envelope_of(example, kb=kb, tokenizer=tokenizer_file, layout=layout, min_score=0.5)
    plain = tokenizer.encode(example["text"])
    assert where(row, "input_ids", prompt_ids=0) == plain.ids
    assert where(row, "position_ids", prompt_ids=0) == list(range(len(plain)))
    after_mention = plain.char_to_token(12) + 1
    for number in (1, 2):
        positions = where(row, "position_ids", prompt_ids=number)
        assert positions == list(range(after_mention, after_mention + len(positions)))
    assert letters(tokenizer, where(row, "input_ids", roles=Role.LABEL)) == "artist"
    knowledge = where(row, "input_ids", roles=Role.KNOWLEDGE)
    assert letters(tokenizer, knowledge) == "frenchassociationfootballplayer"
    assert row["input_ids"] == tokenizer.encode(row["prompted"]).ids


def test_who_sees_whom():
    row = {  # [CLS] mention (first prompt) (second) text [SEP]
        "position_ids": [0, 1, 2, 3, 2, 2, 3],
        "prompt_ids": [0, 0, 1, 1, 2, 0, 0],
        "mention_positions": [{"start": 1, "end": 2}] * 2,
    }
    drawn = ["xx...xx", "xxxxxxx", ".xxx...", ".xxx...", ".x..x..", "xx...xx", "xx...xx"]
    expected = np.array([list(line) for line in drawn]) == "x"
    assert (visibility_mask(row) == expected).all()
    assert (visibility_mask(row, causal=True) == np.tril(expected)).all()


def test_prompts_go_before_text_and_weak_links_first(example, kb, tokenizer_file):
    options = {"kb": kb, "tokenizer": tokenizer_file}
    whole = envelope_of(example, **options)
    plain = where(whole, "input_ids", prompt_ids=0)

    result = kgprep.envelope([example], max_length=len(whole["input_ids"]) - 1, **options)
    (row,) = result.table().to_pylist()
    assert row["prompts"] == whole["prompts"][:2] and "achievement" not in row["prompted"]
    assert result.counts["prompts_dropped"] == {"over length": 1} and "over_length" not in result.counts

    assert envelope_of(example, max_length=len(plain), **options)["input_ids"] == plain
    result = kgprep.envelope([example], max_length=len(plain) - 3, **options)
    assert result.counts["over_length"] == {"texts cut": 1, "text tokens cut": 3}
    assert result.table()["text"].to_pylist() == [example["text"]]


def test_a_special_token_in_the_text_stays_text(tokenizer_files):
    example = {"text": "a [MASK] [SEP]", "labels": ["[MASK]"]}
    ids = envelope_of(example, tokenizer=tokenizer_files["wordpiece"])["input_ids"]
    assert 3 not in ids and ids.count(2) == 1


@st.composite
def labelled_spans(draw):
    text = draw(st.text(st.characters(codec="utf-8"), min_size=1, max_size=25))
    bounds = st.lists(st.integers(0, len(text)), min_size=2, max_size=2, unique=True).map(sorted)
    spans = draw(st.lists(bounds, max_size=4))
    return {"text": text, "spans": [{"start": a, "end": b, "label": "ZZZ"} for a, b in spans]}


@settings(max_examples=12)
@given(st.lists(labelled_spans(), min_size=1, max_size=12), st.integers(3, 90))
def test_any_text_and_overlapping_spans(tokenizer_file, examples, max_length):
    tokenizer = Tokenizer.from_file(tokenizer_file)
    for row in kgprep.envelope(examples, tokenizer=tokenizer_file, max_length=max_length).table().to_pylist():
        assert row["prompted"].replace(" (is a ZZZ)", "").replace(" (am a ZZZ)", "") == row["text"]
        assert len(row["input_ids"]) <= max_length
        assert set(row["prompt_ids"]) == set(range(len(row["prompts"]) + 1))
        text, plain = (
            where(row, "input_ids", roles=Role.TEXT),
            tokenizer.encode(row["text"], add_special_tokens=False),
        )
        assert text == plain.ids[: len(text)]
        assert len(text) == len(plain) or not row["prompts"]
        mask = visibility_mask(row)
        assert (mask == mask.T).all() and mask.diagonal().all()
