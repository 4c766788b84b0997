"""Move whole nodes between parts, many at a time: to restore balance, and to take the last easy gains."""

import numpy as np

from kgprep.graph.cut.problem import Floats, Indices, Problem

REBALANCE_ROUNDS = 40


class Mover:
    """A partition, with each node's edge weight into each part kept up to date."""

    def __init__(self, problem: Problem, parts: Indices) -> None:
        self.problem = problem
        self.parts = parts.astype(np.int32)
        self.loads = problem.loads(parts)
        self.pull: Floats = problem.edges @ problem.memberships(parts)

    def rebalance(self) -> None:
        """Drain overfull parts, then fill underfull ones, with the nodes that cost least to move."""
        low, high = self.problem.low, self.problem.high
        for _ in range(REBALANCE_ROUNDS):
            drained = self._move_best(self.loads - high, high - self.loads, overshoot=True)
            filled = self._move_best(self.loads - low, low - self.loads, overfill=True)
            if not drained and not self._separate_heavy_nodes() and not filled:
                return

    def climb(self, rounds: int, rng: np.random.Generator) -> None:
        """Take moves that lose nothing. Only some nodes move at once, or neighbours would trade places."""
        problem = self.problem
        for _ in range(rounds):
            own = self.pull[np.arange(problem.size), self.parts]
            restless = np.flatnonzero((own * 2 <= problem.degrees) & (rng.random(problem.size) < 0.4))
            self._move_best(self.loads - problem.low, problem.high - self.loads, only=restless, least_gain=0)

    def _separate_heavy_nodes(self) -> int:
        """Where no part has room for a heavy node, force it on a part of light ones, which can then drain."""
        problem, weights = self.problem, self.problem.weights
        overfull = np.flatnonzero(self.loads > problem.high)
        if not len(overfull):
            return 0
        heaviest = np.zeros(problem.k, np.float32)
        np.maximum.at(heaviest, self.parts, weights)
        moved = 0
        for source, target in zip(overfull, np.argsort(heaviest, kind="stable"), strict=False):
            members = np.flatnonzero(self.parts == source)
            lightest = members[weights[members].argmin()]
            if len(members) > 1 and heaviest[target] < heaviest[source] and target not in overfull:
                self._apply(np.array([lightest]), np.array([target]))
                moved += 1
        return moved

    def _move_best(
        self,
        spare: Floats,
        room: Floats,
        *,
        only: Indices | None = None,
        least_gain: float = -np.inf,
        overshoot: bool = False,
        overfill: bool = False,
    ) -> int:
        """Move nodes, best gain per weight first, until a part's `spare` load or `room` is used up.

        With `overshoot` or `overfill` the last node may pass that amount, within the part's other bound.
        """
        problem = self.problem
        if spare.max() <= 0 or room.max() <= 0:
            return 0
        most_out = self.loads - problem.low if overshoot else spare
        most_in = np.where(room > 0, problem.high - self.loads if overfill else room, 0)
        nodes = np.arange(problem.size) if only is None else only
        sources = self.parts[nodes]
        nodes = nodes[(spare[sources] > 0) & (problem.weights[nodes] <= most_out[sources])]
        sources, weights, pull = self.parts[nodes], problem.weights[nodes], self.pull[nodes]
        rows = np.arange(len(nodes))
        own = pull[rows, sources]
        pull[rows, sources] = -np.inf
        pull[weights[:, None] > most_in] = -np.inf
        # Nodes that no open part attracts spread over all of them instead of queueing for the first.
        targets = (pull + (nodes[:, None] * 7919 + np.arange(problem.k)) % problem.k * 1e-4).argmax(axis=1)
        gains = pull[rows, targets] - own
        chosen = np.flatnonzero((gains >= least_gain) & np.isfinite(gains))
        chosen = chosen[np.argsort(-gains[chosen] / weights[chosen], kind="stable")]
        for side, wanted, most in ((sources, spare, most_out), (targets, room, most_in)):
            part, weight = side[chosen], weights[chosen]
            total = running_totals(part, weight)
            chosen = chosen[(total - weight < wanted[part]) & (total <= most[part])]
        self._apply(nodes[chosen], targets[chosen])
        return len(chosen)

    def _apply(self, nodes: Indices, targets: Indices) -> None:
        rows, k = self.problem.edges[nodes], self.problem.k
        for part, sign in ((self.parts[nodes], -1), (targets, 1)):
            cells = rows.indices.astype(np.int64) * k + np.repeat(part, np.diff(rows.indptr))
            np.add.at(self.pull.reshape(-1), cells, sign * rows.data)
            self.loads += sign * np.bincount(part, self.problem.weights[nodes], k)
        self.parts[nodes] = targets


def running_totals(groups: Indices, values: Floats) -> Floats:
    """Each value plus the earlier ones of its group."""
    order = np.argsort(groups, kind="stable")
    group_sums = np.bincount(groups, values)
    totals = np.empty(len(values))
    totals[order] = np.cumsum(values[order], dtype=np.float64)
    return totals - (np.cumsum(group_sums) - group_sums)[groups]
