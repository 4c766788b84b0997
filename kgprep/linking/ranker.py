"""A small network that gives each candidate a probability, with "none of them" as one more choice."""

import json
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from importlib.resources import files
from operator import iadd
from typing import Any

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.text.tokens import Array

WEIGHTS_FILE = "weights.json"
BIAS = "bias"
_BLOCK = 4096  # rows that fit the processor's cache
_FEATURE_STEPS, _WEIGHT_STEPS = 128, 512


@dataclass(frozen=True)
class Ranker:
    """Column 0 of `inputs` goes straight to the score; the others feed hidden units, weighed by `outputs`.

    Features are known by name. One that a run does not compute counts as zero.
    """

    names: Array
    inputs: Array
    outputs: Array

    @cached_property
    def _row(self) -> dict[str, int]:
        return {name: row for row, name in enumerate(self.names.tolist())}

    def scores(self, features: list[tuple[Columns, Array]]) -> Array:
        """On a grid of powers of two every sum is exact, so a score cannot depend on its batch."""
        inputs = np.rint(self.inputs * _WEIGHT_STEPS).astype(np.float32)
        outputs = np.rint(np.append(0, self.outputs) * _WEIGHT_STEPS).astype(np.float32)
        terms = []
        for columns, position in features:
            names = [name for name in columns if name in self._row]
            values = np.empty((len(names), len(next(iter(columns.values())))), np.float32)
            for row, name in zip(values, names, strict=True):
                row[:] = columns[name]
                row *= _FEATURE_STEPS
                np.rint(row, out=row)
            terms.append((values.T @ inputs[[self._row[name] for name in names]], position))
        terms[0][0][:] += inputs[self._row[BIAS]] * _FEATURE_STEPS
        scores = np.empty(len(features[0][1]))
        for start in range(0, len(scores), _BLOCK):
            block = slice(start, start + _BLOCK)
            units = reduce(iadd, (term.take(position[block], axis=0) for term, position in terms))
            scores[block] = units[:, 0]
            units *= 1 / _WEIGHT_STEPS
            scores[block] += np.rint(units.clip(0, None, out=units), out=units) @ outputs
        return scores / (_WEIGHT_STEPS * _FEATURE_STEPS)

    def to_json(self) -> dict[str, Any]:
        inputs = dict(zip(self.names.tolist(), self.inputs.round(4).tolist(), strict=True))
        return {"inputs": inputs, "outputs": self.outputs.round(4).tolist()}

    def to_columns(self, task: str) -> Columns:
        return {f"{task}_names": self.names, f"{task}_inputs": self.inputs, f"{task}_outputs": self.outputs}


def choose_ranker(task: str, trained: Columns) -> Ranker:
    """The index's own ranker for "given" or "detect", or else the shipped one."""
    if f"{task}_names" in trained:
        return Ranker(*(trained[f"{task}_{part}"] for part in ("names", "inputs", "outputs")))
    weights = _shipped()[task]
    inputs = weights["inputs"]
    return Ranker(
        np.array(list(inputs)), np.array(list(inputs.values())), np.array(weights["outputs"], float)
    )


@cache
def _shipped() -> dict[str, Any]:
    return json.loads(files("kgprep.linking").joinpath(WEIGHTS_FILE).read_text("utf-8"))


def probabilities(scores: Array, span: Array, count: int) -> Array:
    """A softmax over each span's candidates and a "none" that scores zero."""
    top = arrays.group_max(span, scores, count)
    odds = np.exp(scores - top[span])
    return odds / (arrays.group_sum(span, odds, count) + np.exp(-top))[span]


@dataclass(frozen=True)
class Examples:
    """Candidates, sorted by `span`, with whether each is `right`. `weight` is per span."""

    features: Columns
    span: Array
    right: Array
    weight: Array

    @classmethod
    def of(cls, features: list[tuple[Columns, Array]], span: Array, right: Array) -> "Examples":
        flat = {
            name: values[at].astype(np.float32)
            for columns, at in features
            for name, values in columns.items()
        }
        starts = arrays.run_starts(span)
        return cls(flat, np.cumsum(starts) - 1, right, np.ones(starts.sum()))


def fit(parts: list[Examples], start: Ranker, stiffness: float, steps: int) -> Ranker:
    """Maximise the probability of a right choice, pulled towards `start` with the given `stiffness`."""
    from scipy.optimize import minimize

    names = [BIAS, *sorted({name for part in parts for name in part.features} | set(start._row) - {BIAS})]
    values = np.zeros((len(names), sum(len(part.span) for part in parts)), np.float32)
    at = 0
    for part in parts:
        for name, column in part.features.items():
            values[names.index(name), at : at + len(column)] = column
        at += len(part.span)
    # Centred features converge several times faster; the bias takes up the shift.
    means = values.mean(axis=1, dtype=float)
    values -= means[:, None].astype(np.float32)
    values[0] = 1
    firsts = np.cumsum([0, *(len(part.weight) for part in parts)])
    span = np.concatenate([part.span + first for part, first in zip(parts, firsts, strict=False)])
    right, weight = np.concatenate([p.right for p in parts]), np.concatenate([p.weight for p in parts])
    count, unanswerable = len(weight), np.bincount(span, right) == 0

    inputs = np.zeros((len(names), start.inputs.shape[1]))
    inputs[[names.index(name) for name in start._row]] = start.inputs
    inputs[0] += means @ inputs
    origin = np.append(inputs, start.outputs)

    def split(flat: Array) -> tuple[Array, Array]:
        return flat[: inputs.size].reshape(inputs.shape), flat[inputs.size :]

    def loss(flat: Array) -> tuple[float, Array]:
        first, second = split(flat.astype(np.float32))
        units = first.T @ values
        hidden = np.maximum(units[1:], 0)
        chance = probabilities((units[0] + second @ hidden).astype(float), span, count) + 1e-12
        hit = np.where(
            unanswerable, (1 - np.bincount(span, chance)).clip(1e-9), np.bincount(span, chance * right)
        )
        slope = (weight[span] * (chance - right * chance / hit[span])).astype(np.float32)
        units[0] = slope
        np.multiply(hidden > 0, slope, out=units[1:])
        gradient = np.append((values @ units.T) * np.append(1, second), hidden @ slope)
        moved = flat - origin
        return float(stiffness / 2 * moved @ moved - weight @ np.log(hit)), gradient + stiffness * moved

    first, second = split(minimize(loss, origin, jac=True, method="L-BFGS-B", options={"maxiter": steps}).x)
    first[0] -= means @ first
    return Ranker(np.array(names), first, second)
