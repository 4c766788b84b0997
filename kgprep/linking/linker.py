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
from kgprep.linking.schemas import CANDIDATE, MENTION
from kgprep.linking.spans import COORDINATED, overlapping
from kgprep.linking.words import Text
from kgprep.text.tokens import Array

DETECTED_MIN_SCORE, GIVEN_MIN_SCORE = 0.4, 0.02
_GIVEN_AT_ONCE = 4000  # each has dozens of candidates
_LENGTH_BONUS = 0.03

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
        """A list of mentions for each text. `given` spans have a `row`, `start` and `end`, in order of row."""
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
        rows = arrays.take(
            rows | {"score": chance.round(4)}, arrays.best_first(rows["span"], chance, len(chance))
        )
        default = GIVEN_MIN_SCORE if is_given else DETECTED_MIN_SCORE
        offsets = arrays.offsets_of(rows["span"], len(spans["row"]))
        has_candidate = offsets[1:] > offsets[:-1]
        score = np.append(rows["score"], 0)[offsets[:-1]] * has_candidate
        linked = has_candidate & (score >= (default if self.min_score is None else self.min_score))
        kept = np.argsort(spans["place"]) if is_given else np.flatnonzero(linked)
        if not is_given and not self.overlaps:
            kept = kept[_without_overlaps(arrays.take(spans, kept), score[kept])]
        return self._to_arrow(
            text, arrays.take(spans | {"score": score, "linked": linked}, kept), rows, offsets, kept
        )

    def _to_arrow(self, text: Text, spans: Columns, rows: Columns, offsets: Array, kept: Array) -> pa.Array:
        tokens, ids, names = text.tokens, *(self.knowledge.entities[name].chunk(0) for name in ("id", "name"))
        entity = pa.array(np.append(rows["entity"], 0)[offsets[kept]], mask=~spans["linked"])
        columns = {
            "start": tokens.to_characters(spans["row"], spans["start"]),
            "end": tokens.to_characters(spans["row"], spans["end"]),
            "text": tokens.slices(spans["start"], spans["end"]).cast(pa.string()),
            "entity_id": ids.take(entity),
            "name": names.take(entity),
            "score": spans["score"],
        }
        owner, row = arrays.members(offsets, kept)
        other = _other_conjuncts(rows, owner, row, offsets[kept]) if len(row) else row
        columns["other_ids"] = _lists(owner[other], len(kept), ids.take(rows["entity"][row[other]]))
        fields = list(MENTION)
        if self.top_k:
            top = row - offsets[kept][owner] < self.top_k
            entities = rows["entity"][row[top]]
            parts = [ids.take(entities), names.take(entities), pa.array(rows["score"][row[top]])]
            listed = pa.StructArray.from_arrays(parts, fields=list(CANDIDATE))
            columns["candidates"] = _lists(owner[top], len(kept), listed)
            fields.append(pa.field("candidates", pa.list_(CANDIDATE)))
        return _lists(
            spans["row"], len(text), pa.StructArray.from_arrays(list(columns.values()), fields=fields)
        )


def _lists(owner: Array, count: int, values: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(arrays.offsets_of(owner, count).astype(np.int32), values)


def _other_conjuncts(rows: Columns, owner: Array, row: Array, best: Array) -> Array:
    """Where a coordination is linked to one conjunct, the best exact candidates of the others."""
    query, winner = rows["query"][row], best[owner]
    others = (
        (rows["how"][row] == COORDINATED)
        & (rows["how"][winner] == COORDINATED)
        & (query != rows["query"][winner])
    )
    at = np.flatnonzero(others & (rows["fit"][row] > 0.85))
    group, _ = arrays.numbered(arrays.pack(owner[at], query[at]))
    return np.sort(at[arrays.best_first(group, rows["score"][row[at]], 1)])


def _without_overlaps(spans: Columns, score: Array) -> Array:
    """Keep the best span of each clash, the longer one where they are about equal."""
    merit = score + _LENGTH_BONUS * (spans["last"] - spans["first"])
    left, right = overlapping(spans["first"], spans["last"] + 1)
    stronger, weaker = np.where(merit[left] >= merit[right], [left, right], [right, left])
    kept = np.ones(len(score), bool)
    while len(stronger):
        threatened = np.zeros(len(score), bool)
        threatened[weaker] = True
        kept[weaker[~threatened[stronger]]] = False
        undecided = kept[stronger] & kept[weaker]
        stronger, weaker = stronger[undecided], weaker[undecided]
    return kept
