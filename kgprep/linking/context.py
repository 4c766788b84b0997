"""What the rest of a document says about each candidate."""

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.words import Text
from kgprep.text.tokens import Array

_SHARPNESS = 25  # turns `fit` into a first guess at probabilities
_BEFORE, _AFTER = 2, 3


def context_features(text: Text, traits: Columns, spans: Columns, rows: Columns, rarity: Array) -> Columns:
    """`rows` are the candidates of the `spans`; `rarity` says how likely each span is a name at all.

    Mentions that are written alike in one document pool their evidence, and do not vouch for each other.
    """
    span, entity, form = rows["span"], rows["entity"], spans["form"]
    sense, once = arrays.numbered(arrays.pack(form[span], entity))
    own_form, own_entity, document = form[span[once]], entity[once], spans["row"][span[once]]
    senses = len(once)

    # Descriptions tell namesakes apart. Between related concepts, they would outvote an exact match.
    is_whole = arrays.group_max(sense, rows["is_whole"], senses) > 0
    is_namesake = (traits["proper"][own_entity] > 0) | (
        is_whole & (np.bincount(own_form, is_whole)[own_form] > 1)
    )
    is_open = is_namesake | ~is_whole
    offsets = traits["profile_offsets"]
    owner, place = arrays.expand(offsets[own_entity], offsets[own_entity + 1] * is_open)
    wanted = is_namesake[owner] | ~traits["profile_described"][place]
    owner, place = owner[wanted], place[wanted]
    key, described = traits["profile_key"][place], traits["profile_described"][place]
    weight = traits["profile_weight"][place].astype(float)
    known = arrays.distinct(key)
    word, word_of = (
        arrays.look_up(keys, known, np.arange(len(known)), -1) for keys in (key, text.words["key"])
    )
    token = np.flatnonzero((word_of >= 0).take(text.tokens.word))
    in_document = np.sort(
        arrays.pack(text.tokens.row.take(token), word_of.take(text.tokens.word.take(token)))
    )
    seen = arrays.contains(in_document, arrays.pack(document[owner], word))

    def share(hits: Array, side: Array) -> Array:
        total = arrays.group_sum(owner, weight * side, senses)
        return arrays.group_sum(owner, weight * hits * side, senses) / (total + 1e-3)

    def strongest(hits: Array) -> Array:
        return arrays.group_max(owner, weight * hits * described, senses)

    found = {"name_seen": np.where(is_open, share(seen, ~described), 1)}
    guess = arrays.group_max(sense, rows["fit"], senses)
    if has_descriptions := traits["profile_described"].any():
        near = arrays.contains(_nearby(text, spans, form, word_of), arrays.pack(own_form[owner], word))
        found |= {"description_seen": share(seen, described), "description_word": strongest(seen)}
        found["description_near"] = strongest(near)
        guess += 0.15 * found["description_word"] + 0.15 * found["description_near"]

    forms = len(form)
    top = arrays.group_max(own_form, guess, forms)[own_form]
    belief = np.exp(_SHARPNESS * (guess - top))
    belief *= rarity[span[once]] * top.clip(0, 1) ** 4 / arrays.group_sum(own_form, belief, forms)[own_form]
    found["agreement"] = _others(arrays.pack(document, own_entity), belief)
    if has_descriptions:
        votes = _others(arrays.pack(document[owner], word), belief[owner], arrays.pack(own_form[owner], word))
        found |= {"description_agreement": share(votes, described), "description_vote": strongest(votes)}
    return {name: values[sense] for name, values in found.items()}


def _others(topic: Array, belief: Array, voter: Array | None = None) -> Array:
    """The belief in each topic among all voters but one's own, squeezed into 0 to 1."""

    def total(keys: Array) -> Array:
        group, first = arrays.numbered(keys)
        return arrays.group_sum(group, belief, len(first))[group]

    return np.tanh(total(topic) - (belief if voter is None else total(voter)))


def _nearby(text: Text, spans: Columns, form: Array, word_of: Array) -> Array:
    """Sorted (form, word) pairs for the words just around each span, such as "Ontario" after "London"."""
    tokens = text.tokens
    low = np.maximum(spans["first"] - _BEFORE, tokens.row_first[spans["row"]])
    high = np.minimum(spans["last"] + 1 + _AFTER, tokens.row_first[spans["row"] + 1])
    owner, token = arrays.expand(np.append(low, spans["last"] + 1), np.append(spans["first"], high))
    word = word_of[tokens.word[token]]
    return np.sort(arrays.pack(np.tile(form, 2)[owner], word)[word >= 0])
