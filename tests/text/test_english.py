import pytest
import wordfreq

from kgprep.text.english import common_words, word_frequencies


def test_frequencies_are_wordfreqs():
    zipf = dict(word_frequencies(with_rare=True).rows())
    for word in ("the", "cancer", "carcinoma", "suxamethonium"):
        assert zipf[word] == pytest.approx(wordfreq.zipf_frequency(word, "en"), abs=0.011)


def test_common_words_follow_the_threshold():
    assert "cancer" in common_words(4)
    assert "carcinoma" in common_words(3) - common_words(4)
