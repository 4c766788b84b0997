"""Aliases, filed under a key that ignores case, endings and word order.

A key is the sum of the hashes of a phrase's roots, so the key of any stretch of text is a running sum and
leaving a word out is a subtraction.
"""

import numpy as np
import polars as pl
import pyarrow as pa

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.fuzzy import fuzzy_tables
from kgprep.linking.words import Text, text_hash
from kgprep.text.tokens import Array

NAME, ALIAS, LEARNED, UNQUALIFIED, INITIALS, SHORTENED, SWAPPED = range(7)

_COMPARED = ("key", "stems", "folded", "cased", "marks", "acronym", "lower", "loose_end")
_ANY_ORDER_ROOTS = 6  # longer aliases are found only in their own order
_GENERIC_SHARE, _GENERIC_LEAST = 0.002, 10
_RARE_ZIPF, _MOST_SHARING = 3.0, 2
_HAS_INITIALS = r"^[A-Z][a-z]+(?:(?: of| and| the)* [A-Z][a-z]+){1,3}$"
_LONGEST_SWAP_GROUP = 12
_SURE_SWAP, _SWAPS_PER_ROOT, _SWAPPED_ROOTS = 0.55, 3, 4


def build_lexicon(texts: pa.Array, entity: Array, kind: Array, filter_bytes: int | None = None) -> Columns:
    """`texts` are the aliases, and the `source_` arrays follow them.

    The `alias_` arrays are sorted by key and the `root_` arrays by hash."""
    text = Text.of(texts)
    occurrences, spellings = text.roots
    hashes = np.array([text_hash(root) for root in spellings.to_pylist()], np.uint64)
    order = np.argsort(hashes)
    hashes, spellings = hashes[order], spellings.take(order)
    row, root = occurrences["row"], np.argsort(order)[occurrences["root"]]

    in_entities = arrays.distinct(arrays.pack(root, entity[row])) >> 32
    spread = np.bincount(in_entities, minlength=len(hashes))
    entities = len(arrays.distinct(entity))
    weight = root_weights(spread, entities)

    phrases = text.phrases
    aliases = {name: phrases[name] for name in _COMPARED}
    aliases |= {"entity": entity.astype(np.int32), "kind": kind.astype(np.uint8)}
    aliases |= {"cover": np.ones(len(entity), np.float32), "source": np.arange(len(entity), dtype=np.int32)}
    generic = spread >= max(_GENERIC_LEAST, _GENERIC_SHARE * entities)
    shortened = _shortened(aliases, occurrences | {"root": root}, hashes, weight, generic)
    offsets = arrays.offsets_of(row, len(entity))
    plain = np.flatnonzero((kind[row] < UNQUALIFIED) & ~aliases["acronym"][row])
    swaps = _swaps(aliases["key"][row[plain]] - hashes[root[plain]], entity[row[plain]], root[plain], spread)
    swapped, new_pairs = _swapped(aliases, offsets, root, plain, hashes, swaps)
    aliases = arrays.take(aliases, phrases["key"] != 0)
    derived = arrays.concat([shortened, swapped])
    derived = arrays.take(derived, np.argsort(-derived["cover"], kind="stable"))
    _, once = arrays.grouped(
        np.concatenate([arrays.mix(part["key"], part["entity"]) for part in (aliases, derived)])
    )
    derived = arrays.take(derived, once[once >= len(aliases["key"])] - len(aliases["key"]))
    derived["loose_end"][:] = False
    aliases = arrays.concat([aliases, derived])
    aliases = arrays.take(aliases, np.argsort(aliases["key"], kind="stable"))

    size = filter_bytes or 1 << max(17, int(3 * len(aliases["key"])).bit_length())
    lexicon: Columns = {f"alias_{name}": column for name, column in aliases.items()}
    lexicon |= {
        "root_hash": hashes,
        "root_spread": spread.astype(np.int32),
        "root_weight": weight.astype(np.float32),
        "swap_from": hashes[swaps["from"]],
        "swap_to": hashes[swaps["to"]],
        "swap_likeness": swaps["likeness"],
        "source_bytes": text.tokens.data,
        "source_starts": text.tokens.row_start,
        "source_offsets": offsets,
        "source_roots": root.astype(np.int32),
        "key_filter": arrays.bit_set(
            np.append(aliases["key"], phrases["stems"][phrases["words"] == 1]), size
        ),
        "pair_filter": arrays.bit_set(
            np.concatenate([hashes, new_pairs, _neighbours(row, hashes[root], offsets)]), size
        ),
    }
    return lexicon | fuzzy_tables(lexicon, spellings, kind < UNQUALIFIED)


def root_weights(spread: Array, entities: int) -> Array:
    """Inverse document frequency, scaled so that a root of a single entity weighs about 1."""
    return np.log((entities + 10) / (spread + 0.5)) / np.log((entities + 10) / 1.5)


