"""Kills, interrupts, a full disk and oversized records, on every data stage."""

import gzip
import multiprocessing
import os
import random
import resource
import signal
import subprocess
import sys
import time

import psutil
import pytest

import kgprep
from kgprep.commands import COMMANDS
from tests.support import KGPREP, SAMPLE, announce_and_run, cli, sample_corpus, tables, write_jsonl

KILLS = int(os.environ.get("KGPREP_KILLS", "8"))
SHARDED = {"workers": 1, "shard_mb": 0.005}
STAGES = {
    "index": lambda demo: (SAMPLE / "kb.tsv", {}),
    "link": lambda demo: (SAMPLE / "corpus.jsonl", {"kb": demo["index"].path, **SHARDED}),
    "mine-tasks": lambda demo: (SAMPLE / "corpus.jsonl", SHARDED),
    "envelope": lambda demo: (demo["linked"].path, SHARDED),
    "mix": lambda demo: ([demo["tasks"].path, SAMPLE / "instructions.jsonl"], {}),
    "filter-relations": lambda demo: (SAMPLE / "triples.tsv", {"top": 3}),
    "partition": lambda demo: (SAMPLE / "triples.tsv", {"k": 3}),
}


@pytest.fixture(scope="module")
def processes():
    """Forked with the imports done, so that a random moment falls inside the work."""
    context = multiprocessing.get_context("forkserver")
    modules = [f"kgprep.{COMMANDS[name].function_name.partition(':')[0]}" for name in STAGES]
    context.set_forkserver_preload([*modules, "pandas", "tests.support"])
    return context


@pytest.mark.parametrize("name", STAGES)
def test_a_killed_run_never_looks_complete_and_its_rerun_is_a_clean_run(name, demo, processes, tmp_path):
    (inputs, options), function = STAGES[name](demo), COMMANDS[name].function

    def start(output):
        ours, theirs = processes.Pipe()
        process = processes.Process(target=announce_and_run, args=(theirs, function, inputs, output, options))
        process.start()
        ours.recv()
        return process

    clean = start(tmp_path / "clean")
    began = time.perf_counter()
    clean.join()
    duration, expected = time.perf_counter() - began, kgprep.Dataset(tmp_path / "clean").manifest
    moments = random.Random(name)
    for attempt in range(KILLS):
        output = tmp_path / str(attempt // 2)  # every other kill strikes the rewrite of a finished output
        process = start(output)
        time.sleep(moments.uniform(0, duration))
        if process.is_alive():
            os.kill(process.pid, signal.SIGINT if attempt % 5 == 4 else signal.SIGKILL)
        process.join()
        if (output / "kgprep.json").exists():
            kgprep.validate(output)
        elif (output / "README.md").exists() and "unfinished" not in (output / "README.md").read_text():
            assert all((output / entry.path).exists() for entry in expected.files)
        assert function(inputs, output, **options).manifest == expected
        kgprep.validate(output)


@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_workers_end_with_the_command_and_the_rerun_resumes(tmp_path, sent, status):
    corpus, output = write_jsonl(tmp_path / "c.jsonl", sample_corpus(30)), tmp_path / "out"
    command = [*KGPREP, "mine-tasks", corpus, "-o", output, "--shard-mb", "0.005", "--workers", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        while not any(output.glob(".kgprep-work/scratch/*.json")):
            assert process.poll() is None
            time.sleep(0.005)
        workers = psutil.Process(process.pid).children()
        (os.killpg if sent == signal.SIGINT else os.kill)(process.pid, sent)
        message = process.communicate(timeout=60)[1]  # ends once no worker holds the pipe
    assert (process.returncode, len(workers) >= 2) == (status, True)
    assert "Traceback" not in message
    resumed = kgprep.mine_tasks(corpus, output, shard_mb=0.005, workers=1)
    assert resumed.resumed_shards > 0
    assert tables(resumed) == tables(kgprep.mine_tasks(corpus))


def limited(limit, amount):
    return lambda: resource.setrlimit(limit, (amount, amount))


def test_a_disk_that_takes_no_more_keeps_the_previous_output(tmp_path):
    before = kgprep.mine_tasks(sample_corpus(1)[:1], tmp_path / "out").manifest
    words = ["mine-tasks", SAMPLE / "corpus.jsonl", "-o", tmp_path / "out"]
    result = cli(*words, preexec_fn=limited(resource.RLIMIT_FSIZE, 4096))
    assert (result.returncode, "disk space" in result.stderr) == (2, True)
    assert kgprep.Dataset(tmp_path / "out").manifest == before
    kgprep.validate(tmp_path / "out")
    assert cli(*words).returncode == 0


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory limit")
@pytest.mark.parametrize(
    ("name", "start", "filler"),
    [
        ("c.jsonl.gz", b'{"text": "a"}\n{"text": "', b"a"),
        ("c.json.gz", b'[{"text": "', b"a"),
        ("c.csv.gz", b'text\n"', b"a" * 1023 + b"\n"),
        ("c.txt.gz", b"", b"a"),
        ("c.pubtator.gz", b"1|t|a\n", b"1\t0\t1\t" + b"a" * 1017 + b"\n"),
        ("c.xml.gz", b"<PubmedArticleSet><PubmedArticle>", b"a"),
        ("deep.xml.gz", b"<PubmedArticleSet>", b"<a>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_endless_record_is_refused_within_a_memory_cap(tmp_path, name, start, filler):
    piece = gzip.compress(filler * ((4 << 20) // len(filler)), 1)
    (tmp_path / name).write_bytes(gzip.compress(start) + piece * 600)
    script = "import sys; from tests.support import read; read(sys.argv[1])"
    result = subprocess.run(
        [sys.executable, "-c", script, tmp_path / name],
        capture_output=True,
        text=True,
        cwd=SAMPLE.parents[1],
        env=os.environ | {"ARROW_DEFAULT_MEMORY_POOL": "system", "OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=limited(resource.RLIMIT_DATA, 1500 << 20),
    )
    assert "KgprepError" in result.stderr
    assert "larger than 128 MiB" in result.stderr or "nested more than" in result.stderr
