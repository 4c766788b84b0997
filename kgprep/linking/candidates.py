"""The entities that each distinct phrase may stand for, and how well each fits. Context plays no part."""

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.fuzzy import FuzzySearch
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.lexicon import INITIALS, LEARNED, NAME, SHORTENED, SWAPPED, UNQUALIFIED
from kgprep.linking.words import Text
from kgprep.text.tokens import BREAK, CLOSE, COMMA, HYPHEN, LINE, OPEN, PERIOD, SLASH, SPACE, Array, slices

_MOST, _MOST_INEXACT = 60, 14
_MARGIN, _FUZZY_MARGIN = 0.25, 0.8
_MOSTLY_CAPITALISED = 0.75


def find_candidates(knowledge: Knowledge, queries: Text, allowed: Array, fuzzy: bool) -> Columns:
    """One row per `query` and `entity`, sorted by query and then by falling `fit`, a rough first score.

    With `fuzzy` the queries are known to be mentions. Without, they are mere stretches of text, and
    look-alikes are ruled out.
    """
    found = arrays.concat(
        [_matches(knowledge, lexicon, queries, allowed, fuzzy) for lexicon in knowledge.lexicons]
    )
    group, first = arrays.numbered(arrays.pack(found["query"], found["entity"]))
    best = arrays.take(found, arrays.best_first(group, found["quality"], 1))
    best["aliases_matched"] = np.log1p(arrays.group_sum(group, found["quality"].clip(0, 1) ** 4, len(first)))
    best["learned"] = arrays.group_max(group, found["learned"] * found["quality"], len(first))
    best["known_quality"] = arrays.group_max(group, (1 - found["learned"]) * found["quality"], len(first))
    best["is_name"] = arrays.group_max(group, found["is_name"] * found["quality"], len(first))

    query, entity = best["query"], best["entity"]
    best["fit"] = (
        best["quality"] + 0.02 * knowledge.traits["fame"][entity] + 0.01 * knowledge.traits["aliases"][entity]
    )
    lead = arrays.group_max(query, best["quality"], len(queries))[query] - best["quality"]
    best = arrays.take(best, lead < (_FUZZY_MARGIN if fuzzy else _MARGIN))
    best = arrays.take(best, arrays.best_first(best["query"], best["fit"], _MOST))
    rank = np.arange(len(best["query"])) - arrays.offsets_of(best["query"], len(queries))[best["query"]]
    return arrays.take(best, best["same_key"] | (rank < _MOST_INEXACT))


def _matches(knowledge: Knowledge, lexicon: Columns, queries: Text, allowed: Array, fuzzy: bool) -> Columns:
    """One row per query and alias."""
    query, alias = arrays.join(queries.phrases["key"], lexicon["alias_key"])
    keep = allowed[lexicon["alias_entity"][alias]]
    query, alias = query[keep], alias[keep]
    if fuzzy:
        search = FuzzySearch(queries, lexicon, knowledge.lexicons)
        pairs = arrays.distinct(np.append(arrays.pack(query, alias), arrays.pack(*search.retrieve(allowed))))
        query, alias = pairs >> 32, pairs & 0xFFFFFFFF
    said = arrays.take(queries.phrases, query)
    filed = {name[6:]: column[alias] for name, column in lexicon.items() if name.startswith("alias_")}
    found = {"query": query, "entity": filed["entity"]} | _compare(said, filed)
    if fuzzy:
        aligned, roots = search.align(query, alias)
        found |= aligned | {"entity_cover": _entity_cover(found, roots)}
        found |= _spelling(queries, query, lexicon, filed["source"])
        found["type_agreement"] = _type_agreement(knowledge, queries, query, filed["entity"])
    closeness = found["query_cover"] ** 0.6 * found["alias_cover"] ** 0.6 if fuzzy else found["alias_cover"]
    found["quality"] = (
        closeness
        + 0.1 * found["same_stems"] + 0.05 * found["same_words"] + 0.02 * found["same_case"]
        + 0.03 * found["is_name"] + 0.05 * found["learned"]
        - 0.1 * (found["unqualified"] | found["initials"]) - 0.3 * found["acronym_clash"]
        + (0.2 * (found["spelling"] - 1) if fuzzy else 0)
    )  # fmt: skip
    if fuzzy:
        return found
    return arrays.take(
        found, ~_is_look_alike(said, filed, found, knowledge.traits["proper"][filed["entity"]] > 0)
    )


