"""Hugging Face tokenizers, without torch or transformers."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import polars as pl
from tokenizers import Tokenizer

from kgprep.errors import KgprepError

# Encodings take about a hundred bytes a token, so only this many texts are held at once.
TEXTS_AT_ONCE = 512


def load_tokenizer(name: str | Path) -> Tokenizer:
    """Load a Hub model's tokenizer, a model folder or a tokenizer.json, set to neither cut nor pad."""
    path = Path(name).expanduser()
    try:
        if path.exists():
            tokenizer = Tokenizer.from_file(str(path / "tokenizer.json" if path.is_dir() else path))
        else:
            tokenizer = Tokenizer.from_pretrained(str(name))
    except Exception as error:  # tokenizers raises bare Exceptions
        cause = str(error).strip().partition("\n")[0]
        raise KgprepError(
            f"cannot load the tokenizer '{name}': {cause}",
            "Name a model on the Hugging Face Hub, or a folder, that has a tokenizer.json.",
        ) from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    return tokenizer


def count_tokens(tokenizer: Tokenizer, texts: pl.Series) -> npt.NDArray[np.int64]:
    """The number of tokens in each text, special tokens aside."""
    counts = (
        len(encoding)
        for start in range(0, len(texts), TEXTS_AT_ONCE)
        for encoding in tokenizer.encode_batch_fast(
            texts.slice(start, TEXTS_AT_ONCE).to_list(), add_special_tokens=False
        )
    )
    return np.fromiter(counts, np.int64, len(texts))
