"""Seeded train, validation and test splits by document."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from kgprep.errors import KgprepError
from kgprep.hashing import row_hashes
from kgprep.readers.batch import Batch

SPLITS = ("train", "validation", "test")
_SALT = 0x5EED << 32  # keeps a row's split independent of its other random choices


def assign_splits(batches: Iterable[Batch], shares: Sequence[float], seed: int) -> Iterator[Batch]:
    """Divide the training rows by their document's id; rows of another split stay in it."""
    if not 2 <= len(shares) <= len(SPLITS) or not sum(shares):
        raise KgprepError("--splits needs two or three shares", "Write, for example, --splits 90,5,5.")
    bounds = np.cumsum(shares)[:-1] / sum(shares)
    for batch in batches:
        if batch.split != "train":
            yield batch
            continue
        has_documents = "doc_id" in batch.table.column_names and not batch.table["doc_id"].null_count
        ids = batch.table["doc_id" if has_documents else "id"].cast("string")
        chosen = np.searchsorted(bounds, row_hashes(ids, seed + _SALT) / 2**64, side="right")
        for index in np.unique(chosen).tolist():
            yield replace(
                batch.filter(chosen == index), split=SPLITS[index], held_out=batch.held_out or index > 0
            )
