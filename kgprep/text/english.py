"""How common each word is in general English, from the `wordfreq` package."""

import gzip
from functools import cache
from importlib.metadata import distribution

import msgpack
import polars as pl


@cache
def word_frequencies(*, with_rare: bool = False) -> pl.DataFrame:
    """Lower-case `word` and its `zipf`, commonest first.

    Zipf is log10 of the occurrences in a billion words: "the" is 7.7, "cancer" 4.9, "carcinoma" 3.3.
    The list ends at 3 (29,000 words), or at 1 `with_rare` (320,000 words, ten times slower to load).
    """
    # Importing wordfreq takes twenty times as long as reading its list.
    name = "large_en" if with_rare else "small_en"
    with gzip.open(str(distribution("wordfreq").locate_file(f"wordfreq/data/{name}.msgpack.gz"))) as file:
        _header, *bands = msgpack.load(file)
    words = pl.Series([word for band in bands for word in band], dtype=pl.String)
    # Band n holds the words whose frequency is n centibels below 1.
    zipf = (900 - pl.int_range(len(bands), eager=True)) / 100
    sizes = pl.Series([len(band) for band in bands])
    return pl.DataFrame({"word": words, "zipf": zipf.repeat_by(sizes).filter(sizes > 0).explode()})


@cache
def common_words(min_zipf: float) -> frozenset[str]:
    """The lower-case words at least this common; 4 gives about 7,000 words."""
    frequencies = word_frequencies(with_rare=min_zipf <= 3)
    return frozenset(frequencies.filter(pl.col("zipf") >= min_zipf)["word"])
