"""Everything that linking needs to know of a knowledge base, as flat arrays."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.lexicon import UNQUALIFIED, alias_texts, build_lexicon, root_weights
from kgprep.linking.words import CONTENT, NUMBER, UNKNOWN_CAPITAL_SHARE, Text
from kgprep.text.tokens import Array

_PROFILE_WORDS = 8
_PROPER_SHARE = 0.55
_FULL_LIST = 250_000
_PROPER_KINDS = (
    r"(?i)^(?:an? |the )?(?:per|person|people|human|org|organi[sz]ation|company|business|brand|loc|location|"
    r"gpe|place|city|capital|town|village|country|region|river|film|album|band|team)\b"
)


@dataclass(frozen=True)
class Knowledge:
    """The parts after `traits` are empty unless the index was trained or embedded."""

    entities: pa.Table
    lexicon: Columns
    traits: Columns
    learned: Columns = field(default_factory=dict)  # a lexicon of the gold mentions
    memory: Columns = field(default_factory=dict)
    weights: Columns = field(default_factory=dict)
    embeddings: Columns = field(default_factory=dict)

    @property
    def lexicons(self) -> list[Columns]:
        return [self.lexicon, self.learned] if self.learned else [self.lexicon]

    @cached_property
    def filters(self) -> tuple[Array, Array]:
        """The Bloom filters of all keys, and of all pairs of neighbouring roots."""
        keys, pairs = (
            self.lexicon[name] | self.learned[name] if self.learned else self.lexicon[name]
            for name in ("key_filter", "pair_filter")
        )
        return keys, pairs


def build_knowledge(entities: pa.Table) -> Knowledge:
    entities = entities.combine_chunks()
    names = Text.of(entities["name"])
    proper = _is_proper(entities, names)
    texts, entity, kind = alias_texts(entities, proper)
    lexicon = build_lexicon(texts, entity, kind)

    count = len(entities)
    prior = np.log1p(entities["prior"].fill_null(0).to_numpy())
    aliases = np.log(np.bincount(entity[kind < UNQUALIFIED], minlength=count))
    owner, place = arrays.members(lexicon["source_offsets"], np.arange(count))  # the names come first
    specificity = arrays.group_max(owner, lexicon["root_weight"][lexicon["source_roots"][place]], count)
    scalars = {
        "proper": proper,
        "prior": prior,
        "fame": _fame(prior, proper),
        "aliases": aliases,
        "specificity": specificity,
        "name_words": np.log1p(names.phrases["words"]),
        "name_zipf": names.phrases["rarest"],
        "name_lower": names.phrases["lower"],
        "name_adjective": names.phrases["adjective"] & (names.phrases["words"] == 1) & ~proper,
        "name_numbered": names.phrases["numbered"],
    }
    kinds = _type_numbers(entities)
    scalars["type_rarity"] = np.log(count / np.bincount(kinds)[kinds])
    traits = {name: values.astype(np.float32) for name, values in scalars.items()} | {"type": kinds}
    traits |= _root_types(lexicon, kinds[entity]) | _profiles(names, Text.of(entities["description"]))
    return Knowledge(entities, lexicon, traits)


def _type_numbers(entities: pa.Table) -> Array:
    return pc.dictionary_encode(entities["type"].fill_null("").combine_chunks()).indices.to_numpy()


def _fame(prior: Array, proper: Array) -> Array:
    """The log prior, from the median. A short list of names is taken to hold the well-known ones."""
    fame = np.where(prior > 0, prior - np.median(prior[prior > 0]), -2) if prior.any() else prior + 2 * proper
    return fame + proper * 0.6 * max(0, np.log(_FULL_LIST / len(prior)))


def _root_types(lexicon: Columns, alias_type: Array) -> Columns:
    """Per root, the type most of whose aliases hold it ("syndrome": disease), and how lopsided that is."""
    kinds = np.repeat(alias_type, np.diff(lexicon["source_offsets"]))
    pair, count = np.unique(arrays.pack(lexicon["source_roots"], kinds), return_counts=True)
    root, kind = pair >> 32, pair & 0xFFFFFFFF
    rate = count / np.sqrt(np.bincount(alias_type)[kind])
    rate /= np.bincount(root, rate)[root]
    best = arrays.best_first(root, rate, 1)
    types, lean = (
        np.zeros(len(lexicon["root_hash"]), np.int32),
        np.zeros(len(lexicon["root_hash"]), np.float32),
    )
    types[root[best]] = kind[best]
    lean[root[best]] = rate[best] * count[best] / (count[best] + 2) * (alias_type.max() > 0)
    return {"root_type": types, "root_lean": lean}


def _is_proper(entities: pa.Table, names: Text) -> Array:
    """Whether an entity's capitals belong to its name, as in "Reading" the town but not "Pain" the heading.

    Its type or description may say so. Otherwise the other capitalised names of its type decide.
    """
    phrases = names.phrases
    group = _type_numbers(entities)
    telling = phrases["titled"] & (phrases["capital_share"] != UNKNOWN_CAPITAL_SHARE)
    weight = telling / np.maximum(phrases["words"], 1) ** 2
    share = np.bincount(group, weight * phrases["capital_share"]) / (np.bincount(group, weight) + 0.2)
    stated = [pc.match_substring_regex(entities[name], _PROPER_KINDS) for name in ("type", "description")]
    by_type, by_description = (column.fill_null(False).to_numpy() for column in stated)
    return ((share[group] > _PROPER_SHARE) | by_type | (by_description & phrases["titled"])) & ~phrases[
        "lower"
    ]


def _profiles(names: Text, descriptions: Text) -> Columns:
    """Per entity, the most telling words of its name, and those that its description adds."""
    parts = []
    for text in (names, descriptions):
        token = np.flatnonzero(
            (text.each("role") == CONTENT) & (text.each("shape") != NUMBER) & (text.each("length") > 2)
        )
        described = np.full(len(token), text is descriptions)
        parts.append({"entity": text.tokens.row[token], "key": text.at("key", token), "described": described})
    words = arrays.concat(parts)
    words = arrays.take(words, arrays.grouped(arrays.mix(words["key"], words["entity"]))[1])
    word, _ = arrays.grouped(words["key"])
    words["weight"] = root_weights(np.bincount(word)[word], len(names)).astype(np.float32)
    side = 2 * words["entity"] + words["described"]
    words = arrays.take(words, arrays.best_first(side, words["weight"], _PROFILE_WORDS))
    offsets = arrays.offsets_of(words.pop("entity"), len(names))
    return {f"profile_{name}": column for name, column in words.items()} | {"profile_offsets": offsets}
