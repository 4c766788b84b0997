import polars as pl
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from kgprep import KgprepError
from kgprep.text.tokenizer import count_tokens, load_tokenizer


def test_saved_truncation_and_padding_do_not_change_counts(tmp_path):
    tokenizer = Tokenizer(models.WordLevel({"?": 0}, unk_token="?"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.enable_truncation(3)
    tokenizer.enable_padding(length=3)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    for location in (tmp_path, tmp_path / "tokenizer.json"):
        counts = count_tokens(load_tokenizer(location), pl.Series(["a b c d e", "", "a"] * 400))
        assert counts.tolist() == [5, 0, 1] * 400


def test_a_folder_without_a_tokenizer_is_a_clear_error(tmp_path):
    with pytest.raises(KgprepError, match=r"tokenizer\.json"):
        load_tokenizer(tmp_path)
