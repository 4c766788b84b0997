"""Accuracy and F1 on the dev splits, through the public functions.

python -m benchmarks.linking_accuracy DATA [--sets a,b] [--bi-encoder NAME] [--cross-encoder NAME]
"""

import argparse
import time
from pathlib import Path

import kgprep
from benchmarks.linking_weights import SETS

TRAINED = ("ncbi-disease", "bc5cdr")


def report(label: str, dev: Path, **options: object) -> None:
    started = time.process_time()
    given = kgprep.evaluate(kgprep.link(dev, mentions="given", top_k=20, **options), gold=dev).counts
    found = kgprep.evaluate(kgprep.link(dev, **options), gold=dev).counts
    figures = [given[name] for name in ("accuracy", "candidate_recall", "calibration_error")]
    figures += [found[name] for name in ("precision", "recall", "f1", "calibration_error")]
    cells = " | ".join(f"{100 * figure:.1f}" for figure in figures)
    print(f"| {label} | {cells} | {time.process_time() - started:.1f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", default=",".join(SETS))
    parser.add_argument("--bi-encoder")
    parser.add_argument("--cross-encoder")
    arguments = parser.parse_args()
    print("| Set | Accuracy | Recall at 20 | ECE | P | R | F1 | ECE | CPU seconds |\n" + "|---" * 9 + "|")
    for name in arguments.sets.split(","):
        folder, options = arguments.data / "linking" / name, SETS[name]
        started = time.process_time()
        index = kgprep.index(folder / "kb.jsonl.gz", bi_encoder=arguments.bi_encoder)
        shared = options | {"cross_encoder": arguments.cross_encoder}
        dev = folder / "dev.jsonl"
        report(f"{name} (indexed in {time.process_time() - started:.0f} s)", dev, kb=index, **shared)
        if name in TRAINED:
            report(f"{name}, trained for each mode", dev, kb=index, train=folder / "train.jsonl", **shared)


if __name__ == "__main__":
    main()
