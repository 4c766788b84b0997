"""The long words of a column of texts, found on its bytes: twice as fast as by regular expression."""

import numpy as np
import polars as pl
import pyarrow as pa

SHORTEST_WORD = 6


def long_words(texts: pl.Series) -> pl.DataFrame:
    """Each `word` and the `row` of its text: runs of six or more bytes of letters, digits and hyphens."""
    if texts.is_empty():
        return pl.DataFrame(schema={"row": pl.Int64, "word": pl.String})
    array = (texts + " ").rechunk().to_arrow().cast(pa.large_string())
    _, offsets, data = array.buffers()
    bounds = np.frombuffer(offsets, np.int64, len(array) + 1)
    text = np.frombuffer(data, np.uint8, bounds[-1])
    is_letter = ((text | 32) - ord("a") < 26) | (text - ord("0") < 10) | (text == ord("-")) | (text > 127)
    # In UTF-8, punctuation and symbols beyond ASCII begin with one of these bytes.
    for lead, length in ((0xC2, 2), (0xE2, 3)):
        is_letter[np.flatnonzero(text == lead)[:, None] + np.arange(length)] = False
    two = is_letter[:-1] & is_letter[1:]
    six = two[:-4] & two[2:-2] & two[4:]
    edges = np.flatnonzero(np.diff(six, prepend=False, append=False))
    edges[1::2] += SHORTEST_WORD - 1
    # Words and the gaps between them alternate, in a view of the same bytes.
    stretches = pa.LargeStringArray.from_buffers(len(edges), pa.py_buffer(np.r_[edges, len(text)]), data)
    rows = np.repeat(np.arange(len(texts)), np.diff(np.searchsorted(edges[::2], bounds)))
    return pl.DataFrame({"row": rows, "word": pl.Series(stretches).gather_every(2)})
