"""Mentions and their readings: the phrases under which to look each one up.

"DM" is read as itself and as "myotonic dystrophy"; "breast and ovarian cancer" also as "breast cancer".
"""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.linking import arrays, memory, spans
from kgprep.linking.abbreviations import find_definitions, find_uses
from kgprep.linking.arrays import Columns
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.spans import APPOSED, BRIDGED, DEFINED, EXTENDED, GLOSSED, GUESSED, LITERAL
from kgprep.linking.words import Text
from kgprep.text.tokens import HYPHEN, SPACE, Array

_SHORT_FORM = re.compile(r"[^\s]{1,5}|[^\sa-z]{,10}")
_INNER_HYPHEN = re.compile(r"(?<=[a-z]{2}[aeiou])-(?=[a-z]{3})")  # thrombo-embolism
_MOST_GUESSES = 2000  # distinct mentions in a document; guessing compares each with each

Places = dict[int, dict[str, list[int]]]  # per document, the spans of each surface


@dataclass(frozen=True)
class Mentions:
    """`spans` are sorted by start. Their `surface` and the readings' `query` are rows of `phrases`."""

    spans: Columns  # row, start, end (bytes), first, last (tokens), surface, defined
    readings: Columns  # span, query, how, covered
    phrases: Text
    strings: pa.Array


def detect_mentions(text: Text, knowledge: Knowledge, lower_case: bool) -> Mentions:
    definitions = find_definitions(text)
    literal = spans.scan(text, knowledge, definitions, lower_case)
    uses = find_uses(text, definitions)
    uses = arrays.take(uses, spans.on_boundaries(text, uses))
    found = [
        literal,
        spans.coordinations(text, knowledge, literal),
        _by_definition(text, definitions, uses, literal),
    ]
    if knowledge.memory:
        found += _extended(text, knowledge, arrays.concat(found))
    read = arrays.concat(found)
    read["span"], once = arrays.numbered(arrays.pack(read["first"], read["last"]))
    first, last = read["first"][once], read["last"][once]
    start, end = spans.byte_range(text, first, last)
    table = {"row": text.tokens.row[first], "start": start, "end": end, "first": first, "last": last}
    table["defined"] = _is_defined(table, definitions, uses)
    other = arrays.take(read, read["how"] != LITERAL)
    return _gather(text, table, read["span"][read["how"] == LITERAL], other, _phrases(text, other))


def given_mentions(text: Text, knowledge: Knowledge, given: Columns) -> Mentions:
    """`given` has a `row`, and a `start` and `end` in bytes, sorted by start."""
    tokens = text.tokens
    first = np.searchsorted(tokens.end, given["start"], side="right")
    last = np.searchsorted(tokens.start, given["end"]) - 1
    table = given | {"first": first, "last": last}
    worded = np.flatnonzero(last >= first)
    literal = spans.readings(first[worded], last[worded], LITERAL)
    definitions = find_definitions(text)
    uses = find_uses(text, definitions)
    table["defined"] = _is_defined(table, definitions, uses)
    scanned = spans.scan(text, knowledge, definitions, lower_case=True)
    long = arrays.take(definitions, definitions["long"] >= 0)
    antecedents = arrays.concat([literal, spans.readings(long["long"], long["first"] - 1, DEFINED)])
    read = arrays.concat(
        [
            spans.coordinations(text, knowledge, scanned),
            arrays.take(scanned, scanned["how"] == BRIDGED),
            _by_definition(text, definitions, uses, antecedents),
        ]
    )
    order = np.argsort(keys := arrays.pack(first, last.clip(0)), kind="stable")
    reading, span = arrays.join(arrays.pack(read["first"], read["last"]), keys[order])
    read = arrays.take(read, reading) | {"span": order[span]}

    surfaces = tokens.slices(given["start"], given["end"]).to_pylist()
    places = _places(table, surfaces)
    extra = _glossed(text, table, surfaces, places)
    table["defined"][[span for span, how, _ in extra if how == DEFINED]] = True
    extra += _spelled_out(text, table, surfaces, definitions, uses) + _guessed(table, places)
    closed = (_INNER_HYPHEN.sub("", surface) for surface in surfaces)
    extra += [(span, BRIDGED, word) for span, word in enumerate(closed) if word != surfaces[span]]
    numbers = np.array([reading[:2] for reading in extra], int).reshape(-1, 2)
    more = {"span": numbers[:, 0], "how": numbers[:, 1], "covered": np.ones(len(extra))}
    phrases = pa.concat_arrays(
        [_phrases(text, read), pa.array([phrase for *_, phrase in extra], pa.large_string())]
    )
    return _gather(
        text,
        table,
        np.arange(len(first)),
        arrays.concat([{name: read[name] for name in more}, more]),
        phrases,
    )


