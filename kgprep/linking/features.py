"""Every candidate of every mention, described by the numbers that the ranker weighs."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from kgprep.linking import arrays, memory
from kgprep.linking.arrays import Columns
from kgprep.linking.context import context_features
from kgprep.linking.floor import plain_floor
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.mentions import Mentions
from kgprep.linking.spans import (
    APPOSED,
    BRIDGED,
    COORDINATED,
    DEFINED,
    EXTENDED,
    GLOSSED,
    GUESSED,
    LITERAL,
    overlapping,
)
from kgprep.linking.words import CONTENT, NUMBER, PLACING, TITLE, UPPER, Text
from kgprep.text.tokens import BREAK, COMMA, HYPHEN, LINE, NEW, OPEN, PERIOD, SPACE, Array

_BONUSES = {
    LITERAL: 0,
    COORDINATED: -0.1,
    BRIDGED: 0,
    EXTENDED: -0.05,
    DEFINED: 0.3,
    APPOSED: 0.15,
    GUESSED: -0.1,
    GLOSSED: -0.1,
}
_READING_BONUS = np.array([_BONUSES[how] for how in range(len(_BONUSES))])
_READINGS = {
    "coordinated": COORDINATED,
    "bridged": BRIDGED,
    "extended": EXTENDED,
    "by_definition": DEFINED,
    "apposed": APPOSED,
    "guessed": GUESSED,
    "glossed": GLOSSED,
}
_TRAITS = (
    "proper",
    "type_rarity",
    "aliases",
    "specificity",
    "name_words",
    "name_lower",
    "name_numbered",
    "name_adjective",
)


@dataclass(frozen=True)
class Choices:
    """`rows` holds one candidate `entity` of one `span` each, sorted by span.

    Features come in groups, each with the position of every row in it, so that what is the same for many
    rows is computed and weighed once.
    """

    spans: Columns
    rows: Columns
    features: list[tuple[Columns, Array]]
    strings: pa.Array  # the phrases that `surface` and `query` point at


def describe(
    text: Text, knowledge: Knowledge, mentions: Mentions, candidates: Columns, given: bool, nested: bool
) -> Choices:
    read, phrases = mentions.readings, mentions.phrases.phrases
    reading, candidate = arrays.members(
        arrays.offsets_of(candidates["query"], len(mentions.phrases)), read["query"]
    )
    how, covered = read["how"][reading], read["covered"][reading]
    fit = candidates["fit"][candidate] + _READING_BONUS[how] - 0.5 * (1 - covered)
    group, _ = arrays.numbered(arrays.pack(read["span"][reading], candidates["entity"][candidate]))
    best = arrays.best_first(group, fit, 1)
    literal = arrays.group_max(group, candidates["quality"][candidate] * (how == LITERAL), len(best))
    span, candidate, how, fit = read["span"][reading[best]], candidate[best], how[best], fit[best]

    spans = dict(mentions.spans)
    if not given:
        starts = arrays.run_starts(span)
        spans, span = arrays.take(spans, span[starts]), np.cumsum(starts) - 1
    rows = {"span": span, "entity": candidates["entity"][candidate], "fit": fit, "how": how}
    rows |= {"query": candidates["query"][candidate], "is_whole": candidates["same_key"][candidate]}
    spans["form"], _ = arrays.numbered(arrays.pack(spans["row"], spans["surface"]))
    count, surface = len(spans["start"]), spans["surface"]
    top_fit = arrays.group_max(span, fit, count)

    by_row = {name: how == code for name, code in _READINGS.items()}
    by_row |= {
        "uncovered": 1 - covered[best],
        "literal_quality": literal,
        "behind": 4 * (top_fit[span] - fit),
    }
    by_row["rivals"] = np.log(
        arrays.group_sum(span, np.exp(20 * (fit - top_fit[span])), count)[span] + 1e-9
    ).clip(0)
    if given:
        exact = candidates["same_stems"][candidate] & (how != GUESSED) & (how != GLOSSED)
        exacts = arrays.group_sum(span, exact, count)[span]
        by_row |= {"outmatched": ~exact & (exacts > 0), "only_exact": exact & (exacts == 1)}
    by_row["overridden"] = spans["defined"][span] & (how == LITERAL)
    rarity = (
        np.ones(count)
        if given
        else np.clip((6 - phrases["rarest"]) / 3 + phrases["capital_share"] - 0.5, 0, 1)[surface]
    )
    by_row |= context_features(text, knowledge.traits, spans, rows, rarity)
    for name in ("description_word", "description_vote", "name_seen"):
        if name in by_row:
            by_row[f"{name}_behind"] = arrays.group_max(span, by_row[name], count)[span] - by_row[name]

    by_span = {"defined": spans["defined"]}
    if not given:
        by_span |= _surroundings(text, spans)
        competition = _competition(spans, rows, top_fit)
        if nested:
            competition = {"nested": np.ones(count), "nested_inside": competition["inside_longer"] / 2}
        by_span |= competition
        by_span |= _remembered_spans(text, knowledge.memory, spans, phrases) if knowledge.memory else {}
    features = [
        (_fitness(knowledge, candidates, mentions.phrases, given), candidate),
        (_looks(phrases, "surface"), surface[span]),
        (by_span, span),
        (by_row, np.arange(len(span))),
    ]
    if not given:
        rows["floor"] = plain_floor(knowledge, rows, features)
    return Choices(spans, rows, features, mentions.strings)


def _looks(phrases: Columns, prefix: str) -> Columns:
    looks = {
        name: phrases[name]
        for name in ("acronym", "lower", "titled", "numbered", "adjective", "capital_share")
    }
    looks |= {
        "single": phrases["words"] == 1,
        "words": np.log1p(phrases["words"]),
        "short": 4 / (phrases["length"] + 1),
        "rarest": (phrases["rarest"].clip(max=6) - 2) / 2,
        "commonest": (phrases["commonest"].clip(2, 6) - 2) / 2,
    }
    return {f"{prefix}_{name}": values for name, values in looks.items()}


def _fitness(knowledge: Knowledge, candidates: Columns, queries: Text, given: bool) -> Columns:
    phrases = queries.phrases
    query, entity, traits = candidates["query"], candidates["entity"], knowledge.traits
    found = {name: values for name, values in candidates.items() if name not in ("query", "entity", "fit")}
    found |= {name: traits[name][entity] for name in _TRAITS}
    found["aliases"], found["type_rarity"] = found["aliases"] / 2, found["type_rarity"].clip(max=4) / 3
    found["name_zipf"] = (traits["name_zipf"][entity].clip(max=6) - 2) / 2
    found["fame"] = traits["fame"][entity].clip(-4, 10) / 3
    prior = traits["prior"][entity].astype(float)
    contender = (
        candidates["quality"]
        > arrays.group_max(query, candidates["quality"], len(phrases["key"]))[query] - 0.15
    )
    found["prior_behind"] = (
        arrays.group_max(query, prior * contender, len(phrases["key"]))[query] - prior
    ).clip(0, 12) / 3
    found |= _looks(arrays.take(phrases, query), "query")
    if remembered := knowledge.memory:
        stems = phrases["stems"][query]
        sense, _ = memory.recall(remembered, memory.SENSE, arrays.mix(stems, entity))
        phrase, unlinked = memory.recall(remembered, memory.PHRASE, stems)
        found |= {
            "experience": np.full(len(query), np.log1p(remembered["mentions"][0]) / 8),
            "sense_share": 2 * sense / (phrase + unlinked + 0.5),
            "sense_hits": np.log1p(sense),
            "other_senses": np.log1p((phrase - sense).clip(0)),
            "unlinked": np.log1p(unlinked),
            "entity_hits": np.log1p(memory.recall(remembered, memory.ENTITY, entity)[0]),
        }
        found["entity_seen"] = found["entity_hits"] > 0
        found |= _word_senses(remembered, queries, query, entity) if given else {}
        found |= {} if given else memory.evidence(remembered, memory.PROPOSED, entity, "proposed")
    return found


def _word_senses(remembered: Columns, queries: Text, query: Array, entity: Array) -> Columns:
    """How often gold mentions with each of the query's words meant this entity."""
    owner, token = arrays.members(queries.tokens.row_first, query)
    key = queries.at("key", token)
    meant = memory.recall(remembered, memory.ROOT_SENSE, arrays.mix(key, entity[owner]))[0]
    share = meant / (memory.recall(remembered, memory.ROOT, key)[0] + 1) * (key != 0)
    is_last = token + 1 == queries.tokens.row_first[query + 1][owner]
    return {
        "word_sense_most": 2 * arrays.group_max(owner, share, len(query)),
        "word_sense_last": 2 * arrays.group_max(owner, share * is_last, len(query)),
        "word_sense_mean": 2
        * arrays.group_sum(owner, share, len(query))
        / np.bincount(owner, minlength=len(query)).clip(1),
    }


