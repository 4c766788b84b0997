"""Counts from gold annotations: how often each word, phrase or entity was seen, and how often as a hit."""

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.text.tokens import Array

# What is counted. Stored indexes hold these numbers.
WORD, SENSE, PHRASE, ENTITY, SURFACE, PROPOSED, BEFORE, AFTER, FIRST, LAST, PLACED, ROOT, ROOT_SENSE = range(
    13
)


def events(topic: int, row: Array, subject: Array, hit: Array) -> Columns:
    return {"row": row.astype(np.int64), "key": arrays.mix(subject, topic), "hit": hit.astype(float)}


def count(seen: Columns, mentions: int) -> Columns:
    """A document counts once for each key, so that one long text cannot outvote the others."""
    group, once = arrays.grouped(arrays.mix(seen["key"], seen["row"]))
    share = np.bincount(group, seen["hit"]) / np.bincount(group)
    group, first = arrays.numbered(keys := seen["key"][once])
    counts = np.stack([np.bincount(group, share), np.bincount(group)], axis=1)
    return {"key": keys[first], "counts": counts.astype(np.float32), "mentions": np.array([mentions])}


def recall(memory: Columns, topic: int, subject: Array) -> tuple[Array, Array]:
    """Hits and misses."""
    counts = arrays.look_up(arrays.mix(subject, topic), memory["key"], memory["counts"]).astype(float)
    return counts[:, 0], counts[:, 1] - counts[:, 0]


def evidence(memory: Columns, topic: int, subject: Array, name: str) -> Columns:
    """Features that are zero for a subject that was never seen."""
    hits, misses = recall(memory, topic, subject)
    return {
        f"{name}_lean": 2 * (hits - misses) / (hits + misses + 1),
        f"{name}_hits": np.log1p(hits) / 2,
        f"{name}_misses": np.log1p(misses) / 2,
    }


def is_taken_in(memory: Columns, word: Array) -> Array:
    hits, misses = recall(memory, WORD, word)
    return (hits >= 0.9) & (hits > 0.1 * misses)
