"""Every data stage through the CLI and the library: on the sample, at 1x and at 10x.

Usage: python -m benchmarks.scale DATA [stages|formats]...
"""

import json
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

import kgprep
from benchmarks.graph import generate
from benchmarks.harness import KGPREP, measure
from benchmarks.mining import read_corpus, repeated
from kgprep.options import flag

SAMPLE = Path(__file__).parents[1] / "pipelines" / "sample"
TEXT_MB, TRIPLES = 100, 3_500_000
LIBRARY_CALL = """
import json, sys, time, kgprep
name, inputs, output, options = json.loads(sys.argv[1])
function = getattr(kgprep, name.replace("-", "_"))
started = time.perf_counter()
function(inputs, output, **options)
print(time.perf_counter() - started)
"""

Call = tuple[str, list[Path], Path, dict[str, Any]]


def through_cli(name: str, inputs: list[Path], output: Path, options: dict[str, Any]) -> str:
    flags = [word for key, value in options.items() for word in (flag(key), value)]
    run = measure([*KGPREP, name, *inputs, "-o", output, *flags])
    return f"{run.seconds:.1f} s, {run.peak_mb:,.0f} MB"


def through_library(*call: Any) -> str:
    """The call alone, without the imports."""
    run = measure([sys.executable, "-c", LIBRARY_CALL, json.dumps(call, default=str)])
    return f"{float(run.stdout):.1f} s, {run.peak_mb:,.0f} MB"


def calls(corpus: Path, kb: Path, triples: Path, parts: int, out: Path) -> Iterator[Call]:
    yield "index", [kb], out / "index", {}
    yield "link", [corpus], out / "linked", {"kb": out / "index"}
    yield "envelope", [out / "linked"], out / "envelopes", {}
    yield "mine-tasks", [corpus], out / "tasks", {}
    yield "mix", [out / "tasks", corpus], out / "mixed", {}
    yield "filter-relations", [triples], out / "relations", {}
    yield "partition", [triples], out / "parts", {"k": parts, "top_relations": 20}


def inputs_at(data: Path, factor: int, work: Path) -> tuple[Path, Path]:
    """OHSUMED's abstracts repeated, and a generated graph."""
    abstracts = read_corpus(data, "ohsumed").select("id", "title", "text")
    size = repeated(abstracts, TEXT_MB, work)[1]
    corpus, _ = repeated(abstracts, factor * size - 1, work)  # a whole multiple of the 1x corpus
    generate(work / "triples.tsv", factor * TRIPLES)
    return corpus, work / "triples.tsv"


def stages(data: Path, work: Path) -> None:
    rows: dict[str, list[str]] = {}
    for factor in (0, 1, 10):
        if factor:
            corpus, triples = inputs_at(data, factor, work)
            kb = data / "linking/ncbi-disease/kb.jsonl.gz"
        else:
            corpus, kb, triples = SAMPLE / "corpus.jsonl", SAMPLE / "kb.tsv", SAMPLE / "triples.tsv"
        for call in calls(corpus, kb, triples, 20 if factor else 4, work / "out"):
            for way, run in (("CLI", through_cli), ("library", through_library)):
                shutil.rmtree(call[2], ignore_errors=True)
                rows.setdefault(f"`{call[0]}`, {way}", []).append(run(*call))
                print(call[0], way, factor, rows[f"`{call[0]}`, {way}"][-1], file=sys.stderr)
    print_table(["stage", "sample", "1x", "10x"], rows)


def formats(data: Path, work: Path) -> None:
    index = kgprep.index(data / "linking/ncbi-disease/kb.jsonl.gz", work / "index").path
    rows: dict[str, list[str]] = {}
    for factor in (1, 10):
        corpus, triples = inputs_at(data, factor, work)
        for name, table, suffixes, options in (
            ("link", pl.read_ndjson(corpus), ("jsonl.gz", "json", "csv", "parquet"), {"kb": index}),
            ("filter-relations", pl.read_csv(triples, separator="\t"), ("tsv.gz", "csv", "parquet"), {}),
        ):
            for suffix in suffixes:
                file = save(table, work / f"input.{suffix}")
                timing = through_cli(name, [file], work / f"out-{name}", options)
                rows.setdefault(f"`{name}`, {suffix}", []).append(timing)
                print(name, suffix, factor, timing, file=sys.stderr)
                file.unlink()
    print_table(["stage and input", "1x", "10x"], rows)


def save(table: pl.DataFrame, path: Path) -> Path:
    compression = {"compression": "gzip", "compression_level": 1} if path.suffix == ".gz" else {}
    writers = {
        ".csv": table.write_csv,
        ".tsv": partial(table.write_csv, separator="\t"),
        ".jsonl": table.write_ndjson,
        ".json": table.write_json,
        ".parquet": table.write_parquet,
    }
    writers[path.suffixes[0]](path, **compression)
    return path


def print_table(header: list[str], rows: dict[str, list[str]]) -> None:
    lines = [header, ["---"] * len(header), *([name, *cells] for name, cells in rows.items())]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


if __name__ == "__main__":
    sections = {"stages": stages, "formats": formats}
    for section in sys.argv[2:] or sections:
        with TemporaryDirectory() as folder:
            sections[section](Path(sys.argv[1]), Path(folder))