def _gather(text: Text, table: Columns, literal: Array, other: Columns, phrases: pa.Array) -> Mentions:
    count = len(table["start"])
    encoded = pc.dictionary_encode(
        pa.concat_arrays([text.tokens.slices(table["start"], table["end"]), phrases])
    )
    phrase = encoded.indices.to_numpy()
    own = {
        "span": literal,
        "query": phrase[literal],
        "how": literal * 0 + LITERAL,
        "covered": np.ones(len(literal)),
    }
    read = arrays.concat([own, other | {"query": phrase[count:]}])
    return Mentions(
        table | {"surface": phrase[:count]}, read, Text.of(encoded.dictionary), encoded.dictionary
    )


def _phrases(text: Text, read: Columns) -> pa.Array:
    tokens = text.tokens
    head = tokens.slices(*spans.byte_range(text, read["head_first"], read["head_last"]))
    start, end = tokens.start[read["tail_first"]], tokens.end[read["tail_last"]]
    has_tail = read["tail_last"] >= read["tail_first"]
    tail = tokens.slices(start, np.where(has_tail, end, start))
    return pc.binary_join_element_wise(head, tail, pa.array(np.where(has_tail, " ", ""), pa.large_string()))


def _is_defined(table: Columns, definitions: Columns, uses: Columns) -> Array:
    spelled = arrays.take(uses, definitions["long"][uses["definition"]] >= 0)
    keys = np.sort(arrays.pack(spelled["first"], spelled["last"]))
    return arrays.contains(keys, arrays.pack(table["first"], table["last"]))


def _by_definition(text: Text, definitions: Columns, uses: Columns, found: Columns) -> Columns:
    """Read each use of a short form as the spans that end just before its bracket."""
    order = np.argsort(found["last"], kind="stable")
    definition, antecedent = arrays.join(definitions["first"] - 1, found["last"][order])
    first, last = found["first"][order[antecedent]], found["last"][order[antecedent]]
    long, tokens = definitions["long"][definition], text.tokens
    size = tokens.end[last] - tokens.start[first]
    long_size = tokens.end[last] - tokens.start[long.clip(0)]
    covered = np.where(
        long < 0,
        _initials_shared(text, definitions, definition, first),
        np.minimum(size / long_size, long_size / size),
    )
    plausible = covered > 0.2
    use, pair = arrays.join(uses["definition"], definition[plausible])
    pair = np.flatnonzero(plausible)[pair]
    read = spans.readings(uses["first"][use], uses["last"][use], DEFINED, first[pair], last[pair])
    return read | {"how": np.where(long[pair] == first[pair], DEFINED, APPOSED), "covered": covered[pair]}


def _initials_shared(text: Text, definitions: Columns, definition: Array, first: Array) -> Array:
    """The share of a short form's letters that start words of the span before it, in any order."""
    tokens = text.tokens
    opening = definitions["first"][definition]
    owner, token = arrays.expand(first, opening)
    initials = np.zeros(len(first), np.int64)
    np.bitwise_or.at(initials, owner, 1 << (tokens.data[tokens.start[token]] & 31).astype(np.int64))
    owner, byte = arrays.expand(tokens.start[opening], tokens.end[definitions["last"][definition]])
    shared = initials[owner] >> (tokens.data[byte] & 31) & 1
    return np.bincount(owner, shared, len(first)) / np.bincount(owner, minlength=len(first))


