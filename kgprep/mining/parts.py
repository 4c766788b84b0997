"""Cutting sentences into the two parts of a task."""

from collections.abc import Callable

import numpy as np
import polars as pl

from kgprep.mining import grammar
from kgprep.mining.grammar import EDGE

TEXT, FIRST, SECOND = pl.col("text"), pl.col("first"), pl.col("second")

_NEXT_CLAUSE = (
    r"(?:;| --| [–—]|,? (?:and |which was |which were )?(?:partially |partly |somewhat |mostly |largely )offset"
    r"|, (?:which|but|while|whereas|although|though|however|so|offset|and (?:we|it|they|this|there|thus|therefore))"
    rf"| (?:but|whereas|although)){EDGE}.*$|;.*$"
)


def split_at(sentences: pl.DataFrame, joint: str, cue: str) -> pl.DataFrame:
    """The sentences that hold `joint`, as the parts before and after it and the `cue` inside it."""
    # Sentences hold no line break, so one can mark the cut; capture groups would be ten times slower.
    parts = TEXT.str.replace(joint, "\n").str.splitn("\n", 2).struct.rename_fields(["first", "second"])
    return (
        sentences.filter(TEXT.str.contains(joint))
        .select("sentence", parts.struct.unnest(), whole=TEXT, joint=TEXT.str.extract(joint, 0))
        .with_columns(cue=pl.col("joint").str.to_lowercase().str.extract(cue, 0))
    )


def with_previous(parts: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Take the statement before each sentence as `first`, dropping the rows that follow none."""
    parts = parts.filter(sentences["follows"].gather(parts["sentence"]))
    return (
        parts.with_columns(first=sentences["text"].gather(parts["sentence"] - 1))
        .filter(grammar.is_whole_sentence(FIRST))
        .with_columns(grammar.without_connective(FIRST))
        .filter(grammar.is_statement(FIRST), grammar.has_words(FIRST, 4))
    )


def until_next_clause(text: pl.Expr) -> pl.Expr:
    return text.str.replace(_NEXT_CLAUSE, "")


def found(parts: pl.DataFrame, subtype: pl.Expr) -> pl.DataFrame:
    return parts.select("sentence", "cue", "first", "second", subtype=subtype)


def unwrapped(texts: pl.Series) -> pl.Series:
    """On one line, with single spaces. A word wrapped at its hyphen is whole again."""
    return changed_where(
        texts,
        texts.str.contains(r"[\n\r\t\xa0]|  "),
        lambda text: (
            text.str.replace_all(r"-[ \r]*\n\s*(and|or|to) ", "- $1 ")
            .str.replace_all(r"([^\s-])-[ \r]*\n\s*", "$1-")
            .str.replace_all(r"\s{2,}|[\n\r\t\xa0]", " ")
        ),
    )


def changed_where(texts: pl.Series, mask: pl.Series, change: Callable[[pl.Expr], pl.Expr]) -> pl.Series:
    """Like when/then, but spends nothing on the rows left alone."""
    rows = mask.arg_true()
    changed = texts.gather(rows).to_frame("text").select(change(TEXT)).to_series()
    source = np.arange(len(texts))
    source[rows.to_numpy()] = np.arange(len(rows)) + len(texts)
    return pl.concat([texts, changed]).gather(source)
