"""Whatever is done to a file, it is read with every row accounted for, or refused with a clear error."""

import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kgprep import KgprepError
from kgprep.graph.load import load_graph
from kgprep.graph.options import FilterOptions
from kgprep.ledger import Ledger
from kgprep.readers.kb import KB
from kgprep.readers.reader import Reader

GRAPHS = ["graph.sif", "graph.nt", "graph.ttl", "graph.obo", "kgtk.tsv", "assertions.csv", "wikidata.json"]
GRAPHS += [
    "graph.graphml",
    "openke/train2id.txt",
    "openke/entity2id.txt",
    "umls/MRREL.RRF",
    "umls/MRCONSO.RRF",
]
KNOWLEDGE_BASES = ["graph.obo", "wikidata.json", "blink.jsonl", "scispacy.jsonl", "umls/MRDEF.RRF"]
PIECES = [*(bytes([byte]) for byte in b"\t\n\r \0\xff\"'\\|#[]{}<>:!,@0"), b"", b"null", b"[]", b"9" * 30]
EDITS = st.lists(
    st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 1, 5, 40, 9999]), st.sampled_from(PIECES)),
    min_size=1,
    max_size=4,
)
fuzz = settings(
    max_examples=int(os.environ.get("KGPREP_FUZZ_EXAMPLES", "25")),
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def read_damaged(samples, name, edits, read):
    path = samples / name
    data = clean = path.read_bytes()
    for place, length, piece in edits:
        start = place * len(data) // 1000
        data = data[:start] + piece + data[start + length :]
    path.write_bytes(data)
    try:
        read(samples / name.partition("/")[0], FilterOptions(on_error="skip"), Ledger())
    except KgprepError as error:
        assert error.remedy and error.file
    finally:
        path.write_bytes(clean)


@pytest.mark.parametrize("name", GRAPHS)
@fuzz
@given(EDITS)
def test_damaged_graphs(samples, name, edits):
    def read(path, options, ledger):
        graph = load_graph(path, options, ledger)
        assert ledger.rows_in == graph.size + sum(ledger.dropped.values())

    read_damaged(samples, name, edits, read)


@pytest.mark.parametrize("name", KNOWLEDGE_BASES)
@fuzz
@given(EDITS)
def test_damaged_knowledge_bases(samples, name, edits):
    def read(path, options, ledger):
        table = Reader(options, ledger).table(path, KB).table
        assert table["id"].null_count == table["name"].null_count == 0
        assert ledger.rows_in == len(table) + sum(ledger.dropped.values())

    read_damaged(samples, name, edits, read)
