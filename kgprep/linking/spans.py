"""Stretches of text that may be mentions, found by their keys."""

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.words import CONJUNCTION, CONTENT, IGNORED, LOWER, NUMBER, TITLE, Text
from kgprep.text.tokens import APOSTROPHE, BREAK, CLOSE, COMMA, NEW, OPEN, PERIOD, SLASH, SPACE, Array

LITERAL, COORDINATED, BRIDGED, EXTENDED, DEFINED, APPOSED, GUESSED, GLOSSED = range(8)
LONGEST = 40  # tokens; a chemical name has many

_CONJUNCT_TOKENS, _SHARED_TOKENS, _MOST_CONJUNCTS = 3, 3, 4
_EVERYDAY_ZIPF = 4
_CLAUSE = NEW | PERIOD | BREAK | OPEN | CLOSE


def readings(first: Array, last: Array, how: int, *parts: Array) -> Columns:
    """Spans of tokens, each with the phrase to look up for it.

    That is the span itself, or `parts`: the first and last tokens of one or two ranges.
    """
    head_first, head_last, tail_first, tail_last = (*(parts or (first, last)), first * 0, first * 0 - 1)[:4]
    return {
        "first": first,
        "last": last,
        "how": np.full(len(first), how),
        "head_first": head_first,
        "head_last": head_last,
        "tail_first": tail_first,
        "tail_last": tail_last,
        "covered": np.ones(len(first)),
    }


def scan(text: Text, knowledge: Knowledge, definitions: Columns, lower_case: bool) -> Columns:
    """Every span whose key may be an alias's. A definition's "(XY)" may stand inside one."""
    tokens, words = text.tokens, text.words
    keys, pairs = knowledge.filters
    # A word outside all aliases ends every span, and most words of a text are such.
    known = arrays.may_hold(pairs, words["first_root"]) & arrays.may_hold(pairs, words["last_root"])
    alone = (
        known & arrays.may_hold(keys, words["key"]) & (words["role"] == CONTENT) & (words["shape"] != NUMBER)
    )
    # An everyday word must be the alias itself, and not merely share its root.
    is_itself = (words["zipf"] < _EVERYDAY_ZIPF) | arrays.may_hold(keys, words["stem"])
    alone &= (lower_case & is_itself) | (words["shape"] != LOWER)
    counted = (words["role"] != IGNORED).take(tokens.word)
    single = np.flatnonzero(alone.take(tokens.word))
    spans = [(single, single)]

    position = np.flatnonzero(counted)
    word = tokens.word.take(position)
    is_known = known.take(word)
    left = np.flatnonzero(is_known[:-1] & is_known[1:])
    sums = words["last_root"].take(word.take(left)) + words["first_root"].take(word.take(left + 1))
    start = left[arrays.may_hold(pairs, sums)]
    joins = np.zeros(len(position) + 1, bool)
    joins[start] = True
    joins[np.searchsorted(position, np.flatnonzero(tokens.gap == NEW)) - 1] = False
    start = start[joins[start] & (tokens.gap.take(position.take(start)) != 0)]
    end, key = start, words["key"].take(word.take(start))
    for _ in range(LONGEST - 1):
        if not len(start):
            break
        end = end + 1
        key = key + words["key"].take(word.take(end))
        hit = np.flatnonzero(arrays.may_hold(keys, key))
        spans.append((position.take(start.take(hit)), position.take(end.take(hit))))
        on = np.flatnonzero(joins.take(end))
        start, end, key = start.take(on), end.take(on), key.take(on)

    first, last = (np.concatenate(side) for side in zip(*spans, strict=True))
    article = np.flatnonzero(_is_article(text, first - 1) & (tokens.gap[first] == SPACE))
    first, last = np.append(first, first[article] - 1), np.append(last, last[article])
    found = arrays.concat([readings(first, last, LITERAL), _bridged(text, keys, definitions)])
    return arrays.take(found, on_boundaries(text, found))


def _is_article(text: Text, token: Array) -> Array:
    """The "The" that starts "The Hague"."""
    is_ignored = text.at("role", token) == IGNORED
    return is_ignored & (text.at("shape", token) == TITLE) & (text.at("shape", token + 1) != LOWER)


def on_boundaries(text: Text, spans: Columns) -> Array:
    gap, after = text.tokens.gap, spans["last"] + 1
    whole = (gap.take(spans["first"]) != 0) & (gap.take(after) != 0)
    joined = np.flatnonzero(gap.take(after) == APOSTROPHE)
    role, length, shape = (text.at(name, after[joined]) for name in ("role", "length", "shape"))
    whole[joined[(role != IGNORED) & (length < 3) & (shape == LOWER)]] = False  # "don" in "don't"
    return whole


def _walk(text: Text, start: Array, step: int, limit: int) -> tuple[Array, Array, Array]:
    """From each start, the runs of up to `limit` tokens in one clause: (which start, far end, key)."""
    gap, count = text.tokens.gap, len(text.tokens.word)
    which = np.flatnonzero((start >= 0) & (start < count))
    at, key = start[which], np.zeros(len(which), np.uint64)
    runs = []
    for _ in range(limit):
        role = text.at("role", at)
        key = key + text.at("key", at)
        runs.append((which[role == CONTENT], at[role == CONTENT], key[role == CONTENT]))
        on = ((role == CONTENT) | (role == IGNORED)) & (gap[at + (step > 0)] & (_CLAUSE | COMMA) == 0)
        which, at, key = which[on], at[on] + step, key[on]
    which, end, key = (np.concatenate(column) for column in zip(*runs, strict=True))
    order = np.argsort(which, kind="stable")
    return which[order], end[order], key[order]


