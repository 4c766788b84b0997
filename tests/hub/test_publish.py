"""The real client, in a process of its own, against the stand-in Hub."""

import json
import os
import subprocess
import sys

import pytest

import kgprep
from tests.hub.stand_in import DROP, READER, WRITER, Hub, Repo
from tests.support import cli, copy, documents, write_jsonl


@pytest.fixture
def hub():
    with Hub() as server:
        yield server
        server.shutdown()


@pytest.fixture
def dataset(tmp_path):
    rows = [*documents(30), {"id": "private note without a text"}]
    source = write_jsonl(tmp_path / "c.jsonl", rows)
    return copy(source, tmp_path / "out", on_error="skip", shard_mb=5e-4, workers=1)


def environment(hub, token=WRITER):
    settings = {
        "HF_ENDPOINT": hub.url,
        "HF_HUB_OFFLINE": "0",
        "HF_HUB_DISABLE_XET": "1",
        "NO_PROXY": "127.0.0.1",
    }
    # `datasets` would otherwise report each load to a counter on the internet.
    return os.environ | settings | {"HF_UPDATE_DOWNLOAD_COUNTS": "0", "HF_TOKEN": token}


def publish(hub, dataset, *flags, token=WRITER):
    return cli("publish", dataset.path, "team/data", *flags, env=environment(hub, token))


def test_what_arrives_is_private_whole_and_loads(hub, dataset, tmp_path):
    (dataset.path / "notes.txt").write_text("mine")
    assert publish(hub, dataset).returncode == 0
    repo = hub.repos["team/data"]
    shards = {entry.path for entry in dataset.manifest.shards("documents")}
    assert (repo.private, repo.commits, len(hub.large_files)) == (True, 1, len(shards))
    assert set(repo.files) == {*shards, "README.md", "kgprep.json", ".gitattributes"}
    assert not any(str(tmp_path).encode() in data or b"private note" in data for data in repo.files.values())
    hub.repos["team/plain"] = Repo(False, {"data/train.jsonl": b'{"text": "It is plain."}\n'})
    script = """
import datasets, json, kgprep
datasets.config.USE_PARQUET_EXPORT = False  # it would ask a second host
print(json.dumps([
    list(datasets.load_dataset("team/data")["train"]["id"]),
    kgprep.mine_tasks("hf://datasets/team/data").counts["rows_in"],
    kgprep.mine_tasks("hf://datasets/team/plain").counts["rows_in"],
]))"""
    loaded = subprocess.run(
        [sys.executable, "-c", script], env=environment(hub), capture_output=True, text=True
    )
    assert json.loads(loaded.stdout or "null") == [[row["id"] for row in documents(30)], 30, 1], loaded.stderr


def test_publishing_again_removes_stale_shards_and_keeps_the_users_text(hub, dataset):
    publish(hub, dataset)
    repo = hub.repos["team/data"]
    repo.files["README.md"] += b"\nWritten on the Hub.\n"
    repo.files["paper.pdf"] = b"%PDF"
    smaller = copy(documents(2), dataset.path)
    with (smaller.path / "README.md").open("a") as card:
        card.write("\nWritten at home.\n")
    for _ in range(2):
        assert publish(hub, smaller).returncode == 0
    assert repo.commits == 2
    assert [path for path in repo.files if "/" in path] == ["documents/train-00000.parquet"]
    assert "paper.pdf" in repo.files
    assert [repo.files["README.md"].count(text) for text in (b"on the Hub.", b"at home.")] == [1, 1]


def test_a_public_repository_needs_the_flag(hub, dataset):
    hub.repos["team/data"] = Repo(private=False, files={".gitattributes": b"*"})
    refused = publish(hub, dataset)
    assert (refused.returncode, hub.large_files) == (2, {})
    assert "--public" in refused.stderr
    assert publish(hub, dataset, "--public").returncode == 0


def test_someone_elses_data_is_not_overwritten(hub, dataset):
    hub.repos["team/data"] = Repo(True, {"documents/train-00000.parquet": b"theirs"})
    assert "did not write" in publish(hub, dataset).stderr
    assert hub.repos["team/data"].commits == 0


@pytest.mark.parametrize(
    ("token", "words"),
    [("", "no Hugging Face token"), ("hf_wrong", "answered 401"), (READER, "answered 403")],
)
def test_token_problems_are_explained(hub, dataset, token, words):
    result = publish(hub, dataset, token=token)
    assert (result.returncode, hub.repos) == (2, {})
    assert words in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("fault", [("commit", 429), ("commit", DROP), ("upload", DROP)])
def test_passing_faults_are_retried(hub, dataset, fault):
    hub.faults.append(fault)
    assert publish(hub, dataset).returncode == 0
    assert (hub.faults, hub.repos["team/data"].commits) == ([], 1)


def test_a_dry_run_lists_the_files_and_sends_nothing(hub, dataset):
    listing = publish(hub, dataset, "--dry-run", token="").stdout
    assert "documents/train-00000.parquet" in listing
    assert ("rejects" in listing, hub.requests) == (False, [])


def test_an_invalid_dataset_is_refused(dataset):
    (dataset.path / "documents/train-00000.parquet").write_bytes(b"torn")
    with pytest.raises(kgprep.KgprepError, match="checksum"):
        kgprep.publish(dataset, "team/data", dry_run=True)