def _surroundings(text: Text, spans: Columns) -> Columns:
    """The words on either side, which tell a whole name from part of a longer one."""
    tokens, first, last = text.tokens, spans["first"], spans["last"]
    gap_before, gap_after = tokens.gap[first], tokens.gap[last + 1]
    opens = gap_before & (NEW | PERIOD | BREAK | LINE) > 0
    found = {
        "opens_sentence": opens,
        "bracketed": gap_before & OPEN > 0,
        "comma_after": gap_after & COMMA > 0,
    }
    for side, token, gap in (("before", first - 1, gap_before), ("after", last + 1, gap_after)):
        word = tokens.word.take(token, mode="clip")
        shape, role, beside = text.words["shape"][word], text.words["role"][word], gap == SPACE
        content = (beside | (gap == HYPHEN)) & (role == CONTENT)
        found |= {
            f"hyphen_{side}": gap == HYPHEN,
            f"content_{side}": content,
            f"number_{side}": content & ((shape == NUMBER) | (text.words["length"][word] == 1)),
            f"capital_{side}": content & ((shape == TITLE) | (shape == UPPER)),
            f"rare_{side}": content * (6 - text.words["zipf"][word].clip(max=6)) / 3,
        }
    found["capital_before"] &= (tokens.gap[first - 1] & (NEW | PERIOD | BREAK | LINE) == 0) | (
        text.at("capital_share", first - 1) >= 0.5
    )
    found["placed"] = (gap_before == SPACE) & (text.at("role", first - 1) == PLACING)
    found["titled_inside"] = ~opens & (text.at("shape", first) == TITLE)
    form = spans["form"]
    repeats = np.bincount(form)[form]
    for name in ("capital_before", "capital_after", "placed", "titled_inside"):
        found[f"usually_{name}"] = np.bincount(form, found[name])[form] / repeats
    return found | {"repeats": np.log(repeats).clip(max=3) / 2}


