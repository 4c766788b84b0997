"""Settling a run's domain keywords before any document is mined."""

from collections.abc import Iterable

import polars as pl

from kgprep.errors import KgprepError
from kgprep.hashing import row_hashes
from kgprep.paths import locate
from kgprep.readers.batch import Batch

SAMPLE_BYTES = 4 << 20
# So that a few long documents do not fill the sample.
_CHARS_PER_DOCUMENT = 20_000


def sample_texts(batches: Iterable[Batch]) -> pl.Series:
    """A few megabytes from all over the corpus: the documents whose ids hash lowest, however batched."""
    sample = pl.DataFrame(schema={"draw": pl.UInt64, "text": pl.String})
    highest = 2**64 - 1
    size = pl.col("text").str.len_bytes().cast(pl.Int64) + 1
    for batch in batches:
        draws = row_hashes(batch.table["id"], 0)
        is_low = draws <= highest
        texts = pl.Series(batch.table["text"].filter(is_low)).str.head(_CHARS_PER_DOCUMENT)
        sample = pl.concat([sample, pl.DataFrame({"draw": draws[is_low], "text": texts})])
        sample = sample.sort("draw", maintain_order=True).filter(size.cum_sum() - size < SAMPLE_BYTES)
        # Copying lets go of the batches that the strings still point into.
        sample = pl.DataFrame(sample.to_arrow())
        if sample.select(size.sum()).item() >= SAMPLE_BYTES:
            highest = sample["draw"][-1]
    return sample["text"]


def read_word_list(location: str, encoding: str) -> pl.Series:
    """One word or phrase a line."""
    try:
        lines = locate(location).read_text(encoding).removeprefix("\ufeff").splitlines()
    except OSError as error:
        remedy = "Give --keywords a file with one keyword a line, or 'corpus', or 'entities'."
        raise KgprepError(f"cannot read the keywords: {error.strerror}", remedy, location) from None
    except UnicodeError:
        raise KgprepError(f"the keywords are not {encoding} text", "Save them as such.", location) from None
    phrases = sorted({" ".join(line.split()) for line in lines} - {""})
    if not phrases:
        raise KgprepError("the list of keywords is empty", "Write one keyword a line.", location)
    return pl.Series(phrases)
