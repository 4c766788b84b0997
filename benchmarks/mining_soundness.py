"""The share of pattern-mined tasks that are sound, in a seeded sample.

Usage: python -m benchmarks.mining_soundness DATA [SEED]

Without a seed it tallies the model-labelled verdicts in mining_soundness.tsv, which names each task by a
digest so that no corpus text is stored. With one it prints a fresh sample to label.
"""

import sys
from pathlib import Path

import polars as pl

import kgprep
from kgprep.hashing import fingerprint

SAMPLE = {"ohsumed": 67, "eurlex": 67, "ectsum": 66}
LABELLED_SEED = 4802
VERDICTS = Path(__file__).with_suffix(".tsv")


def sample(data: Path, seed: int) -> pl.DataFrame:
    """The tasks with the lowest seeded digests."""
    drawn = []
    for name, count in SAMPLE.items():
        tasks = kgprep.mine_tasks(data / "corpora" / f"{name}.jsonl.gz").to_polars("tasks").drop_nulls("cue")
        tasks = tasks.select("doc_id", "subtype", "cue", "first", "second").unique()
        keys = pl.Series([fingerprint(seed, name, task)[:12] for task in tasks.rows()])
        drawn.append(tasks.with_columns(key=keys, corpus=pl.lit(name)).sort("key").head(count))
    return pl.concat(drawn)


def tally(data: Path) -> None:
    verdicts = pl.read_csv(VERDICTS, separator="\t", infer_schema=False)
    verdicts = verdicts.with_columns(sound=pl.col("verdict") == "sound")
    for column in ("subtype", "corpus"):
        for name, sound, count in (
            verdicts.group_by(column).agg(pl.sum("sound"), pl.len()).sort(column).rows()
        ):
            print(f"{name}: {sound} of {count}")
    current = verdicts.join(sample(data, LABELLED_SEED), on="key")
    print(
        f"all: {verdicts['sound'].sum()} of {len(verdicts)} sound; {len(current)} are still mined as labelled"
    )


if __name__ == "__main__":
    if len(sys.argv) > 2:
        for task in sample(Path(sys.argv[1]), int(sys.argv[2])).to_dicts():
            print("{key}\t{corpus}\t{subtype}\t{first} [{cue}] {second}".format_map(task))
    else:
        tally(Path(sys.argv[1]))
