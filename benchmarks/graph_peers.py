"""What `benchmarks.graph` compares with. As a script, the floor: `python -m benchmarks.graph_peers FILE`."""

import sys

import numpy as np
import polars as pl
import pymetis
from scipy import sparse

K, TOP, IMBALANCE = 20, 20, 0.03


def adjacency(heads: np.ndarray, tails: np.ndarray) -> sparse.csr_array:
    size, distinct = int(max(heads.max(), tails.max())) + 1, heads != tails
    edges = sparse.csr_array(
        (np.ones(distinct.sum(), np.int64), (heads[distinct], tails[distinct])), (size, size)
    )
    return edges + edges.T


def metis(edges: sparse.csr_array, weighted: bool, seed: int = 0) -> np.ndarray:
    graph = pymetis.CSRAdjacency(edges.indptr.astype(np.int64), edges.indices.astype(np.int64))
    weights = edges.data if weighted else None
    return np.asarray(
        pymetis.part_graph(K, graph, eweights=weights, options=pymetis.Options(seed=seed)).vertex_part
    )


def mt_kahypar(edges: sparse.csr_array, seed: int) -> np.ndarray:
    """Its default preset. It bounds a part's size only from above."""
    import mtkahypar

    engine = mtkahypar.initialize(pl.thread_pool_size(), False)
    mtkahypar.set_seed(seed)
    context = engine.context_from_preset(mtkahypar.PresetType.DEFAULT)
    context.set_partitioning_parameters(K, IMBALANCE, mtkahypar.Objective.CUT)
    upper, size = sparse.triu(edges).tocoo(), edges.shape[0]
    pairs = list(zip(upper.row.tolist(), upper.col.tolist(), strict=True))
    graph = engine.create_graph(context, size, len(pairs), pairs, [1] * size, upper.data.tolist())
    return np.asarray(graph.partition(context).get_partition())


def floor(path: str) -> None:
    """Read, merge duplicates, filter and call METIS; check nothing and write nothing."""
    triples = pl.read_csv(path, separator="\t", quote_char=None, infer_schema=False).unique()
    top = triples["relation"].value_counts(sort=True)["relation"].head(TOP)
    triples = triples.filter(pl.col("relation").is_in(top.implode()))
    ids = (
        pl.concat([triples["head"].unique(), triples["tail"].unique()])
        .unique()
        .sort()
        .to_frame("key")
        .with_row_index()
    )
    heads, tails = (
        triples.select(key=end).join(ids, on="key", maintain_order="left")["index"].to_numpy()
        for end in ("head", "tail")
    )
    metis(adjacency(heads, tails), weighted=False)


if __name__ == "__main__":
    floor(sys.argv[1])