def _shortened(aliases: Columns, roots: Columns, hashes: Array, weight: Array, generic: Array) -> Columns:
    """Aliases without one generic word: "Lesch-Nyhan" for "Lesch-Nyhan syndrome"."""
    row, root, count = roots["row"], roots["root"], len(aliases["key"])
    size = np.bincount(row, minlength=count)[row]
    rare = (roots["zipf"] < _RARE_ZIPF) & ~generic[root]
    still_specific = (size > 2) | (np.bincount(row, rare, count)[row] > rare)
    is_word = roots["is_word"] & (aliases["kind"][row] < UNQUALIFIED) & ~aliases["acronym"][row]
    dropped = np.flatnonzero(generic[root] & is_word & still_specific & (size <= _ANY_ORDER_ROOTS))
    total = np.bincount(row, weight[root], count)
    shortened = arrays.take(aliases, row[dropped])
    shortened["key"] -= hashes[root[dropped]]
    shortened["cover"] = (1 - weight[root[dropped]] / total[row[dropped]]).astype(np.float32)
    shortened["kind"][:] = SHORTENED
    # A remainder that is an alias itself, or that many entities share, points to none of them.
    shortened = arrays.take(shortened, arrays.grouped(arrays.mix(shortened["key"], shortened["entity"]))[1])
    group, _ = arrays.grouped(shortened["key"])
    is_free = ~arrays.contains(np.sort(aliases["key"]), shortened["key"])
    return arrays.take(shortened, is_free & (np.bincount(group)[group] <= _MOST_SHARING))


def _swaps(frame: Array, entity: Array, root: Array, spread: Array) -> Columns:
    """Pairs of roots in which two aliases of an entity differ, as "lip cleft" and "lip fissure" do.

    `frame` is the key of an alias without that root.
    """
    frame, _ = arrays.grouped(arrays.mix(frame, entity))
    shared = np.flatnonzero(np.bincount(frame)[frame] > 1)
    once = shared[arrays.numbered(arrays.pack(frame[shared], root[shared]))[1]]
    frame, root, entity = frame[once], root[once], entity[once]
    low, high = np.searchsorted(frame, frame), np.searchsorted(frame, frame + 1)
    left, right = arrays.expand(low, np.where(high - low <= _LONGEST_SWAP_GROUP, high, 0))
    left, right = left[left != right], right[left != right]
    pair = arrays.pack(root[left], root[right])
    pair, count = np.unique(pair[arrays.grouped(arrays.mix(pair, entity[left]))[1]], return_counts=True)
    source, target = pair >> 32, pair & 0xFFFFFFFF
    likeness = 0.35 + 0.65 * np.sqrt(count / (np.sqrt(spread[source] * spread[target].astype(float)) + 2))
    swaps = {"from": source, "to": target, "likeness": likeness.astype(np.float32), "count": count}
    return arrays.take(swaps, (count > 1) & (likeness > 0.48))


def _swapped(
    aliases: Columns, offsets: Array, root: Array, places: Array, hashes: Array, swaps: Columns
) -> tuple[Columns, Array]:
    """Short aliases with the root at one of `places` swapped, and the pairs of roots that this brings."""
    swaps = arrays.take(swaps, (swaps["count"] > 2) & (swaps["likeness"] > _SURE_SWAP))
    swaps = arrays.take(swaps, arrays.best_first(swaps["from"], swaps["likeness"], _SWAPS_PER_ROOT))
    sizes = np.diff(offsets)
    row = np.repeat(np.arange(len(sizes)), sizes)
    places = places[(sizes[row[places]] > 1) & (sizes[row[places]] <= _SWAPPED_ROOTS)]
    which, swap = arrays.members(arrays.offsets_of(swaps["from"], len(hashes)), root[places])
    place, new = places[which], hashes[swaps["to"][swap]]
    swapped = arrays.take(aliases, row[place])
    swapped["key"] += new - hashes[root[place]]
    swapped["cover"] = (1 - (1 - swaps["likeness"][swap]) / sizes[row[place]]).astype(np.float32)
    swapped["kind"][:] = SWAPPED
    owner, other = arrays.members(offsets, row[place])
    return swapped, new[owner] + hashes[root[other]]


def _neighbours(row: Array, hashes: Array, offsets: Array) -> Array:
    """The sums of the pairs of roots that may stand side by side in a mention."""
    position = np.arange(len(row))
    short = np.diff(offsets)[row] <= _ANY_ORDER_ROOTS
    left, right = arrays.expand(
        position + 1, np.minimum(offsets[row + 1], np.where(short, len(row), position + 2))
    )
    return hashes[left] + hashes[right]


def alias_texts(entities: pa.Table, proper: Array) -> tuple[pa.Array, Array, Array]:
    """Every way to write each entity, with the entity and the kind of each."""

    table = pl.DataFrame(entities.select(["name", "aliases", "prior"])).with_row_index("entity")
    names = table.select("entity", text="name", kind=NAME)
    given = pl.concat(
        [names, table.select("entity", text="aliases", kind=ALIAS).explode("text")]
    ).drop_nulls()
    text = pl.col("text")
    unqualified = given.filter(text.str.contains(r"\w\w \([^()]*\)$")).with_columns(
        text.str.replace(r" \([^()]*\)$", ""), kind=UNQUALIFIED
    )
    initials = (
        table.filter(pl.Series(proper), pl.col("name").str.contains(_HAS_INITIALS))
        .sort("prior", descending=True, nulls_last=True, maintain_order=True)
        .select("entity", text=pl.col("name").str.replace_all("[^A-Z]", ""), kind=INITIALS)
        .filter(pl.int_range(pl.len()).over("text") < 5)
    )  # fmt: skip
    salts = given.filter(text.str.contains(r"(?i)^\S+ic acid$")).with_columns(
        text.str.replace(r"(?i)ic acid$", "ate"), kind=UNQUALIFIED
    )
    written = pl.concat([given, unqualified, salts, initials])
    short = written.filter(text.str.contains("^[A-Z]{2,4}$"), pl.Series(proper).gather(written["entity"]))
    written = pl.concat([written, short.with_columns(text.str.replace_all("(.)", "${1}."))])
    return (
        written["text"].to_arrow(),
        written["entity"].to_numpy().astype(np.int32),
        written["kind"].to_numpy(),
    )
