"""What is known of each distinct word, and of phrases made of such words."""

import struct
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from xxhash import xxh3_64_intdigest

from kgprep.linking.arrays import Columns, group_max, group_sum, members, mix
from kgprep.text import morphology
from kgprep.text.english import word_frequencies
from kgprep.text.tokens import NEW, POSSESSIVE, Array, Tokens, tokenize

LOWER, TITLE, UPPER, MIXED, NUMBER, CASELESS = range(6)
CONTENT, FUNCTION, PLACING, CONJUNCTION, IGNORED = range(5)

_FUNCTION_WORDS = (
    "a an as be been being but by can could did do does for had has have he her his how i if into is it its "
    "may me might my no nor not on our shall she should so such than that their them then there these they "
    "this those us was we were what when where which while who whom why will with would you your are am all "
    "also any both each more most much only other some very after before between during without about"
)
_ROLES = {
    **dict.fromkeys(_FUNCTION_WORDS.split(), FUNCTION),
    **dict.fromkeys(["in", "at", "from", "near", "to", "across", "outside", "around"], PLACING),
    **dict.fromkeys(["and", "or"], CONJUNCTION),
    **dict.fromkeys(["of", "the", POSSESSIVE], IGNORED),
}
UNKNOWN_CAPITAL_SHARE = 0.5
_RARE_ZIPF = 2.0
_LONGEST_ACRONYM = 5
_REMEMBERED_WORDS = 400_000

_RECORD = np.dtype(
    [(name, "<u8") for name in ("cased", "folded", "stem", "key", "first_root", "last_root")]
    + [("zipf", "<f4"), ("capital_share", "<f4"), ("length", "<u4")]
    + [("shape", "u1"), ("role", "u1"), ("adjective", "?")]
)
_pack = struct.Struct("<6Q2fI2B?").pack


def text_hash(text: str) -> int:
    return xxh3_64_intdigest(text.encode())


@cache
def _zipfs() -> dict[str, float]:
    frequencies = word_frequencies()
    return dict(zip(frequencies["word"].to_list(), frequencies["zipf"].to_list(), strict=True))


def _shape(word: str) -> int:
    if word.islower():
        return LOWER
    if word.isupper():
        return UPPER
    if word.istitle():
        return TITLE
    return NUMBER if word.isdigit() else MIXED if word != word.lower() else CASELESS


def _analyse(word: str) -> bytes:
    """A _RECORD, then the roots."""
    folded, shape = morphology.fold(word), _shape(word)
    role = _ROLES.get(folded, CONTENT)
    if shape == UPPER and role != IGNORED and len(word) > 1:
        role = CONTENT  # "WAS" and "US"
    stem = morphology.stem(folded)
    roots = () if role == IGNORED else morphology.roots(stem)
    cased = text_hash(word)
    uncased = cased if folded == word else text_hash(folded)
    singular = 0 if not roots else uncased if stem == folded else text_hash(stem)
    hashes = [singular] if not roots or roots == (stem,) else list(map(text_hash, roots))
    zipf = _zipfs().get(folded, _RARE_ZIPF)
    share = morphology.capital_shares().get(folded, UNKNOWN_CAPITAL_SHARE)
    key = sum(hashes) & 0xFFFF_FFFF_FFFF_FFFF
    adjective = folded.endswith(morphology.ADJECTIVE_ENDINGS)
    record = _pack(
        cased, uncased, singular, key, hashes[0], hashes[-1], zipf, share, len(folded), shape, role, adjective
    )
    return record + " ".join(roots).encode()


class _Analyses(dict[str, bytes]):
    """Twice as fast as `lru_cache`, which keeps an order that is of no use here."""

    def __missing__(self, word: str) -> bytes:
        if len(self) >= _REMEMBERED_WORDS:
            self.clear()
        self[word] = analysis = _analyse(word)
        return analysis


_analyses = _Analyses()


