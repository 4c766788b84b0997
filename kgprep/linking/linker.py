"""The engine: texts in, links out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.candidates import find_candidates
from kgprep.linking.features import Choices, describe
from kgprep.linking.floor import lift
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.mentions import Mentions, detect_mentions, given_mentions
from kgprep.linking.ranker import choose_ranker, probabilities
from kgprep.linking.schemas import CANDIDATE, mention_type
from kgprep.linking.spans import COORDINATED, follows_conjunction, overlapping
from kgprep.linking.words import CONJUNCTION, Text
from kgprep.text.tokens import Array

DETECTED_MIN_SCORE, GIVEN_MIN_SCORE = 0.4, 0.02
_GIVEN_AT_ONCE = 4000  # each has dozens of candidates
_LENGTH_BONUS = 0.03
_BEST = ("entity", "score", "how", "is_whole")

Reranker = Callable[[Text, Choices, Array, bool], tuple[Columns, Array]]


@dataclass(frozen=True)
class Linker:
    knowledge: Knowledge
    types: tuple[str, ...] = ()
    overlaps: bool = False
    min_score: float | None = None
    top_k: int = 0
    reranker: Reranker | None = None

    @cached_property
    def allowed(self) -> Array:
        entities = self.knowledge.entities
        if not self.types:
            return np.ones(len(entities), bool)
        wanted = pa.array([kind.lower() for kind in self.types])
        return pc.is_in(pc.utf8_lower(entities["type"]), wanted).to_numpy()

    @cached_property
    def _lower_case(self) -> bool:
        """Whether a lower-case word can be a mention at all."""
        return bool(self.knowledge.learned) or not self.knowledge.traits["proper"][self.allowed].all()

    def link(self, texts: pa.Array | pa.ChunkedArray, given: Columns | None = None) -> pa.Array:
        """A list of mentions for each text. `given` spans have a `row`, `start` and `end`, sorted by row."""
        if given is None:
            return self._link(Text.of(texts), None)
        firsts = arrays.offsets_of(given["row"], len(texts))
        cuts = [*np.flatnonzero(arrays.run_starts(firsts[:-1] // _GIVEN_AT_ONCE))[1:].tolist(), len(texts)]
        parts = []
        for low, high in pairwise([0, *cuts]):
            spans = arrays.take(given, np.arange(firsts[low], firsts[high]))
            parts.append(self._link(Text.of(texts[low:high]), spans | {"row": spans["row"] - low}))
        return pa.concat_arrays(parts)

    def mentions(self, text: Text, given: Columns | None) -> Mentions:
        if given is None:
            return detect_mentions(text, self.knowledge, self._lower_case)
        start, end = (text.tokens.to_bytes(given["row"], given[side]) for side in ("start", "end"))
        spans = {"row": given["row"], "start": start, "end": end, "place": np.arange(len(start))}
        return given_mentions(text, self.knowledge, arrays.take(spans, np.argsort(start, kind="stable")))

    def choices(self, text: Text, mentions: Mentions, given: bool) -> Choices:
        candidates = find_candidates(self.knowledge, mentions.phrases, self.allowed, fuzzy=given)
        return describe(text, self.knowledge, mentions, candidates, given, self.overlaps)

    def chances(self, choices: Choices, given: bool) -> Array:
        ranker = choose_ranker("given" if given else "detect", self.knowledge.weights)
        span, count = choices.rows["span"], len(choices.spans["row"])
        chance = probabilities(ranker.scores(choices.features), span, count)
        return chance if given else lift(chance, span, count, choices.rows["floor"])

    def _link(self, text: Text, given: Columns | None) -> pa.Array:
        is_given = given is not None
        choices = self.choices(text, self.mentions(text, given), is_given)
        spans, rows, chance = choices.spans, choices.rows, self.chances(choices, is_given)
        if self.reranker:
            rows, chance = self.reranker(text, choices, chance, is_given)
        rows = {name: rows[name] for name in ("span", "entity", "how", "is_whole")}
        rows = arrays.take(
            rows | {"score": chance.round(4)}, arrays.best_first(rows["span"], chance, len(chance))
        )
        offsets = arrays.offsets_of(rows["span"], len(spans["row"]))
        # A span without candidates gets a row of zeros.
        place = np.where(offsets[1:] > offsets[:-1], offsets[:-1], len(chance))
        best = {name: np.append(rows[name], np.zeros(1, rows[name].dtype))[place] for name in _BEST}
        default = GIVEN_MIN_SCORE if is_given else DETECTED_MIN_SCORE
        linked = (place < len(chance)) & (
            best["score"] >= (default if self.min_score is None else self.min_score)
        )
        kept = np.argsort(spans["place"]) if is_given else np.flatnonzero(linked)
        if not is_given and not self.overlaps:
            kept = kept[_without_overlaps(spans["first"][kept], spans["last"][kept], best["score"][kept])]

        tokens, ids, names = text.tokens, *(self.knowledge.entities[name].chunk(0) for name in ("id", "name"))
        row, start, end = (spans[name][kept] for name in ("row", "start", "end"))
        entity = pa.array(best["entity"][kept], mask=~linked[kept])
        owner, others = _other_conjuncts(text, spans, best, kept)
        columns = [
            tokens.to_characters(row, start),
            tokens.to_characters(row, end),
            tokens.slices(start, end).cast(pa.string()),
            ids.take(entity),
            names.take(entity),
            best["score"][kept],
            _lists(owner, len(kept), ids.take(others)),
        ]
        if self.top_k:
            owner, top = arrays.expand(
                offsets[kept], np.minimum(offsets[kept + 1], offsets[kept] + self.top_k)
            )
            parts = [ids.take(rows["entity"][top]), names.take(rows["entity"][top]), rows["score"][top]]
            columns.append(
                _lists(owner, len(kept), pa.StructArray.from_arrays(parts, fields=list(CANDIDATE)))
            )
        fields = list(mention_type(with_candidates=self.top_k > 0))
        return _lists(row, len(text), pa.StructArray.from_arrays(columns, fields=fields))


def _lists(owner: Array, count: int, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(arrays.offsets_of(owner, count).astype(np.int32), values)


def _other_conjuncts(text: Text, spans: Columns, best: Columns, kept: Array) -> tuple[Array, Array]:
    """For the kept spans that are linked as a coordination: (which of them, another conjunct's entity)."""
    whole = np.flatnonzero(best["how"][kept] == COORDINATED)
    first, last = spans["first"][kept[whole]], spans["last"][kept[whole]]
    owner, inner = arrays.expand(
        np.searchsorted(spans["first"], first), np.searchsorted(spans["first"], last)
    )
    own_first, own_last = spans["first"][inner], spans["last"][inner]
    is_later = (own_last == last[owner]) & (
        follows_conjunction(text, own_first) | (best["how"][inner] == COORDINATED)
    )
    is_first = (
        (own_first == first[owner])
        & (own_last < last[owner])
        & (text.at("role", own_last + 1) == CONJUNCTION)
    )
    is_other = (
        (own_last > own_first)
        & best["is_whole"][inner]
        & (best["entity"][inner] != best["entity"][kept[whole]][owner])
    )
    pairs = arrays.distinct(
        arrays.pack(whole[owner], best["entity"][inner])[(is_later | is_first) & is_other]
    )
    return pairs >> 32, pairs & 0xFFFFFFFF


def _without_overlaps(first: Array, last: Array, score: Array) -> Array:
    """Keep the best span of each clash, the longer one where they are about equal."""
    merit = score + _LENGTH_BONUS * (last - first)
    left, right = overlapping(first, last + 1)
    stronger, weaker = np.where(merit[left] >= merit[right], [left, right], [right, left])
    kept = np.ones(len(score), bool)
    while len(stronger):
        threatened = np.zeros(len(score), bool)
        threatened[weaker] = True
        kept[weaker[~threatened[stronger]]] = False
        undecided = kept[stronger] & kept[weaker]
        stronger, weaker = stronger[undecided], weaker[undecided]
    return kept
