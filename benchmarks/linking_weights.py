"""Fit the rankers that kgprep ships, or check how they carry over to a set they have not seen.

    python -m benchmarks.linking_weights DATA [--leave-one-out]

FITTED_ON says which splits the examples come from. GSC+ has only a dev split, and the toponyms' train split
has hardly any of the small places that only context can tell apart.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from kgprep.ledger import Ledger
from kgprep.linking import arrays, ranker, sources
from kgprep.linking.knowledge import build_knowledge
from kgprep.linking.linker import Linker
from kgprep.linking.ranker import BIAS, Examples, Ranker
from kgprep.linking.training import cross_examples, make_examples
from kgprep.options import InputOptions
from kgprep.readers.reader import Reader

SETS = {
    "ncbi-disease": {},
    "bc5cdr": {"types": ("chemical", "disease")},
    "gsc-plus": {"overlaps": True},
    "toponyms": {},
}
FITTED_ON = {
    "ncbi-disease": ["train"],
    "bc5cdr": ["train"],
    "gsc-plus": ["dev"],
    "toponyms": ["dev", "train"],
}
WEIGHTS = Path(ranker.__file__).with_name(ranker.WEIGHTS_FILE)
HIDDEN, STIFFNESS, STEPS = 16, 15.0, 200
FEW_DOCUMENTS = 16

# Where the fit starts and what it is pulled towards, so that evidence that only one set offers still counts
# when that set is left out.
COMMON_SENSE = {
    "quality": 4, "behind": -2, "same_words": 0.5, "overridden": -3, "uncovered": -2, "shortened": -1,
    "rivals": -0.5, "fame": 1, "prior_behind": -1, "agreement": 1, "name_seen": 0.5, "description_word": 2,
    "description_near": 3, "description_vote": 2, "sense_share": 1, "other_senses": -0.5,
}  # fmt: skip
STARTS = {
    "given": COMMON_SENSE | {BIAS: -3},
    "detect": COMMON_SENSE
    | {BIAS: -3.5, "inside_longer": -3, "surface_rarest": -1, "surface_span_lean": 1, "initials": -1}
    | {"usually_capital_before": -1, "usually_capital_after": -1, "usually_placed": 0.5},
}

Parts = dict[str, list[Examples]]


def read_gold(data: Path, name: str, *splits: str) -> pa.Table:
    files = [data / "linking" / name / f"{split}.jsonl" for split in splits]
    return sources.read_gold(Reader(InputOptions(), Ledger()), files)


def build_linker(data: Path, name: str) -> Linker:
    entities = sources.read_entities(
        Reader(InputOptions(), Ledger()), data / "linking" / name / "kb.jsonl.gz"
    )
    return Linker(build_knowledge(entities), **SETS[name])


def collect(linker: Linker, table: pa.Table) -> Parts:
    """Examples of the ways kgprep is used: untrained, trained on all or on little, and with a lesser base."""
    parts: Parts = {"given": [], "detect": []}
    gold = sources.resolve_gold(table, linker.knowledge.entities)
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
    bare = entities
    for name in ("prior", "type"):
        place = entities.schema.get_field_index(name)
        bare = bare.set_column(place, name, pa.nulls(len(entities), entities[name].type))
    for documents, size, base in (
        (rows % 8 == 1, 300, entities),
        (rows % 8 == 2, 3000, entities),
        (rows % 4 == 3, 30_000, bare),
    ):
        linked = gold.rows(documents).answers["entity"]
        wanted = np.append(
            random.permutation(np.unique(linked[linked >= 0]))[:size], random.choice(len(entities), size // 3)
        )
        small = replace(linker, knowledge=build_knowledge(base.take(np.unique(wanted))))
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
    weights = {task: fitted.to_json() for task, fitted in rankers.items()}
    WEIGHTS.write_text(json.dumps(weights).replace('], "', '],\n"') + "\n", "utf-8")


def score(linker: Linker, table: pa.Table) -> str:
    entities = linker.knowledge.entities
    gold, figures = sources.resolve_gold(table, entities), []
    known = arrays.take(gold.answers, gold.answers["entity"] >= 0)
    columns = [known[name].tolist() for name in ("row", "start", "end")]
    wanted = set(zip(*columns, entities["id"].take(known["entity"]).to_pylist(), strict=True))
    mentions = len(gold.spans()["row"])
    for given in (gold.spans(), None):
        linked = linker.link(gold.texts, given).to_pylist()
        links = {
            (row, m["start"], m["end"], m["entity_id"]) for row, found in enumerate(linked) for m in found
        }
        figures.append(200 * len(links & wanted) / (len(links) + mentions))
    return "accuracy {:.1f}, F1 {:.1f}".format(*figures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--leave-one-out", action="store_true")
    arguments = parser.parse_args()
    data = arguments.data
    linkers = {name: build_linker(data, name) for name in SETS}
    sets = {
        name: collect(linker, read_gold(data, name, *FITTED_ON[name])) for name, linker in linkers.items()
    }
    if not arguments.leave_one_out:
        return save(fit_all(list(sets.values())))
    for name, linker in linkers.items():
        fitted = fit_all([parts for other, parts in sets.items() if other != name])
        weights = fitted["given"].to_columns("given") | fitted["detect"].to_columns("detect")
        unseen = replace(linker, knowledge=replace(linker.knowledge, weights=weights))
        print(f"{name}: {score(unseen, read_gold(data, name, 'dev'))}", flush=True)
    return None


if __name__ == "__main__":
    main()
