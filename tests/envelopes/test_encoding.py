import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer, models, pre_tokenizers

from kgprep.envelopes.encoding import encode

WORDS = st.one_of(
    st.sampled_from(["the", "Cup", "(is", "Mbappé", "1966.", "", "\n", "中文"]), st.text(max_size=4)
)


@settings(max_examples=100)
@given(st.lists(st.lists(WORDS, max_size=6).map(" ".join), max_size=5))
def test_word_by_word_equals_the_tokenizer(tokenizer_file, texts):
    tokenizer = Tokenizer.from_file(tokenizer_file)
    encoded = encode(tokenizer, pl.Series(texts, dtype=pl.String))
    for number, text in enumerate(texts):
        own = tokenizer.encode(text, add_special_tokens=False)
        assert encoded.ids[encoded.bounds[number] : encoded.bounds[number + 1]].tolist() == own.ids
        for at in range(len(text)):
            if text[at].isalnum() and (token := own.char_to_token(at)) is not None:
                first, last = encoded.covering(*np.array([[number], [at], [at + 1]]))
                assert first[0] <= token < last[0]


def test_tokens_that_span_words_are_respected():
    vocabulary = {"a": 0, "b": 1, " ": 2, "a ": 3, "a b": 4}
    tokenizer = Tokenizer(models.BPE(vocabulary, [("a", " "), ("a ", "b")]))
    tokenizer.pre_tokenizer = pre_tokenizers.Digits()
    assert encode(tokenizer, pl.Series(["b a b"])).ids.tolist() == [1, 2, 4]