def _compare(said: Columns, filed: Columns) -> Columns:
    kind = filed["kind"]
    whole = kind < SHORTENED
    same_case = whole & (said["cased"] == filed["cased"])
    added = said["marks"] & ~filed["marks"]
    return {
        "same_key": whole & (said["key"] == filed["key"]),
        "same_stems": whole & (said["stems"] == filed["stems"]),
        "same_words": whole & (said["folded"] == filed["folded"]),
        "same_case": same_case,
        "is_name": kind == NAME,
        "learned": (kind == LEARNED).astype(float),
        "unqualified": kind == UNQUALIFIED,
        "initials": kind == INITIALS,
        "shortened": kind == SHORTENED,
        "swapped": kind == SWAPPED,
        "alias_cover": filed["cover"],
        "alias_lower": filed["lower"],
        "alias_acronym": filed["acronym"],
        "acronym_clash": (filed["acronym"] | said["acronym"]) & ~same_case,
        "added_comma": added & (COMMA | LINE) > 0,
        "added_bracket": added & (OPEN | CLOSE) > 0,
        "added_hyphen": added & (HYPHEN | SLASH) > 0,
    }


def _spelling(queries: Text, query: Array, lexicon: Columns, source: Array) -> Columns:
    """Likeness letter by letter, which sees what reducing words to roots hides."""
    from rapidfuzz import fuzz, process, utils

    starts, own = lexicon["source_starts"], queries.tokens.row_start
    aliases = slices(lexicon["source_bytes"], starts[source], starts[source + 1] - 1).to_pylist()
    said = queries.tokens.slices(own[query], own[query + 1] - 1).to_pylist()
    plain, sorted_words = (
        process.cpdist(said, aliases, scorer=scorer, processor=utils.default_process) / 100
        for scorer in (fuzz.ratio, fuzz.token_sort_ratio)
    )
    return {"spelling": np.maximum(plain, sorted_words), "spelling_in_order": plain}


def _type_agreement(knowledge: Knowledge, queries: Text, query: Array, entity: Array) -> Array:
    """Whether the query's last root speaks for the entity's type, or for another."""
    traits, known = knowledge.traits, knowledge.lexicon["root_hash"]
    head = queries.at("last_root", queries.tokens.row_first[1:] - 1)
    kind, lean = (arrays.look_up(head, known, traits[name])[query] for name in ("root_type", "root_lean"))
    return np.where(kind == traits["type"][entity], lean, -lean)


def _entity_cover(found: Columns, roots: Columns) -> Array:
    """The share of the query that any of the entity's retrieved aliases accounts for."""
    group, first = arrays.numbered(arrays.pack(found["query"], found["entity"]))
    slot, once = arrays.numbered(arrays.pack(group[roots["pair"]], roots["place"]))
    shares = arrays.group_max(slot, roots["share"], len(once))
    return arrays.group_sum(group[roots["pair"][once]], shares, len(first))[group]


def _is_look_alike(said: Columns, filed: Columns, found: Columns, proper: Array) -> Array:
    """Text that shares an alias's key, but that no reader would take for it."""
    inflected = found["same_stems"] & ~found["same_words"]
    plural_acronym = filed["acronym"] & said["capitals"] & inflected
    everyday = (said["words"] == 1) & (said["rarest"] >= 3.5)
    named = proper | (everyday & (said["capital_share"] > _MOSTLY_CAPITALISED) & ~filed["lower"])
    added = said["marks"] & ~filed["marks"]
    return (
        (filed["acronym"] & ~found["same_case"] & ~plural_acronym & ~(said["numbered"] & said["capitals"]))
        | (said["lower"] & named & ~((filed["kind"] == LEARNED) & filed["lower"]))
        | (said["wordless"] & ~(found["same_case"] & (said["words"] > 1)))
        | (said["loose_end"] & ~found["same_words"])
        | (added & (PERIOD | BREAK) > 0)
        | ((added & (COMMA | OPEN | CLOSE) > 0) & ~found["same_stems"])
        | ((said["length"] <= 2) & ~found["same_case"])
        | (found["shortened"] & (said["rarest"] >= np.where(said["words"] == 1, 3, 4)))
        | (found["swapped"] & (proper | (added != added & (SPACE | HYPHEN))))
    )
