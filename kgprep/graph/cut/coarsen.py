"""Smaller versions of a problem: fewer nodes by merging, fewer edges by sampling."""

from dataclasses import replace

import numpy as np
from scipy import sparse

from kgprep.graph.cut.moves import running_totals
from kgprep.graph.cut.problem import Indices, Problem

# A cluster holds at most this share of a part, which leaves enough pieces to balance with.
LARGEST_CLUSTER = 0.05


def cluster(problem: Problem, groups: Indices, rng: np.random.Generator) -> Indices:
    """Number the stars formed when nodes join their favourite neighbour within the same group."""
    edges, weights, nodes = problem.edges, problem.weights, np.arange(problem.size)
    # Small neighbours are better company: an edge to a hub says little about where a node belongs.
    appeal = (rng.uniform(0.8, 1, problem.size) / np.sqrt(problem.degrees + 1)).astype(np.float32)
    scores = edges.data * appeal.take(edges.indices) * problem.is_inside(groups)
    linked = np.flatnonzero(np.diff(edges.indptr))
    best = np.zeros(problem.size, np.float32)
    best[linked] = np.maximum.reduceat(scores, edges.indptr[linked])
    winners = np.flatnonzero((scores == problem.at_source(best)) & (scores > 0))
    choosers, first = np.unique(np.searchsorted(edges.indptr, winners, side="right") - 1, return_index=True)
    favourite = nodes.copy()
    favourite[choosers] = edges.indices[winners[first]]

    # A node joins only a better-connected one, and stays where it is if others join it.
    joins = appeal[favourite] < appeal
    joins[favourite[joins]] = False
    joiners = np.flatnonzero(joins)
    joiners = joiners[np.argsort(-best[joiners] / problem.degrees[joiners], kind="stable")]
    centres = favourite[joiners]
    limit = LARGEST_CLUSTER * problem.high.min()
    fits = running_totals(centres, weights[joiners]) + weights[centres] <= limit
    nodes[joiners[fits]] = centres[fits]
    return np.unique(nodes, return_inverse=True)[1]


def contract(problem: Problem, clusters: Indices) -> Problem:
    """The same problem with one node for each cluster."""
    edges, size = problem.edges, problem.size
    clusters = clusters.astype(np.int32)
    weights = np.bincount(clusters, problem.weights).astype(np.float32)
    targets = clusters.take(edges.indices)
    between = edges.data * (problem.at_source(clusters) != targets)
    renamed = sparse.csr_array((between, targets, edges.indptr), shape=(size, len(weights)))
    members = sparse.csr_array((np.ones(size, np.float32), (clusters, np.arange(size, dtype=np.int32))))
    return replace(problem, edges=members @ renamed, weights=weights)


def thin(problem: Problem, per_node: int, rng: np.random.Generator) -> Problem:
    """Sample about `per_node` edges for each node, reweighted so that every cut keeps its expected size."""
    edges = problem.edges
    if edges.nnz <= 2 * per_node * problem.size:
        return problem
    # Both directions of an edge must draw the same lot, so it is made from a number at each end.
    tickets = rng.integers(2**16, size=problem.size, dtype=np.uint16)
    lots = problem.at_source(tickets) + tickets.take(edges.indices)
    quota = problem.degrees / np.float32(per_node)
    sure_weight = np.minimum(problem.at_source(quota), quota.take(edges.indices))
    kept = np.flatnonzero(lots * sure_weight < edges.data * 2**16)
    weights = np.maximum(edges.data[kept], sure_weight[kept]).round()
    starts = np.searchsorted(kept, edges.indptr).astype(np.int32)
    return replace(problem, edges=sparse.csr_array((weights, edges.indices[kept], starts), shape=edges.shape))
