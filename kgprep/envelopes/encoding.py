"""Tokenise many texts into flat arrays, and find the tokens of character spans."""

from dataclasses import dataclass
from itertools import chain

import numpy as np
import numpy.typing as npt
from tokenizers import Tokenizer

from kgprep.text.tokenizer import TEXTS_AT_ONCE

Ints = npt.NDArray[np.int64]

# Offsets are stored as text number * _STRIDE + offset, so that one sorted search serves a whole batch.
_STRIDE = 1 << 32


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


def encode(tokenizer: Tokenizer, texts: list[str]) -> Encoded:
    """Tokenise without special tokens. A literal "[MASK]" or "</s>" in a text stays text."""
    tokenizer.encode_special_tokens = True
    lengths: list[int] = []
    ids, offsets = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for first in range(0, len(texts), TEXTS_AT_ONCE):
        encodings = tokenizer.encode_batch(texts[first : first + TEXTS_AT_ONCE], add_special_tokens=False)
        lengths.extend(map(len, encodings))
        ids.append(np.fromiter(chain.from_iterable(each.ids for each in encodings), np.int64))
        pairs = chain.from_iterable(each.offsets for each in encodings)
        offsets.append(np.fromiter(chain.from_iterable(pairs), np.int64))
    spans = (
        np.concatenate(offsets).reshape(-1, 2) + np.repeat(np.arange(len(texts)) * _STRIDE, lengths)[:, None]
    )
    starts, ends = np.maximum.accumulate(spans, axis=0).T.copy()
    return Encoded(np.concatenate(ids), bounds_of(lengths), starts, ends)


def special_tokens(tokenizer: Tokenizer) -> tuple[list[int], list[int]]:
    """The ids that the tokenizer puts before and after one text."""
    probe = tokenizer.encode("a")
    own = [index for index, sequence in enumerate(probe.sequence_ids) if sequence is not None]
    return probe.ids[: own[0]], probe.ids[own[-1] + 1 :]


def bounds_of(lengths: npt.ArrayLike) -> Ints:
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def ranges(lengths: Ints) -> tuple[Ints, Ints]:
    """Lay runs of these lengths end to end; give each element's run, and its place in that run."""
    run = np.repeat(np.arange(len(lengths)), lengths)
    return run, np.arange(len(run)) - bounds_of(lengths)[run]
