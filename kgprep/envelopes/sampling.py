"""A seeded sample of the training rows, in two passes and memory bounded by its size."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from kgprep.hashing import row_hashes
from kgprep.ledger import Ledger
from kgprep.readers.batch import Batch


def lowest_draws(batches: Iterable[Batch], size: int, seed: int) -> NDArray[np.uint64]:
    lowest = np.empty(0, np.uint64)
    for batch in batches:
        if not batch.held_out:
            lowest = np.sort(np.concatenate([lowest, _draws(batch, seed)]))[:size]
    return lowest


def sampled(
    batches: Iterable[Batch], lowest: NDArray[np.uint64], seed: int, ledger: Ledger
) -> Iterator[Batch]:
    """The rows that made these draws, and all held-out rows."""
    # Identical rows make the same draw, so only some of those at the limit may fit.
    ties_left = int((lowest == lowest[-1:]).sum())
    for batch in batches:
        if not batch.held_out:
            draws = _draws(batch, seed)
            keep = draws < lowest[-1]
            ties = np.flatnonzero(draws == lowest[-1])[:ties_left]
            keep[ties] = True
            ties_left -= len(ties)
            ledger.dropped["not sampled"] += int((~keep).sum())
            batch = batch.filter(keep)
        if len(batch):
            yield batch


def _draws(batch: Batch, seed: int) -> NDArray[np.uint64]:
    return row_hashes(pc.binary_join_element_wise(batch.table["id"], batch.table["text"], "\n"), seed)
