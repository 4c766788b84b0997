"""Figures for linked, mined, mixed and enveloped text. Each reads one shard at a time."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.envelopes.visibility import visibility_mask
from kgprep.inspection.figures import Bars, Figure, Grid, HeatMap, Passage, Passages, Piece, clip
from kgprep.inspection.spans import segments
from kgprep.store.dataset import Dataset

_EXAMPLES = 8
_LONGEST_TEXT = 2500
_TOP_ENTITIES = 10
_SCORE_BINS = 10
_MASK_REACH, _MASK_TOKENS = 12, 48

Row = dict[str, Any]


def link_figures(dataset: Dataset) -> Iterator[Figure]:
    links: Counter[str] = Counter()
    scores = np.zeros(_SCORE_BINS, int)
    for shard in dataset.shards("documents", columns=["mentions"]):
        mentions = pc.list_flatten(shard["mentions"])
        mentions = mentions.filter(pc.struct_field(mentions, "entity_id").is_valid())
        links.update(_tally(pc.struct_field(mentions, "entity_id")))
        scores += np.histogram(pc.struct_field(mentions, "score").to_numpy(), _SCORE_BINS, (0, 1))[0]
    top, rows = links.most_common(_TOP_ENTITIES), _examples(dataset, "documents", "mentions")
    wanted = {key for key, _ in top} | {m["entity_id"] for row in rows for m in row["mentions"]}
    table = dataset.table("entities", columns=["id", "name", "description"])
    entities = {
        e["id"]: e for e in table.filter(pc.is_in(table["id"], pa.array(wanted, pa.string()))).to_pylist()
    }
    passages = [_linked_passage(row, entities) for row in rows]
    names = [entities[key]["name"] for key, _ in top]
    labels = {
        key: name if names.count(name) == 1 else f"{key} {name}"
        for (key, _), name in zip(top, names, strict=True)
    }
    yield Bars("Top entities", [(labels[key], count) for key, count in top])
    yield Bars("Link scores", [(f"{n / 10:.1f} to {(n + 1) / 10:.1f}", int(c)) for n, c in enumerate(scores)])
    yield Passages("Linked text", passages, "Point at a highlight for its entity and score.")


def _linked_passage(row: Row, entities: dict[str, Row]) -> Passage:
    shown = [mention for mention in row["mentions"] if mention["end"] <= _LONGEST_TEXT]
    pieces = []
    for text, mentions in segments(clip(row["text"], _LONGEST_TEXT), shown):
        linked = [mention for mention in mentions if mention["entity_id"]]
        tips = [_tip(mention, entities[mention["entity_id"]]) for mention in linked]
        style = "knowledge" if linked else "unlinked" if mentions else ""
        pieces.append(Piece(text, style, "\n".join(tips).strip()))
    named = [entities[key] for key in dict.fromkeys(mention["entity_id"] for mention in shown) if key]
    return Passage(row["id"], pieces, [(e["name"], clip(e["description"] or e["id"], 200)) for e in named])


def _tip(mention: Row, entity: Row) -> str:
    return f"{entity['name']} ({entity['id']}), score {mention['score']:.2f}\n{entity['description'] or ''}"


def task_figures(dataset: Dataset) -> Iterator[Figure]:
    mix: Counter[str] = Counter()
    examples: dict[str, list[list[str]]] = {}
    for shard in dataset.shards("tasks", columns=["type", "subtype", "cue", "question", "answer"]):
        kinds = pc.binary_join_element_wise(shard["type"], shard["subtype"], ": ")
        mix.update(_tally(kinds))
        for kind in mix.keys() - examples.keys():
            rows = shard.filter(pc.equal(kinds, kind)).slice(0, 2).to_pylist()
            examples[kind] = [
                [kind, r["cue"] or "", clip(r["question"], 500), clip(r["answer"], 400)] for r in rows
            ]
    yield Bars("Task mix", mix.most_common())
    rows = [row for kind in sorted(examples) for row in examples[kind]]
    yield Grid("Example tasks", ["task", "cue", "question", "answer"], rows)
    yield _plain_passages(dataset)


def mix_figures(dataset: Dataset) -> Iterator[Figure]:
    tokens: Counter[str] = Counter()
    for shard in dataset.shards("texts", columns=["source", "tokens"]):
        sums = shard.group_by("source").aggregate([("tokens", "sum")]).to_pydict()
        tokens.update(dict(zip(sums["source"], sums["tokens_sum"], strict=True)))
    yield Bars("Tokens by source", tokens.most_common())
    yield _plain_passages(dataset)


def _plain_passages(dataset: Dataset) -> Passages:
    rows = dataset.head(_EXAMPLES // 2, "texts").to_pylist()
    return Passages(
        "Passages", [Passage(row["id"], [Piece(clip(row["text"], 4 * _LONGEST_TEXT))]) for row in rows]
    )


def envelope_figures(dataset: Dataset) -> Iterator[Figure]:
    rows = _examples(dataset, "envelopes", "prompts")
    passages = [Passage(row["id"], _prompted_pieces(row)) for row in rows]
    yield Passages("Envelopes", passages, "Knowledge prompts are green, and label prompts amber.")
    if rows:
        yield _mask(min(rows, key=lambda row: len(row["prompted"])))


def _prompted_pieces(row: Row) -> list[Piece]:
    text, pieces = clip(row["prompted"], _LONGEST_TEXT), []
    for prompt in row["prompts"]:
        before, found, after = text.partition(prompt["text"])
        if found:
            pieces += [Piece(before), Piece(found, prompt["source"])]
            text = after
    return [*pieces, Piece(text)]


def _mask(row: Row) -> HeatMap:
    tokenised = "input_ids" in row
    row = row if tokenised else _as_words(row)
    # A prompt's positions follow its mention's, so this shows the first one wherever its tokens stand.
    middle = min((span["end"] for span in row["mention_positions"]), default=0)
    shown = np.flatnonzero(np.abs(np.array(row["position_ids"], int) - middle) <= _MASK_REACH)[:_MASK_TOKENS]
    labels = (
        row["words"]
        if not tokenised
        else [
            f"{f'prompt {prompt}' if prompt else 'text'} @ {position}"
            for prompt, position in zip(row["prompt_ids"], row["position_ids"], strict=True)
        ]
    )
    mask = visibility_mask(row)[np.ix_(shown, shown)]
    unit = "token (with its position)" if tokenised else "word, as this dataset has no tokenizer"
    caption = f"Row {row['id']}. Each line is one {unit}; a dark cell is one that it attends to."
    return HeatMap(
        "Attention mask", [clip(labels[n], 20) for n in shown], mask.astype(float).tolist(), caption
    )


def _as_words(row: Row) -> Row:
    """The token columns that a tokenizer splitting at spaces would give, each prompt after its mention."""
    text, prompts = row["text"], row["prompts"]
    cuts = sorted({0, len(text), *(prompt[side] for prompt in prompts for side in ("start", "end"))})
    words: list[tuple[str, int, int]] = []
    position_at, position = {0: 0}, 0
    for start, end in pairwise(cuts):
        for word in text[start:end].split():
            words.append((word, position, 0))
            position += 1
        position_at[end] = position
        for number, prompt in enumerate(prompts, 1):
            if prompt["end"] == end:
                words += [(word, position + n, number) for n, word in enumerate(prompt["text"].split())]
    spans = [{side: position_at[prompt[side]] for side in ("start", "end")} for prompt in prompts]
    columns = {
        name: [word[n] for word in words] for n, name in enumerate(("words", "position_ids", "prompt_ids"))
    }
    return row | columns | {"mention_positions": spans}


def _examples(dataset: Dataset, table: str, spans: str) -> list[Row]:
    """The first rows that have something to show."""
    for shard in dataset.shards(table):
        if (
            rows := shard.filter(pc.greater(pc.list_value_length(shard[spans]), 0))
            .slice(0, _EXAMPLES)
            .to_pylist()
        ):
            return list(rows)
    return list(dataset.head(_EXAMPLES, table).to_pylist())


def _tally(column: pa.ChunkedArray) -> dict[str, int]:
    counted = pc.value_counts(column)
    return dict(zip(counted.field("values").to_pylist(), counted.field("counts").to_pylist(), strict=True))
