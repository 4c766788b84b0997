"""Learning from gold annotations: new aliases, counts, and the rankers' weights."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from kgprep.linking import arrays, memory
from kgprep.linking.arrays import Columns
from kgprep.linking.features import Choices, span_subjects
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.lexicon import LEARNED, build_lexicon
from kgprep.linking.linker import Linker
from kgprep.linking.ranker import Examples, choose_ranker, fit
from kgprep.linking.spans import overlapping
from kgprep.linking.words import Text
from kgprep.text.tokens import Array

_FOLDS = 8
_MOST_EXAMPLES = 20_000  # mentions; more would slow the fit and hardly move the weights
_STIFFNESS, _STEPS = 25.0, 100
_LEAST_TRUST, _GOLD_TO_HALVE = 0.3, 500


@dataclass(frozen=True)
class Gold:
    """`answers` has a `row`, `start`, `end` and `entity` (or -1) per id of each mention, sorted by row."""

    texts: pa.Array
    answers: Columns

    def rows(self, keep: Array) -> "Gold":
        answers = arrays.take(self.answers, keep[self.answers["row"]])
        return Gold(self.texts.filter(keep), answers | {"row": (np.cumsum(keep) - 1)[answers["row"]]})

    def spans(self) -> Columns:
        """Each annotated span once, in order."""
        answers = self.answers
        order = np.lexsort((answers["end"], answers["start"], answers["row"]))
        spans = {name: answers[name][order] for name in ("row", "start", "end")}
        return arrays.take(spans, np.any([arrays.run_starts(column) for column in spans.values()], axis=0))

    def in_bytes(self, text: Text) -> Columns:
        answers = self.answers
        return answers | {
            side: text.tokens.to_bytes(answers["row"], answers[side]) for side in ("start", "end")
        }

    def is_nested(self) -> bool:
        spans = self.spans()
        inner, _ = overlapping(*(arrays.pack(spans["row"], spans[side]) for side in ("start", "end")))
        return len(inner) > 0.02 * len(spans["row"])


def train(knowledge: Knowledge, gold: Gold, types: tuple[str, ...] = ()) -> Knowledge:
    linker = Linker(replace(knowledge, learned={}, memory={}, weights={}), types, overlaps=gold.is_nested())
    trained, examples = cross_examples(linker, gold)
    weights: Columns = {}
    # The more gold there is, the less the shipped weights have to say.
    trust = _LEAST_TRUST + (1 - _LEAST_TRUST) / (1 + len(gold.answers["row"]) / _GOLD_TO_HALVE)
    for task, parts in examples.items():
        if any(len(part.span) for part in parts):
            shipped = choose_ranker(task, {})
            start = replace(shipped, inputs=shipped.inputs * trust, outputs=shipped.outputs * trust)
            weights |= fit(parts, start, _STIFFNESS, _STEPS).to_columns(task)
    return replace(trained, weights=weights)


def cross_examples(linker: Linker, gold: Gold) -> tuple[Knowledge, dict[str, list[Examples]]]:
    """The knowledge with all of the gold learned, and examples from documents held out of that in turn.

    A ranker that saw documents whose aliases had been learned would take every new alias for certain.
    """
    knowledge, text = linker.knowledge, Text.of(gold.texts)
    answers = gold.in_bytes(text)
    surfaces = text.tokens.slices(answers["start"], answers["end"])
    seen = _gold_events(text, answers, Text.of(surfaces))

    def learned_from(rows: Array) -> Knowledge:
        used = rows[answers["row"]] & (answers["entity"] >= 0)
        if not used.any():
            return knowledge
        distinct = pa.table({"text": surfaces, "entity": answers["entity"]}).filter(used)
        distinct = distinct.group_by(["text", "entity"], use_threads=False).aggregate([])
        entity, size = distinct["entity"].to_numpy(), len(knowledge.lexicon["key_filter"])
        lexicon = build_lexicon(distinct["text"], entity, np.full(len(entity), LEARNED), size)
        counts = memory.count(arrays.take(seen, rows[seen["row"]]), used.sum())
        return replace(knowledge, learned=lexicon, memory=counts)

    everything = np.ones(len(text), bool)
    seen = arrays.concat(
        [seen, *_span_events(replace(linker, knowledge=learned_from(everything)), text, answers)]
    )
    examples: dict[str, list[Examples]] = {"given": [], "detect": []}
    folds = max(_FOLDS, _FOLDS * len(answers["row"]) // _MOST_EXAMPLES)
    for fold in range(min(_FOLDS, len(text))):
        held_out = np.arange(len(text)) % folds == fold
        for task, part in make_examples(
            replace(linker, knowledge=learned_from(~held_out)), gold.rows(held_out)
        ).items():
            examples[task].append(part)
    return learned_from(everything), examples


def make_examples(linker: Linker, gold: Gold) -> dict[str, Examples]:
    text = Text.of(gold.texts)
    answers, examples = gold.in_bytes(text), {}
    for task, given in (("given", gold.spans()), ("detect", None)):
        choices = linker.choices(text, linker.mentions(text, given), given is not None)
        examples[task] = Examples.of(
            choices.features, choices.rows["span"], is_right(choices.spans, choices.rows, answers)
        )
    return examples


def is_right(spans: Columns, rows: Columns, answers: Columns) -> Array:
    wanted = arrays.mix(arrays.pack(answers["start"], answers["end"]), answers["entity"])
    offered = arrays.mix(arrays.pack(spans["start"], spans["end"])[rows["span"]], rows["entity"])
    return arrays.contains(np.sort(wanted), offered)


def _gold_events(text: Text, answers: Columns, surfaces: Text) -> Columns:
    tokens, row, entity, stems = text.tokens, answers["row"], answers["entity"], surfaces.phrases["stems"]
    inside = np.zeros(len(tokens.word), bool)
    first, after = (
        np.searchsorted(tokens.start, answers["start"]),
        np.searchsorted(tokens.start, answers["end"]),
    )
    inside[arrays.expand(first, after)[1]] = True
    known, owner, words = entity >= 0, surfaces.tokens.row, surfaces.each("key")
    return arrays.concat(
        [
            memory.events(memory.WORD, tokens.row, text.each("stem"), inside),
            memory.events(memory.SENSE, row, arrays.mix(stems, entity), known),
            memory.events(memory.PHRASE, row, stems, known),
            memory.events(memory.ENTITY, row, entity, known),
            memory.events(memory.ROOT, row[owner], words, known[owner]),
            memory.events(memory.ROOT_SENSE, row[owner], arrays.mix(words, entity[owner]), known[owner]),
        ]
    )


def _span_events(linker: Linker, text: Text, answers: Columns) -> list[Columns]:
    """Which of the spans that detection proposes were annotated."""
    mentions = linker.mentions(text, None)
    choices: Choices = linker.choices(text, mentions, given=False)
    spans, rows = choices.spans, choices.rows
    known = arrays.take(answers, answers["entity"] >= 0)
    annotated = np.isin(arrays.pack(spans["start"], spans["end"]), arrays.pack(known["start"], known["end"]))
    # A span inside a longer mention was not turned down, so it says nothing about its words.
    covered = np.zeros(len(text.tokens.data) + 1, bool)
    covered[arrays.expand(known["start"], known["end"])[1]] = True
    telling = annotated | ~(covered[spans["start"]] & covered[spans["end"] - 1])
    events = []
    for topic, subject in span_subjects(text, spans, mentions.phrases.phrases).values():
        keep = telling | (topic != memory.SURFACE)
        events.append(memory.events(topic, spans["row"][keep], subject[keep], annotated[keep]))
    top = arrays.take(rows, arrays.best_first(rows["span"], rows["fit"], 1))
    return [
        *events,
        memory.events(memory.PROPOSED, spans["row"][telling], top["entity"][telling], annotated[telling]),
    ]
