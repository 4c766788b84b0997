"""Aliases that resemble a phrase without matching it.

Each root of the phrase is widened to the roots that are spelled like it or that the knowledge base uses in
its place. Aliases are retrieved by those, and then aligned with the phrase root by root.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.words import Text, text_hash
from kgprep.text.tokens import Array

_LEAST_LIKENESS, _MOST_ALIKE = 0.42, 12

_LONGEST_POSTING = 6000  # commoner roots count in the alignment, but retrieve nothing
_RETRIEVED = 50
_MOST_ROOTS = 24
_CHUNK = 256


def fuzzy_tables(lexicon: Columns, spellings: pa.Array, searchable: Array) -> Columns:
    """The lexicon's arrays for fuzzy search: aliases by root, and roots by trigram."""
    alias = np.flatnonzero(searchable[lexicon["alias_source"]] & (lexicon["alias_cover"] == 1))
    owner, place = arrays.members(lexicon["source_offsets"], lexicon["alias_source"][alias])
    row, root = alias[owner], lexicon["source_roots"][place]
    postings = arrays.distinct(arrays.pack(root, row))
    speller, gram = _trigrams(spellings)
    by_gram = np.sort(arrays.pack(gram, speller))
    gram_starts = np.flatnonzero(arrays.run_starts(by_gram >> 32))
    norm = np.sqrt(np.bincount(row, lexicon["root_weight"][root] ** 2, len(lexicon["alias_key"])))
    return {
        "alias_norm": norm.astype(np.float32),
        "posting_offsets": arrays.offsets_of(postings >> 32, len(spellings)).astype(np.int32),
        "posting_aliases": postings.astype(np.int32),
        "root_grams": np.bincount(speller, minlength=len(spellings)).astype(np.int32),
        "gram_codes": by_gram[gram_starts] >> 32,
        "gram_offsets": np.append(gram_starts, len(by_gram)).astype(np.int32),
        "gram_roots": by_gram.astype(np.int32),
    }


def _trigrams(spellings: pa.Array) -> tuple[Array, Array]:
    """The distinct byte trigrams of each root. Its start counts for more than its end."""
    padded = pc.binary_join_element_wise("  ", spellings, " ", "")
    data = np.frombuffer("".join(padded.to_pylist()).encode(), np.uint8).astype(np.int64)
    ends = np.cumsum(sizes := pc.binary_length(padded).to_numpy())
    owner, at = arrays.expand(ends - sizes, ends - 2)
    pairs = arrays.distinct(arrays.pack(owner, data[at] << 16 | data[at + 1] << 8 | data[at + 2]))
    return pairs >> 32, pairs & 0xFFFFFF


