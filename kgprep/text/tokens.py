"""Split a column of texts into words, as arrays of byte offsets."""

import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Array = NDArray[Any]

# What stands between two tokens, as bits. No bit means that they touch, as in "p" "53".
SPACE, HYPHEN, SLASH, APOSTROPHE, COMMA, OPEN, CLOSE, PERIOD, BREAK, LINE, NEW = (1 << n for n in range(11))
POSSESSIVE = "'s"

_GAP_BITS = {
    **dict.fromkeys("-‐‑‒–−_\u00ad&", HYPHEN),
    **dict.fromkeys("'’′`", APOSTROPHE),
    **dict.fromkeys("([{（", OPEN),
    **dict.fromkeys(")]}）", CLOSE),
    **{"/": SLASH, ",": COMMA, ".": PERIOD, "\n": LINE | SPACE},
}
_GAP, _LETTER, _DIGIT, _GREEK, _SIGN, _IDEOGRAPH = range(6)
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "THAI", "LAO", "KHMER", "IDEOGRAPHIC")


@lru_cache(maxsize=1 << 16)
def _character_class(code: int) -> int:
    character = chr(code)
    if character in "+#":
        return _SIGN
    if character.isdigit():
        return _DIGIT
    if unicodedata.category(character)[0] not in "LM":
        return _GAP
    name = unicodedata.name(character, "")
    if name.startswith(("GREEK", "MICRO SIGN")):
        return _GREEK
    return _IDEOGRAPH if name.startswith(_UNSPACED_SCRIPTS) else _LETTER


_ASCII_CLASSES = bytes(_character_class(code) if code < 128 else _GAP for code in range(256))


@lru_cache(maxsize=1 << 16)
def _gap_bits(gap: str) -> int:
    if gap.count("\n") > 1:
        return NEW
    bits = 0
    for character in set(gap):
        bits |= _GAP_BITS.get(character, SPACE if character.isspace() else BREAK)
    # A hyphen between spaces is a dash.
    return bits | BREAK if bits & HYPHEN and gap[0].isspace() and gap[-1].isspace() else bits


@dataclass(frozen=True)
class Tokens:
    """The tokens of all rows in one sequence. A token is a run of letters or a run of digits."""

    data: Array  # the rows' bytes, each followed by a zero
    row_start: Array  # per row, and one more: its first byte
    row_first: Array  # per row, and one more: its first token
    start: Array
    end: Array
    gap: Array  # per token, and one more: the bits of what precedes it
    word: Array  # per token: its place in `words`
    words: list[str]

    @cached_property
    def row(self) -> Array:
        return np.repeat(np.arange(len(self.row_first) - 1, dtype=np.int32), np.diff(self.row_first))

    def slices(self, start: Array, end: Array) -> pa.Array:
        return slices(self.data, start, end)

    def to_characters(self, row: Array, position: Array) -> Array:
        """Turn byte positions into code point offsets within their rows."""
        base = self.row_start[row]
        skipped = np.searchsorted(self._continuations, position) - np.searchsorted(self._continuations, base)
        return position - base - skipped

    def to_bytes(self, row: Array, offset: Array) -> Array:
        base = self.row_start[row]
        character = base - np.searchsorted(self._continuations, base) + offset
        characters_before = self._continuations - np.arange(len(self._continuations))
        return character + np.searchsorted(characters_before, character, side="right")

    @cached_property
    def _continuations(self) -> Array:
        return np.flatnonzero(self.data.view(np.int8) < -64)


