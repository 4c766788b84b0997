import numpy as np
import polars as pl
import pytest
from scipy import optimize, stats

from kgprep.training.batches import training_batches
from kgprep.training.metrics import compare, label_set_scores, log_maximum_evidence
from kgprep.training.tasks import Task


def test_micro_and_loose_macro_scores():
    gold, predicted = np.array([[[1, 1, 0], [0, 0, 1]], [[1, 0, 0], [0, 0, 1]]], bool)
    assert label_set_scores(gold, predicted) == pytest.approx(
        {
            "accuracy": 0.5,
            "micro_precision": 1,
            "micro_recall": 2 / 3,
            "micro_f1": 0.8,
            "loose_macro_f1": 6 / 7,
        }
    )


def test_no_relation_earns_no_f1():
    task = Task("relation extraction", ["no_relation", "per:age"], multi_label=False)
    examples = pl.DataFrame({"labels": [["no_relation"]] * 3 + [["per:age"]], "choices": None})
    scores = task.score(examples, task.decide(np.array([[1, 0], [1, 0], [0, 1], [0, 1]])))
    assert (scores["accuracy"], scores["micro_precision"], scores["micro_recall"]) == (0.75, 0.5, 1)


def test_sentences_are_scored_by_document():
    task = Task("classification", ["a", "b"], multi_label=True)
    examples = pl.DataFrame({"labels": [["a"], [], ["b"]], "choices": None, "doc_id": ["x", "x", "y"]})
    assert task.score(examples, np.array([[0, 0], [1, 0], [0, 1]], bool))["micro_f1"] == 1


def test_runs_that_never_vary_get_no_p_value():
    assert compare([0.5, 0.5], [0.25, 0.25]) == {"gain": 0.25, "p_value": None}


@pytest.mark.parametrize("shape", [(40, 5), (20, 30)])
def test_logme_is_the_maximum_of_the_gaussian_evidence(shape):
    random = np.random.default_rng(0)
    features = random.normal(size=shape)
    target = features[:, 0] + random.normal(size=len(features)) > 0

    def surprise(logs):
        covariance = np.exp(logs[0]) * features @ features.T + np.exp(logs[1]) * np.eye(len(features))
        return -stats.multivariate_normal.logpdf(target, cov=covariance) / len(features)

    best = -optimize.minimize(surprise, [-3, -1], method="Nelder-Mead").fun
    assert log_maximum_evidence(features, target[:, None]) == pytest.approx(best, abs=2e-3)


def test_batches_cover_each_epoch_and_are_grouped_by_length():
    lengths = np.random.default_rng(0).integers(1, 100, 1001)
    batches = training_batches(lengths, 10, seed=0)
    epoch = [next(batches) for _ in range(101)]
    assert sorted(np.concatenate(epoch)) == list(range(1001))
    assert sum(lengths[batch].max() * len(batch) for batch in epoch) < 1.1 * lengths.sum()
