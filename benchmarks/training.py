"""Three small real training runs, one for each kind of dataset.

python -m benchmarks.training DATA WORK [open-entity] [passages] [graph]
"""

import gzip
import json
import sys
import time
from itertools import islice
from pathlib import Path

import kgprep

ENCODER, DECODER = "distilbert/distilbert-base-uncased", "HuggingFaceTB/SmolLM2-135M"


def open_entity(data: Path, work: Path) -> dict:
    """Plain fine-tuning against envelope adaptation first."""
    folder = data / "labelled/open-entity"
    train = folder / "train.json"
    tuning = {"validation": folder / "dev.json", "epochs": 2, "learning_rate": 1e-4, "seeds": 3}
    plain = kgprep.finetune(train, work / "plain", model=ENCODER, **tuning)
    envelopes = kgprep.envelope(
        train, work / "envelopes", kb=folder / "kb.jsonl.gz", min_score=0.3, tokenizer=ENCODER
    )
    adapted = kgprep.train(envelopes, work / "adapted", model=ENCODER, epochs=2)
    tuned = kgprep.finetune(train, work / "adapted-tuned", model=adapted, baseline=plain, **tuning)
    return {"plain": plain.counts, "adaptation": adapted.counts, "adapted": tuned.counts}


def passages(data: Path, work: Path) -> dict:
    """Loss on raw abstracts that were not mined, before and after training on passages."""
    with gzip.open(data / "corpora/ohsumed.jsonl.gz", "rt") as lines:
        abstracts = [json.loads(line) for line in islice(lines, 0, None, 150)]
    held_out = abstracts[::4]
    mined = kgprep.mine_tasks(
        [row for row in abstracts if row not in held_out], work / "passages", domain="biomedicine"
    )
    options = {"model": DECODER, "epochs": 1, "batch_size": 1, "learning_rate": 1e-4}
    return kgprep.train(mined, work / "read", validation=held_out, **options).counts


def graph(data: Path, work: Path) -> dict:
    """Every triple against those inside a part, for the same number of updates."""
    folder = data / "graphs/umls-135"
    parts = kgprep.partition([folder / "train.tsv", folder / "test.tsv"], work / "parts", k=4)
    options = {"model": ENCODER, "epochs": 100, "max_steps": 150}
    return {
        "partition": parts.counts,
        "all triples": kgprep.train(parts, work / "all", **options).counts,
        "local only": kgprep.train(parts, work / "local", local_only=True, **options).counts,
    }


def main() -> None:
    runs = {"open-entity": open_entity, "passages": passages, "graph": graph}
    data, work, *chosen = sys.argv[1:]
    for name in chosen or runs:
        started = time.process_time()
        counts = runs[name](Path(data), Path(work))
        print(
            json.dumps({name: counts, "cpu_seconds": round(time.process_time() - started)}, indent=1),
            flush=True,
        )


if __name__ == "__main__":
    main()