def tokenize(texts: pa.Array | pa.ChunkedArray, clipped: Collection[str] = ()) -> Tokens:
    """The `clipped` words, such as "Ky.", keep their full stop."""
    if isinstance(texts, pa.ChunkedArray):
        texts = texts.combine_chunks()
    parts = (pa.scalar(part, pa.large_string()) for part in ("\0", ""))
    ended = pc.binary_join_element_wise(texts.cast(pa.large_string()), *parts, null_handling="replace")
    row_start = (
        np.frombuffer(ended.buffers()[1], np.int64, len(texts) + 1) if len(texts) else np.zeros(1, int)
    )
    raw = ended.buffers()[2].to_pybytes()[: row_start[-1]] if len(texts) else b""
    data = np.frombuffer(raw, np.uint8)
    classes, ideographs = _byte_classes(raw)

    changes = np.ones(len(data), bool)
    np.not_equal(classes[1:], classes[:-1], out=changes[1:])
    inside = classes != _GAP
    start = np.flatnonzero(changes & inside)
    end = np.flatnonzero(changes[1:] & inside[:-1])
    end += 1
    row_first = np.searchsorted(start, row_start)

    gap = _gaps(data, start, end)
    touching = np.flatnonzero(gap == 0) if ideographs else np.zeros(0, int)
    beside_ideograph = np.maximum(classes[start[touching]], classes[start[touching] - 1]) >= _IDEOGRAPH
    gap[touching[beside_ideograph]] = SPACE
    gap[row_first] = NEW

    encoded = pc.dictionary_encode(_alternate(data, start, end))
    word = np.frombuffer(encoded.indices.buffers()[1], np.int32, 2 * len(start))[::2].astype(np.intp)
    words = [*encoded.dictionary.to_pylist(), POSSESSIVE]
    after = np.flatnonzero(gap == APOSTROPHE)
    word[after[(end[after] - start[after] == 1) & (data[start[after]] | 32 == ord("s"))]] = len(words) - 1
    undotted = pa.array([spelling[:-1] for spelling in clipped], pa.large_string())
    places = pc.index_in(undotted, encoded.dictionary).to_pylist()
    dotted = np.zeros(len(words), np.intp)
    for spelling, place in zip(clipped, places, strict=True):
        if place is not None:
            dotted[place] = len(words)
            words.append(spelling)
    token = np.flatnonzero((dotted > 0).take(word))
    token = token[data[end[token]] == ord(".")]
    word[token] = dotted[word[token]]
    end[token] += 1
    return Tokens(data, row_start, row_first, start, end, gap, word, words)


def _byte_classes(raw: bytes) -> tuple[Array, bool]:
    """The class of each byte's character, and whether any is an ideograph."""
    classes = np.frombuffer(raw.translate(_ASCII_CLASSES), np.uint8)
    if raw.isascii():
        return classes, False
    data = np.frombuffer(raw, np.uint8)
    wide = np.flatnonzero(data >= 128)
    codes = np.frombuffer(data[wide].tobytes().decode().encode("utf-32-le"), np.uint32)
    distinct, which = np.unique(codes, return_inverse=True)
    found = np.array([_character_class(code) for code in distinct.tolist()], np.uint8)[which]
    # Alternating two classes makes each ideograph a token of its own.
    ideographs = found == _IDEOGRAPH
    found[1::2] += ideographs[1::2]
    classes = classes.copy()
    classes[wide] = np.repeat(found, 2 + (codes >= 0x800) + (codes >= 0x10000))
    return classes, bool(ideographs.any())


def _gaps(data: Array, start: Array, end: Array) -> Array:
    gap = np.full(len(start) + 1, SPACE, np.uint16)
    other = np.flatnonzero((start[1:] - end[:-1] != 1) | (data.take(end[:-1]) != ord(" ")))
    encoded = pc.dictionary_encode(_alternate(data, end[other], start[other + 1]))
    bits = np.array([_gap_bits(text) for text in encoded.dictionary.to_pylist()], np.uint16)
    gap[other + 1] = bits[np.frombuffer(encoded.indices.buffers()[1], np.int32, 2 * len(other))[::2]]
    return gap


def _alternate(data: Array, start: Array, end: Array) -> pa.Array:
    """Ascending slices without a copy: each is followed by a null that covers the bytes up to the next."""
    offsets = np.empty(2 * len(start) + 1, np.int64)
    offsets[:-1:2], offsets[1::2], offsets[-1] = start, end, len(data)
    valid = np.full(len(start) // 4 + 1, 0b01010101, np.uint8)
    buffers = [pa.py_buffer(part) for part in (valid, offsets, data)]
    return pa.Array.from_buffers(pa.large_string(), 2 * len(start), buffers)


def slices(data: Array, start: Array, end: Array) -> pa.Array:
    sizes = end - start
    offsets = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
    picked = data.take(np.repeat(start - offsets[:-1], sizes) + np.arange(offsets[-1]))
    return pa.LargeStringArray.from_buffers(len(start), pa.py_buffer(offsets), pa.py_buffer(picked))