def _joined(text: Text, keys: Array, left: Array, right: Array, limits: tuple[int, int]) -> tuple[Array, ...]:
    """Where a run that ends at `left` and one that starts at `right` make a key: (which, first, last)."""
    left_which, first, left_key = _walk(text, left, -1, limits[0])
    right_which, last, right_key = _walk(text, right, 1, limits[1])
    a, b = arrays.members(arrays.offsets_of(right_which, len(right)), left_which)
    hit = arrays.may_hold(keys, left_key[a] + right_key[b])
    return left_which[a[hit]], first[a[hit]], last[b[hit]]


def _bridged(text: Text, keys: Array, definitions: Columns) -> Columns:
    """As in "glucose-6-phosphate dehydrogenase (G6PD) deficiency"."""
    closed = arrays.take(definitions, text.tokens.gap[definitions["last"] + 1] == CLOSE | SPACE)
    before, after = closed["first"] - 1, closed["last"] + 1
    which, first, last = _joined(text, keys, before, after, (6, 2))
    return readings(first, last, BRIDGED, first, before[which], after[which], last)


def coordinations(text: Text, knowledge: Knowledge, literal: Columns) -> Columns:
    """Conjuncts that share words with a literal span beside them.

    "ovarian cancer" lends its end to "breast and", and "cleft lip" its start to "and palate".
    """
    gap, keys = text.tokens.gap, knowledge.filters[0]
    spans = arrays.take(literal, (literal["last"] > literal["first"]) & (literal["how"] == LITERAL))
    spans = arrays.take(spans, spans["last"] - spans["first"] <= _CONJUNCT_TOKENS + _SHARED_TOKENS)
    found = []

    lender = arrays.take(spans, follows_conjunction(text, spans["first"]))
    owner, shared = arrays.expand(lender["first"] + 1, lender["last"] + 1)
    last, first = lender["last"][owner], lender["first"][owner]
    before = first - 1
    for _ in range(2):  # "and/or"
        before -= (text.at("role", before) == CONJUNCTION) & (gap[before] & _CLAUSE == 0)
    which, end, key = _walk(text, shared, 1, _SHARED_TOKENS)
    reaches = (end == last[which]) & (gap[shared[which]] != 0)
    shared, last, before, key = shared[which[reaches]], end[reaches], before[which[reaches]], key[reaches]
    for _ in range(_MOST_CONJUNCTS):
        which, first, own = _walk(text, before, -1, _CONJUNCT_TOKENS)
        hit = np.flatnonzero(arrays.may_hold(keys, own + key[which]))
        at = which[hit]
        found.append(
            readings(first[hit], last[at], COORDINATED, first[hit], before[at], shared[at], last[at])
        )
        listed = gap[first] == COMMA | SPACE
        shared, last, before, key = (
            *(column[which[listed]] for column in (shared, last)),
            first[listed] - 1,
            key[which[listed]],
        )

    after = spans["last"] + 2
    lends = (text.at("role", after - 1) == CONJUNCTION) & (gap[after - 1] == SPACE)
    lender = arrays.take(spans, lends & (gap.take(after, mode="clip") == SPACE))
    which, first, last = _joined(text, keys, lender["last"] - 1, lender["last"] + 2, (_SHARED_TOKENS + 1, 2))
    reaches = first == lender["first"][which]
    first, last, lent = first[reaches], last[reaches], lender["last"][which[reaches]]
    found.append(readings(first, last, COORDINATED, first, lent - 1, lent + 2, last))
    coordinated = arrays.concat(found)
    return arrays.take(coordinated, on_boundaries(text, coordinated))


def follows_conjunction(text: Text, token: Array) -> Array:
    gap = text.tokens.gap[token]
    return (gap == SLASH) | ((gap == SPACE) & (text.at("role", token - 1) == CONJUNCTION))


def byte_range(text: Text, first: Array, last: Array) -> tuple[Array, Array]:
    """The bytes of spans of tokens, with the bracket that closes "CaCl(2)" and the stop that ends "U.S."."""
    tokens = text.tokens
    start, end = tokens.start[first], tokens.end[last]
    following, inner = tokens.data[end], np.where(last > first, tokens.gap[last], 0)
    closes = (following == ord(")")) & (inner == OPEN)
    dotted = (following == ord(".")) & (inner == PERIOD) & (end - tokens.start[last] == 1)
    opens = (
        (tokens.data[start - 1] == ord("("))
        & (last > first)
        & (tokens.gap[first + 1] & (CLOSE | SPACE) == CLOSE)
    )
    return start - opens, end + (closes | dotted)


def overlapping(start: Array, end: Array) -> tuple[Array, Array]:
    """Each pair of overlapping ranges, once. The starts must be sorted."""
    return arrays.expand(np.arange(1, len(start) + 1), np.searchsorted(start, end))
