"""Abbreviations that a document defines, as in "myotonic dystrophy (DM)", and their later uses."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.words import LOWER, MIXED, NUMBER, UPPER, Text
from kgprep.text.tokens import BREAK, CLOSE, COMMA, HYPHEN, NEW, OPEN, PERIOD, SLASH, SPACE, Array

_LONGEST_SHORT_FORM, _SHORT_FORM_TOKENS = 12, 5
_WINDOW = 96  # bytes before the bracket in which the long form must start
_LOWERED = np.frombuffer(bytes(range(256)).lower(), np.uint8)


def find_definitions(text: Text) -> Columns:
    """The `first` and `last` token of each bracketed short form, and where its `long` form starts.

    `long` is -1 where the words before the bracket do not hold the short form's letters in order.
    """
    tokens = text.tokens
    first = np.flatnonzero(tokens.gap == OPEN | SPACE)
    last, capitals, digits = first, np.zeros(len(first), bool), np.ones(len(first), bool)
    for _ in range(_SHORT_FORM_TOKENS):
        shape = text.at("shape", last)
        capitals |= (shape != LOWER) & (shape <= MIXED)
        digits &= shape == NUMBER
        gap = tokens.gap[last + 1]
        last = last + ((gap == 0) | (gap == HYPHEN) | (gap == SLASH))
    size = tokens.end[last] - tokens.start[first]
    closed = np.isin(tokens.data[tokens.end[last]], list(b");,"))
    short = closed & capitals & ~digits & (size > 1) & (size <= _LONGEST_SHORT_FORM)
    first, last = first[short], last[short]
    return {"first": first, "last": last, "long": _long_form_start(text, first, last)}


def _long_form_start(text: Text, first: Array, last: Array) -> Array:
    """Schwartz and Hearst's method (2003), for all brackets at once: match the letters from the right."""
    tokens = text.tokens
    if not len(first):
        return first
    start, end, stop = tokens.start[first], tokens.end[last], tokens.end[first - 1]
    padded = np.concatenate([np.zeros(_WINDOW + 1, np.uint8), tokens.data])
    # Column c is the byte c + 1 places before the long form's end.
    window = _LOWERED.take(sliding_window_view(padded, _WINDOW + 1)[stop][:, ::-1])
    is_letter = (window - np.uint8(ord("a")) < 26) | (window >= 128)
    starts_word = ~is_letter[:, 1:] | ~is_letter[:, :-1]
    window, columns = window[:, :-1], np.arange(_WINDOW, dtype=np.int8)
    reached = np.full(len(first), -1, np.int8)
    alive = np.ones(len(first), bool)
    for back in range(1, _LONGEST_SHORT_FORM + 1):
        letter = _LOWERED[tokens.data[np.maximum(end - back, start)]]
        due = np.flatnonzero(alive & (end - back >= start) & (letter >= ord("0")))
        match = (window[due] == letter[due, None]) & (columns > reached[due, None])
        leading = np.flatnonzero((end - back == start)[due])
        match[leading] &= starts_word[due[leading]]
        reached[due] = match.argmax(axis=1)
        alive[due] = match[np.arange(len(due)), reached[due]]
    long = np.searchsorted(tokens.start, stop - 1 - reached, side="right").clip(1) - 1
    owner, inner = arrays.expand(long + 1, first)
    gap = tokens.gap[inner]
    broken = np.bincount(
        owner, (gap & (NEW | BREAK) > 0) | (gap & ~np.uint16(CLOSE | COMMA) == PERIOD | SPACE), len(first)
    )
    words, size = 1 + np.bincount(owner, gap & SPACE > 0, len(first)), end - start
    fits = (
        alive & (broken == 0) & (words <= np.minimum(size + 5, 2 * size)) & (stop - tokens.start[long] > size)
    )
    return np.where(fits, long, -1)


def find_uses(text: Text, definitions: Columns) -> Columns:
    """Every use of a short form, or its plural, with the last `definition` before it, or else the first."""
    tokens = text.tokens
    owner, token = arrays.expand(definitions["first"], definitions["last"] + 1)
    spelled = arrays.mix(token - definitions["first"][owner], text.at("cased", token))
    spelling = arrays.group_sum(owner, spelled, len(definitions["first"]))
    form, once = arrays.grouped(arrays.mix(spelling, tokens.row[definitions["first"]]))
    first, last, own_form = _occurrences(text, definitions["first"][once], definitions["last"][once])

    # A bracket without a long form counts only where no other has one.
    has_long = definitions["long"] >= 0
    usable = np.flatnonzero(has_long | (arrays.group_max(form, has_long, len(once))[form] == 0))
    usable = usable[np.argsort(form[usable], kind="stable")]
    places = arrays.pack(form[usable], definitions["first"][usable])
    before = np.searchsorted(places, arrays.pack(own_form, first), side="right") - 1
    return {
        "first": first,
        "last": last,
        "definition": usable[np.maximum(before, np.searchsorted(form[usable], own_form))],
    }


def _occurrences(text: Text, first: Array, last: Array) -> tuple[Array, Array, Array]:
    """The first and last token of each repeat of these spans in their rows, and which span it repeats."""
    tokens, name = text.tokens, _singular(text)
    defined = np.zeros(len(name), bool)
    defined[name[tokens.word[first]]] = True
    token = np.flatnonzero(defined[name].take(tokens.word))
    wanted = arrays.pack(tokens.row[first], name[tokens.word[first]])
    order = np.argsort(wanted, kind="stable")
    use, definition = arrays.join(arrays.pack(tokens.row[token], name[tokens.word[token]]), wanted[order])
    definition, token = order[definition], token[use]
    end = token + (last - first)[definition]
    fits = end < len(tokens.word)
    definition, token, end = definition[fits], token[fits], end[fits]
    owner, inner = arrays.expand(token + 1, end + 1)
    model = inner + (first[definition] - token)[owner]
    differs = (tokens.word[inner] != tokens.word[model]) | (tokens.gap[inner] != tokens.gap[model])
    same = np.bincount(owner, differs, len(token)) == 0
    return token[same], end[same], definition[same]


def _singular(text: Text) -> Array:
    """Per distinct word its own number, or for "ACEIs" that of "ACEI"."""
    words = text.tokens.words
    name, shape = np.arange(len(words)), text.words["shape"]
    capitals = {words[n]: n for n in np.flatnonzero(shape == UPPER).tolist()}
    for n in np.flatnonzero(shape == MIXED).tolist():
        name[n] = capitals.get(words[n].removesuffix("s"), n)
    return name
