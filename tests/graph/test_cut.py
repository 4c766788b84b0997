import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kgprep.graph.cut import anneal, search
from kgprep.graph.cut.coarsen import cluster, contract, thin
from kgprep.graph.cut.moves import Mover
from kgprep.graph.cut.problem import Problem


def cut(graph, k, weights=None, imbalance=0.03, effort=1, seed=0):
    heads, tails = np.array(list(graph.edges), np.int32).reshape(-1, 2).T
    weights = np.ones(len(graph)) if weights is None else weights
    parts = search.assign_parts(heads, tails, weights, k, imbalance=imbalance, effort=effort, seed=seed)
    return parts, int((parts[heads] == parts[tails]).sum())


def problem_of(graph, k):
    heads, tails = np.array(graph.edges).T
    return Problem.from_pairs(heads, tails, np.ones(len(graph)), k, 0.03)


def assert_even(parts, k, imbalance=0.03):
    sizes, even = np.bincount(parts, minlength=k), len(parts) / k
    assert len(sizes) == k
    assert sizes.min() >= max(1, min(math.floor(even), even * (1 - imbalance)))
    assert sizes.max() <= max(math.ceil(even), even * (1 + imbalance))


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.data(), st.integers(1, 200), st.sampled_from([0, 0.03, 0.5]))
def test_any_graph_gets_even_parts(data, size, imbalance):
    graph = nx.gnm_random_graph(size, data.draw(st.integers(0, 3 * size)), seed=size)
    k = data.draw(st.integers(1, size))
    assert_even(cut(graph, k, imbalance=imbalance)[0], k, imbalance)


@pytest.mark.parametrize("graph", [nx.star_graph(999), nx.complete_graph(50), nx.empty_graph(300)])
def test_graphs_without_a_good_cut_are_still_even(graph, capfd):
    assert_even(cut(graph, 7)[0], 7)
    assert capfd.readouterr().out == ""  # METIS would complain there


def test_a_short_path_gets_the_best_cut():
    parts, inside = cut(nx.path_graph(25), 20)
    assert_even(parts, 20)
    assert inside == 5


@pytest.mark.parametrize("k", [2, 8, 41])
def test_planted_communities_are_found(k):
    graph = nx.planted_partition_graph(k, 30, 0.5, 0.05 / k, seed=1)
    assert cut(graph, k)[1] >= 0.98 * sum(head // 30 == tail // 30 for head, tail in graph.edges)


def test_refinement_beats_metis_and_effort_never_hurts():
    graph = nx.barabasi_albert_graph(1500, 3, seed=0)
    problem = problem_of(graph, 10)
    metis = problem.merit(search._propose(problem, np.random.default_rng(0)))[1] / 2
    assert metis * 1.03 < cut(graph, 10)[1] <= cut(graph, 10, effort=2)[1]


def test_a_large_graph_reaches_metis_as_a_summary(monkeypatch):
    monkeypatch.setattr(search, "METIS_NODES", 100)
    monkeypatch.setattr(anneal, "BLOCK_NODES", 100)
    graph = nx.planted_partition_graph(4, 200, 0.2, 0.002, seed=1)
    parts, inside = cut(graph, 4)
    assert_even(parts, 4)
    assert inside > 0.95 * graph.number_of_edges()


def test_only_the_seed_changes_the_result(monkeypatch):
    graph = nx.barabasi_albert_graph(400, 3, seed=0)
    first = cut(graph, 5)[0]
    monkeypatch.setattr(anneal, "EDGES_PER_THREAD", 10)
    monkeypatch.setattr(anneal.os, "cpu_count", lambda: 3)
    assert (cut(graph, 5)[0] == first).all()
    assert (cut(graph, 5, seed=1)[0] != first).any()


def test_a_node_heavier_than_a_part_leaves_the_rest_even():
    weights = np.array([5000.0] + [1] * 400)
    parts, _ = cut(nx.star_graph(400), 5, weights)
    others = np.delete(np.bincount(parts), parts[0])
    assert others.min() >= 97 and others.max() <= 103


def test_rebalancing_parts_two_hubs_that_fit_nowhere():
    weights = np.array([20.0, 20] + [1] * 20)
    problem = Problem.from_pairs(np.array([0]), np.array([1]), weights, 3, 0.03)
    mover = Mover(problem, np.array([0, 0] + [1, 2] * 10))
    mover.rebalance()
    assert mover.loads.tolist() == [20, 20, 20]


def test_contraction_keeps_the_cut():
    problem, rng = problem_of(nx.barabasi_albert_graph(600, 2, seed=0), 3), np.random.default_rng(0)
    parts = rng.integers(3, size=600)
    clusters = cluster(problem, parts, rng)
    coarse, coarse_parts = contract(problem, clusters), parts[np.unique(clusters, return_index=True)[1]]
    assert coarse.size < problem.size and (coarse_parts[clusters] == parts).all()
    assert coarse.edges.sum() - coarse.merit(coarse_parts)[1] == problem.edges.sum() - problem.merit(parts)[1]


def test_thinning_is_symmetric_and_keeps_the_total_weight():
    problem = problem_of(nx.barabasi_albert_graph(500, 40, seed=0), 3)
    edges = thin(problem, 4, np.random.default_rng(0)).edges
    assert edges.nnz < problem.edges.nnz / 5
    assert (edges != edges.T).nnz == 0
    assert edges.sum() == pytest.approx(problem.edges.sum(), rel=0.1)


def test_rebalancing_mends_the_worst_start():
    problem = problem_of(nx.barabasi_albert_graph(600, 2, seed=0), 30)
    mover = Mover(problem, np.zeros(600, np.int32))
    mover.rebalance()
    assert_even(mover.parts, 30)
    assert (mover.pull == problem.edges @ problem.memberships(mover.parts)).all()