def _competition(spans: Columns, rows: Columns, top_fit: Array) -> Columns:
    """How good the spans are that overlap each span."""
    first, last, count = spans["first"], spans["last"], len(top_fit)
    how = rows["how"][arrays.best_first(rows["span"], rows["fit"], 1)]
    left, right = overlapping(first, last + 1)
    own, other = np.append(left, right), np.append(right, left)
    inside = (first[other] <= first[own]) & (last[other] >= last[own])
    around = (first[other] >= first[own]) & (last[other] <= last[own])
    strength = (top_fit[other] - 0.5).clip(0, 1)
    relations = {
        "inside_longer": inside & (how[other] != COORDINATED) & (how[other] != EXTENDED),
        "inside_coordinated": inside & (how[other] == COORDINATED),
        "around_shorter": around,
        "crossed": ~inside & ~around & (how[other] != EXTENDED),
    }
    return {name: 2 * arrays.group_max(own, strength * holds, count) for name, holds in relations.items()}


def span_subjects(text: Text, spans: Columns, phrases: Columns) -> dict[str, tuple[int, Array]]:
    """What the memory knows a span by."""
    first, last, gap = spans["first"], spans["last"], text.tokens.gap
    surface = np.where(phrases["acronym"], phrases["cased"], phrases["folded"])[spans["surface"]]
    before, after = (
        np.where((gaps == SPACE) | (gaps == HYPHEN), text.at("folded", token), gaps.astype(np.uint64))
        for token, gaps in ((first - 1, gap[first]), (last + 1, gap[last + 1]))
    )
    return {
        "surface": (memory.SURFACE, surface),
        "before": (memory.BEFORE, before),
        "after": (memory.AFTER, after),
        "first": (memory.FIRST, arrays.mix(text.at("folded", first), last > first)),
        "last": (memory.LAST, arrays.mix(text.at("folded", last), last > first)),
        "placed": (memory.PLACED, arrays.mix(surface, after)),
    }


def _remembered_spans(text: Text, remembered: Columns, spans: Columns, phrases: Columns) -> Columns:
    found: Columns = {}
    for name, (topic, subject) in span_subjects(text, spans, phrases).items():
        found |= memory.evidence(remembered, topic, subject, f"{name}_span")
    hits, misses = memory.recall(remembered, memory.WORD, text.words["stem"])
    taken_in, gap = 2 * hits / (hits + misses + 0.5), text.tokens.gap
    first, last = spans["first"], spans["last"]
    for name, token in {"before": first - 1, "first": first, "last": last, "after": last + 1}.items():
        found[f"{name}_taken_in"] = taken_in[text.tokens.word.take(token, mode="clip")]
    for name, gaps in (("before", gap[first]), ("after", gap[last + 1])):
        found[f"{name}_taken_in"] *= (gaps == SPACE) | (gaps == HYPHEN)
    return found
