"""Fit the rankers that kgprep ships, or check how they carry over to a set they have not seen.

    python -m benchmarks.linking_weights DATA [--leave-one-out | --neural]

The examples come from the train splits, and from the dev split of GSC+, which has no other.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgprep.ledger import Ledger
from kgprep.linking import ranker, sources
from kgprep.linking.knowledge import build_knowledge
from kgprep.linking.linker import Linker
from kgprep.linking.ranker import BIAS, Examples, Ranker
from kgprep.linking.training import Gold, cross_examples, make_examples
from kgprep.options import InputOptions
from kgprep.readers.reader import Reader

SETS = {
    "ncbi-disease": {},
    "bc5cdr": {"types": ("chemical", "disease")},
    "gsc-plus": {"overlaps": True},
    "toponyms": {},
}
WEIGHTS = Path(ranker.__file__).with_name(ranker.WEIGHTS_FILE)
HIDDEN, STIFFNESS, STEPS = 16, 6.0, 250
FEW_DOCUMENTS = 16

# Where the fit starts and what it is pulled towards, so that evidence that only one set offers still counts
# when that set is left out.
COMMON_SENSE = {
    "quality": 4, "behind": -2, "same_words": 0.5, "overridden": -3, "uncovered": -2, "shortened": -1,
    "rivals": -0.5, "fame": 1, "prior_behind": -1, "agreement": 1, "name_seen": 0.5, "description_word": 1.5,
    "description_near": 2, "description_vote": 1, "sense_share": 1, "other_senses": -0.5,
}  # fmt: skip
STARTS = {
    "given": COMMON_SENSE | {BIAS: -3},
    "detect": COMMON_SENSE
    | {BIAS: -3.5, "inside_longer": -3, "surface_rarest": -1, "surface_span_lean": 1, "initials": -1}
    | {"usually_capital_before": -1, "usually_capital_after": -1, "usually_placed": 0.5},
}

Parts = dict[str, list[Examples]]


def read_set(data: Path, name: str, split: str) -> tuple[pa.Table, pa.Table]:
    reader = Reader(InputOptions(), Ledger())
    folder = data / "linking" / name
    gold = folder / f"{split}.jsonl"
    gold = gold if gold.exists() else folder / "dev.jsonl"
    return sources.read_entities(reader, folder / "kb.jsonl.gz"), sources.read_gold(reader, gold)


def collect(linker: Linker, gold: Gold, table: pa.Table) -> Parts:
    """Examples of the ways kgprep is used: untrained, trained on all or on little, and with a small base."""
    parts: Parts = {"given": [], "detect": []}
    share = (3000 / len(gold.answers["row"])) ** 0.6

    def add(task: str, part: Examples, weight: float) -> None:
        parts[task].append(replace(part, weight=part.weight * weight * share))

    rows, random = np.arange(len(gold.texts)), np.random.default_rng(0)
    for task, part in make_examples(linker, gold).items():
        add(task, part, 1)
    for documents in (
        rows % 2 == 0,
        rows < FEW_DOCUMENTS,
        (rows >= FEW_DOCUMENTS) & (rows < FEW_DOCUMENTS + 4),
    ):
        for task, found in cross_examples(linker, gold.rows(documents))[1].items():
            for part in found:
                add(task, part, 0.7)
    entities = linker.knowledge.entities
    for documents, size in ((rows % 8 == 1, 300), (rows % 8 == 2, 3000)):
        linked = gold.rows(documents).answers["entity"]
        wanted = np.append(
            random.permutation(np.unique(linked[linked >= 0]))[:size], random.choice(len(entities), size // 3)
        )
        small = replace(linker, knowledge=build_knowledge(entities.take(np.unique(wanted))))
        few = sources.resolve_gold(table.filter(documents), small.knowledge.entities)
        for task, part in make_examples(small, few).items():
            add(task, part, 1)
    return parts


def start(task: str) -> Ranker:
    random = np.random.default_rng(0)
    inputs = random.normal(0, 0.1, (len(STARTS[task]), 1 + HIDDEN))
    inputs[:, 0] = list(STARTS[task].values())
    return Ranker(np.array(list(STARTS[task])), inputs, np.resize([0.1, -0.1], HIDDEN))


def fit_all(sets: list[Parts]) -> dict[str, Ranker]:
    return {
        task: ranker.fit([part for parts in sets for part in parts[task]], start(task), STIFFNESS, STEPS)
        for task in STARTS
    }


def save(rankers: dict[str, Ranker]) -> None:
    weights = json.loads(WEIGHTS.read_text("utf-8")) if WEIGHTS.exists() else {}
    weights |= {task: fitted.to_json() for task, fitted in rankers.items()}
    WEIGHTS.write_text(json.dumps(weights).replace('], "', '],\n"') + "\n", "utf-8")