class FuzzySearch:
    """A set of phrases against one lexicon. `lexicons` lend their swaps, and the first its root weights."""

    def __init__(self, queries: Text, lexicon: Columns, lexicons: list[Columns]) -> None:
        self.lexicon, self.count = lexicon, len(queries)
        roots, spellings = queries.roots
        rank = np.arange(len(roots["row"])) - arrays.offsets_of(roots["row"], self.count)[roots["row"]]
        self.roots = roots = arrays.take(roots, rank < _MOST_ROOTS)
        self.offsets = arrays.offsets_of(roots["row"], self.count)
        hashes = np.array([text_hash(root) for root in spellings.to_pylist()], np.uint64)
        known = lexicons[0]["root_hash"], lexicons[0]["root_weight"]
        self.root_weight = lexicon["root_weight"]
        if lexicon is not lexicons[0]:
            self.root_weight = arrays.look_up(lexicon["root_hash"], *known, default=1)
        # An everyday word says little, even where the knowledge base hardly uses it.
        everyday = np.clip(1.45 - 0.17 * roots["zipf"].astype(float), 0.2, 1)
        self.weight = np.minimum(arrays.look_up(hashes, *known, default=1)[roots["root"]], everyday)
        self.pairs, self.likeness = self._widen(spellings, hashes, lexicons)

    def _widen(self, spellings: pa.Array, hashes: Array, lexicons: list[Columns]) -> tuple[Array, Array]:
        """Sorted (query root, lexicon root) pairs, and how alike each is."""
        lexicon = self.lexicon
        speller, gram = _trigrams(spellings)
        sizes = np.bincount(speller, minlength=len(spellings))
        found, code = arrays.join(gram, lexicon["gram_codes"])
        postings = lexicon["gram_offsets"], lexicon["gram_roots"], len(lexicon["root_hash"])
        parts = []
        for own, root, shared in _products(speller[found], code, np.ones(len(code)), *postings):
            own, root, shared = (column[shared >= 3] for column in (own, root, shared))
            likeness = shared / np.sqrt(sizes[own] * lexicon["root_grams"][root])
            close = np.flatnonzero(likeness >= _LEAST_LIKENESS)
            close = close[np.argsort(root[close], kind="stable")]
            close = close[arrays.best_first(own[close], likeness[close], _MOST_ALIKE)]
            parts.append({"pair": arrays.pack(own[close], root[close]), "likeness": likeness[close]})
        own, root = arrays.join(hashes, lexicon["root_hash"])
        parts.append({"pair": arrays.pack(own, root), "likeness": np.ones(len(own))})
        for other in lexicons:
            own, swap = arrays.join(hashes, other["swap_from"])
            found, root = arrays.join(other["swap_to"][swap], lexicon["root_hash"])
            parts.append(
                {"pair": arrays.pack(own[found], root), "likeness": other["swap_likeness"][swap[found]]}
            )
        alike = arrays.concat(parts)
        group, first = arrays.numbered(alike["pair"])
        return alike["pair"][first], arrays.group_max(group, alike["likeness"], len(first))

    def retrieve(self, allowed: Array) -> tuple[Array, Array]:
        """(query, alias) pairs, by a cosine over the widened roots."""
        lexicon, roots = self.lexicon, self.roots
        own, pair = arrays.join(roots["root"].astype(np.int64), self.pairs >> 32)
        query, root = roots["row"][own], self.pairs[pair] & 0xFFFFFFFF
        posted = lexicon["posting_offsets"][root + 1] - lexicon["posting_offsets"][root]
        shortest = -arrays.group_max(query, -posted, self.count, -np.inf)
        value = self.weight[own] * self.likeness[pair] ** 2 * self.root_weight[root]
        use = posted <= np.maximum(_LONGEST_POSTING, shortest[query])
        postings = lexicon["posting_offsets"], lexicon["posting_aliases"], len(lexicon["alias_key"])
        queries, aliases = [np.zeros(0, int)], [np.zeros(0, int)]
        for own, alias, dot in _products(query[use], root[use], value[use], *postings):
            score = dot / lexicon["alias_norm"][alias] * allowed[lexicon["alias_entity"][alias]]
            close = np.flatnonzero(score > 0.4 * arrays.group_max(own, score, self.count)[own])
            close = close[np.argsort(alias[close], kind="stable")]
            close = close[arrays.best_first(own[close], score[close], _RETRIEVED)]
            queries.append(own[close])
            aliases.append(alias[close])
        return np.concatenate(queries), np.concatenate(aliases)

    def align(self, query: Array, alias: Array) -> tuple[Columns, Columns]:
        """How well each pair's roots find partners, and the same for each query root by itself."""
        lexicon, count = self.lexicon, len(query)
        q_pair, q_place = arrays.members(self.offsets, query)
        start = lexicon["source_offsets"][lexicon["alias_source"][alias]]
        end = np.minimum(lexicon["source_offsets"][lexicon["alias_source"][alias] + 1], start + _MOST_ROOTS)
        a_pair, a_place = arrays.expand(start, end)
        a_root, a_offsets = lexicon["source_roots"][a_place], arrays.offsets_of(a_pair, count)
        left, right = arrays.members(a_offsets, q_pair)
        keys = arrays.pack(self.roots["root"][q_place][left], a_root[right])
        likeness = arrays.look_up(keys, self.pairs, self.likeness)
        q_best = arrays.group_max(left, likeness, len(q_pair))
        a_best = arrays.group_max(right, likeness, len(a_pair))
        q_weight, a_weight = self.weight[q_place], self.root_weight[a_root]
        q_total = arrays.group_sum(q_pair, q_weight, count) + 1e-9
        a_total = arrays.group_sum(a_pair, a_weight, count) + 1e-9
        is_last = q_place + 1 == self.offsets[query + 1][q_pair]
        pairs = {
            "query_cover": arrays.group_sum(q_pair, q_weight * q_best, count) / q_total,
            "alias_cover": arrays.group_sum(a_pair, a_weight * a_best, count) / a_total,
            "query_verbatim": arrays.group_sum(q_pair, q_weight * (q_best == 1), count) / q_total,
            "query_miss": arrays.group_max(q_pair, q_weight * (1 - q_best), count),
            "alias_miss": arrays.group_max(a_pair, a_weight * (1 - a_best), count),
            "query_unmatched": np.log1p(arrays.group_sum(q_pair, q_best == 0, count)),
            "alias_unmatched": np.log1p(arrays.group_sum(a_pair, a_best == 0, count)),
            "head_match": arrays.group_max(q_pair, q_best * is_last, count),
        }
        return pairs, {"pair": q_pair, "place": q_place, "share": q_weight * q_best / q_total[q_pair]}


def _products(row: Array, column: Array, value: Array, offsets: Array, posted: Array, width: int) -> Any:
    """The (row, column, value) of a sparse matrix times a table of postings, a few rows at a time."""
    from scipy.sparse import csr_array

    if not len(row):
        return
    used = arrays.distinct(column)
    owner, place = arrays.members(offsets, used)
    right = csr_array(
        (np.ones(len(place)), posted[place], arrays.offsets_of(owner, len(used))), (len(used), width)
    )
    left = csr_array((value, (row, np.searchsorted(used, column))), (row.max() + 1, len(used)))
    for first in range(0, left.shape[0], _CHUNK):
        product = (left[first : first + _CHUNK] @ right).tocoo()
        yield product.row + first, product.col, product.data