def _extended(text: Text, knowledge: Knowledge, read: Columns) -> list[Columns]:
    """Spans with a word or two more, where the gold annotations tend to take those words in."""
    found = []
    for side, step in (("first", -1), ("last", 1)):
        grown = read
        for _ in range(2):
            token = grown[side] + step
            joined = np.isin(text.tokens.gap[np.maximum(token, grown[side])], (SPACE, HYPHEN))
            grown = arrays.take(grown, joined & memory.is_taken_in(knowledge.memory, text.at("stem", token)))
            grown[side] += step
            grown["how"] = np.where(grown["how"] == LITERAL, EXTENDED, grown["how"])
            found.append(arrays.take(grown, spans.on_boundaries(text, grown)))
    return found


def _spelled_out(
    text: Text, table: Columns, surfaces: list[str], definitions: Columns, uses: Columns
) -> list[tuple[int, int, str]]:
    """Longer mentions that hold a short form, such as "G6PD deficiency", with the long form in its place."""
    tokens = text.tokens
    uses = arrays.take(uses, definitions["long"][uses["definition"]] >= 0)
    first, last = table["first"], table["last"]
    span, use = arrays.expand(np.searchsorted(uses["first"], first), np.searchsorted(uses["first"], last + 1))
    inner, meaning = arrays.take(uses, use), arrays.take(definitions, uses["definition"][use])
    holds = (inner["last"] <= last[span]) & (inner["last"] - inner["first"] < (last - first)[span])
    holds &= inner["first"] != meaning["first"]
    short = tokens.slices(tokens.start[inner["first"]], tokens.end[inner["last"]]).to_pylist()
    spelled = tokens.slices(tokens.start[meaning["long"]], tokens.end[meaning["first"] - 1]).to_pylist()
    return [
        (span[n], DEFINED, surfaces[span[n]].replace(short[n], spelled[n])) for n in np.flatnonzero(holds)
    ]


def _places(table: Columns, surfaces: list[str]) -> Places:
    documents: Places = defaultdict(lambda: defaultdict(list))
    for span, (row, surface) in enumerate(zip(table["row"].tolist(), surfaces, strict=True)):
        documents[row][surface].append(span)
    return documents


def _glossed(text: Text, table: Columns, surfaces: list[str], places: Places) -> list[tuple[int, int, str]]:
    """After "tacrolimus (FK506)", read each as the other throughout the document."""
    data, start, end = text.tokens.data, table["start"][1:], table["end"][1:]
    bracketed = (data[start - 1] == ord("(")) & np.isin(data[end], list(b");,"))
    pairs = dict.fromkeys(
        (table["row"][outer], surfaces[outer], surfaces[outer + 1])
        for outer in np.flatnonzero(bracketed & (start - table["end"][:-1] == len(" (")))
    )
    found = []
    for row, outer, inner in pairs:
        for own, other in ((outer, inner), (inner, outer)):
            how = DEFINED if _abbreviates(own, other) else GLOSSED
            found += [(span, how, other) for span in places[row][own]]
    return found


def _guessed(table: Columns, documents: Places) -> list[tuple[int, int, str]]:
    """Read an undefined short form, such as "Ky.", as the document's other mentions that hold its letters."""
    guesses = []
    for places in documents.values():
        for short, own in places.items() if len(places) <= _MOST_GUESSES else ():
            if _is_short(short) and not table["defined"][own[0]]:
                longs = [long for long in places if short not in long and _abbreviates(short, long)]
                guesses += [(span, GUESSED, long) for long in longs for span in own]
    return guesses


def _is_short(form: str) -> bool:
    return form != form.lower() and bool(_SHORT_FORM.fullmatch(form))


def _abbreviates(short: str, long: str) -> bool:
    if len(long) <= len(short) + 2 or long[0].lower() != short[0].lower() or not _is_short(short):
        return False
    remaining = iter(long.lower())
    return all(letter in remaining for letter in short.lower() if letter.isalpha())
