"""Tokenise many texts into flat arrays, and find the tokens of character spans."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import numpy.typing as npt
import polars as pl
from tokenizers import Tokenizer

from kgprep.text.tokenizer import TEXTS_AT_ONCE

Ints = npt.NDArray[np.int64]

# Offsets are stored as text number * _STRIDE + offset, so that one sorted search serves a whole batch.
_STRIDE = 1 << 32
# What follows a space is tokenised after this word, since SentencePiece treats a string's start specially.
CONTEXT = "a"
# Tokenizers may merge a space with blanks, marks or controls beside it, so such texts are tokenised whole.
_UNUSUAL = r"[^!-~\p{L}\p{N}\p{P}°±×£€≤≥]"
_UNUSUAL_SPACE = rf"(?:^|{_UNUSUAL}) | (?:{_UNUSUAL}|$)"
_PROBE = "of the Of The 1 2 a 3 a , . a ( 4 ) 's é 中 文"


@dataclass(frozen=True)
class Encoded:
    """The tokens of text i are `ids[bounds[i]:bounds[i + 1]]`."""

    ids: Ints
    bounds: Ints
    starts: Ints
    ends: Ints

    def covering(self, text: Ints, start: Ints, end: Ints) -> tuple[Ints, Ints]:
        """For each span, the range of its text's tokens that overlap it."""
        first = np.searchsorted(self.ends, text * _STRIDE + start, side="right")
        last = np.searchsorted(self.starts, text * _STRIDE + end, side="left")
        return first - self.bounds[text], last - self.bounds[text]


def encode(tokenizer: Tokenizer, texts: pl.Series) -> Encoded:
    """Tokenise without special tokens. A literal "[MASK]" or "</s>" in a text stays text.

    Where the tokenizer treats words one by one, each distinct word is tokenised only once.
    """
    tokenizer.encode_special_tokens = True
    text = pl.col("text")
    by_word = ~text.str.contains(_UNUSUAL_SPACE) & _splits_at_spaces(tokenizer)
    words = pl.when(by_word).then(text.str.split(" ")).otherwise(pl.concat_list(text))
    lists = pl.DataFrame({"text": texts}).select(words).to_series()
    owner, place = ranges(lists.list.len().to_numpy().astype(np.int64))
    pieces = pl.DataFrame({"word": lists.explode(), "spaced": place > 0})
    distinct = pieces.unique().with_row_index("number")
    number = pieces.join(distinct, on=["word", "spaced"], maintain_order="left")["number"].to_numpy()

    spaced = distinct["spaced"].to_numpy()
    strings = distinct.select(pl.when("spaced").then(f"{CONTEXT} " + pl.col("word")).otherwise("word"))
    ids, offsets, bounds = _encode_each(tokenizer, strings.to_series())
    first = bounds[:-1] + spaced * len(tokenizer.encode(CONTEXT, add_special_tokens=False))
    counts = (bounds[1:] - first)[number]

    # Where each word's string would start, if it lay over that word in its text.
    word_starts = bounds_of((distinct["word"].str.len_chars().to_numpy() + 1)[number])[:-1]
    origins = word_starts - word_starts[np.arange(len(place)) - place] + owner * _STRIDE
    origins -= (place > 0) * (len(CONTEXT) + 1)
    word, within = ranges(counts)
    token = first[number][word] + within
    starts, ends = (np.maximum.accumulate(side[token] + origins[word]) for side in offsets.T)
    return Encoded(ids[token], bounds_of(counts)[bounds_of(lists.list.len().to_numpy())], starts, ends)


def _splits_at_spaces(tokenizer: Tokenizer) -> bool:
    """Whether no token can reach from one word into the next."""
    if tokenizer.pre_tokenizer is None:
        return False
    added = (token for token in tokenizer.get_added_tokens_decoder().values() if not token.special)
    if any(token.rstrip or " " in token.content.strip() for token in added):
        return False
    return not any(
        " " in _PROBE[start:end].lstrip()
        for _, (start, end) in tokenizer.pre_tokenizer.pre_tokenize_str(_PROBE)
    )


def _encode_each(tokenizer: Tokenizer, texts: pl.Series) -> tuple[Ints, Ints, Ints]:
    """All ids, their start and end offsets, and the bounds of each text's share."""
    lengths: list[int] = []
    ids, offsets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for first in range(0, len(texts), TEXTS_AT_ONCE):
        encodings = tokenizer.encode_batch(
            texts.slice(first, TEXTS_AT_ONCE).to_list(), add_special_tokens=False
        )
        lengths.extend(map(len, encodings))
        ids.append(np.fromiter(chain.from_iterable(each.ids for each in encodings), np.int64))
        pairs = chain.from_iterable(each.offsets for each in encodings)
        offsets.append(np.fromiter(chain.from_iterable(pairs), np.int64))
    return np.concatenate(ids), np.concatenate(offsets).reshape(-1, 2), bounds_of(lengths)


def special_tokens(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The ids that the tokenizer puts before and after one text."""
    probe = tokenizer.encode(CONTEXT)
    own = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    return probe.ids[: own[0]], probe.ids[own[-1] + 1 :]


def bounds_of(lengths: npt.ArrayLike) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(lengths: Ints) -> tuple[Ints, Ints]:
    """Lay runs of these lengths end to end; give each element's run, and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - bounds_of(lengths)[run]