@dataclass(frozen=True)
class Text:
    """Tokens with the properties of their words."""

    tokens: Tokens
    words: Columns  # per distinct word, the fields of _RECORD
    _analysed: list[bytes]

    @classmethod
    def of(cls, texts: pa.Array | pa.ChunkedArray) -> "Text":
        tokens = tokenize(texts, morphology.clipped_words())
        analyses = list(map(_analyses.__getitem__, tokens.words))
        records = np.array(analyses, f"S{_RECORD.itemsize}").view(_RECORD)
        return cls(tokens, {name: records[name].copy() for name in _RECORD.names or ()}, analyses)

    def __len__(self) -> int:
        return len(self.tokens.row_first) - 1

    def at(self, field: str, tokens: Array) -> Array:
        """A word property of these tokens. Positions past either end are clipped."""
        if not len(self.tokens.word):
            return np.zeros(len(tokens), self.words[field].dtype)
        return self.words[field].take(self.tokens.word.take(tokens, mode="clip"))

    def each(self, field: str) -> Array:
        return self.words[field].take(self.tokens.word)

    @cached_property
    def roots(self) -> tuple[Columns, pa.Array]:
        """Every root in order, with its word's `row`, `zipf` and `is_word`.

        `root` points into the distinct roots."""
        joined = pc.binary_slice(pa.array(self._analysed, pa.binary()), _RECORD.itemsize, 1 << 30).cast(
            pa.string()
        )
        lists = pc.split_pattern(pc.if_else(pc.equal(joined, ""), None, joined), " ")
        encoded = pc.dictionary_encode(lists.flatten())
        token, place = members(lists.offsets.to_numpy(), self.tokens.word)
        table = {"row": self.tokens.row[token], "root": encoded.indices.to_numpy()[place]}
        table |= {"zipf": self.at("zipf", token), "is_word": self.at("length", token) > 3}
        return table, encoded.dictionary

    @cached_property
    def phrases(self) -> Columns:
        """Each row as a whole. `key` and `stems` ignore word order; `folded` and `cased` do not."""
        row, count, first = self.tokens.row, len(self), self.tokens.row_first[:-1]
        place = np.arange(len(row)) - first[row]
        shape, role = self.each("shape"), self.each("role")
        counted = role != IGNORED

        def total(values: Array) -> Array:
            return group_sum(row, values, count)

        marks = np.zeros(count, np.uint16)
        np.bitwise_or.at(marks, row, self.tokens.gap[:-1] & ~np.uint16(NEW))
        words = total(counted & ((self.tokens.gap[:-1] != 0) | (place == 0)))
        capitals = total((shape == UPPER) | (shape == MIXED))
        letters = total(self.each("length") * (shape <= MIXED))
        lower, titled = total(shape == LOWER), total(shape == TITLE)
        return {
            "key": total(self.each("key")),
            "stems": total(self.each("stem")),
            "folded": total(mix(place, self.each("folded")) * (mix(place, 0) | np.uint64(1))),
            "cased": total(mix(place, self.each("cased")) * (mix(place, 0) | np.uint64(1))),
            "marks": marks,
            "words": words,
            "length": total(self.each("length")),
            "acronym": (capitals > 0) & (titled == 0) & (letters <= _LONGEST_ACRONYM) & (lower <= 1)
            & ((lower == 0) | (words == 1)),
            "lower": (lower > 0) & (capitals + titled == 0),
            "capitals": capitals > 0,
            "titled": (self.at("shape", first) == TITLE) & (total((shape == LOWER) & counted) == 0),
            "adjective": self.at("adjective", self.tokens.row_first[1:] - 1),
            "numbered": total(shape == NUMBER) > 0,
            "wordless": total((role == CONTENT) & (shape != NUMBER)) == 0,
            "loose_end": (self.at("role", first) == IGNORED) & (words > 0),
            "rarest": 8 - group_max(row, (8 - self.each("zipf")) * counted, count),
            "commonest": group_max(row, self.each("zipf") * counted, count),
            "capital_share": total(self.each("capital_share") * counted) / np.maximum(total(counted), 1),
        }  # fmt: skip
