"""Decide a batch's prompts: one row for each, with the span it is about and its words."""

from collections.abc import Callable, Sequence
from typing import Any

import polars as pl

from kgprep.envelopes.labels import label_words, relation_wording
from kgprep.envelopes.wording import Phrasebook

# A prompt reads subject + lead + phrase + tail. Prompts with a higher `rank` are dropped last.
PROMPT = pl.Schema(
    {
        "row": pl.Int64,
        "start": pl.Int64,
        "end": pl.Int64,
        "source": pl.String,
        "rank": pl.Float64,
        "subject": pl.String,
        "lead": pl.String,
        "phrase": pl.String,
        "tail": pl.String,
    }
)
_WORDING = {"lead": pl.String, "phrase": pl.String}
_AS_OBJECT = {"i": "me", "my": "me", "he": "him", "his": "him", "she": "her", "its": "it", "we": "us"} | {
    "our": "us",
    "your": "you",
    "they": "them",
    "their": "them",
}


def knowledge_prompts(links: pl.DataFrame, phrasebook: Phrasebook) -> pl.DataFrame:
    """A prompt for each link whose entity has a description or a type."""
    worded = _with_words(links, ["name", "description", "type"], phrasebook.entity, _WORDING)
    return _finish(worded.drop_nulls("phrase"), "knowledge", rank=pl.col("score").fill_null(1.0))


def label_prompts(examples: pl.DataFrame, phrasebook: Phrasebook) -> pl.DataFrame:
    """A prompt for each gold label, worded for the kind of example that it labels."""
    labels = one_row_each(examples.drop("mentions", "spans"), "labels")
    spans = one_row_each(examples.select("row", "text", "spans"), "spans").unnest("spans")
    has_span, has_object = pl.col("start").is_not_null(), pl.col("object_start").is_not_null()
    typed = pl.concat(
        [labels.filter(has_span & ~has_object).select(spans.columns), one_row_each(spans, "labels")],
        how="vertical_relaxed",
    )
    prompts = [
        _finish(_with_words(typed, ["labels"], phrasebook.entity_type, _WORDING), "label"),
        _relation_prompts(labels.filter(has_object)),
        _whole_text_prompts(labels.filter(~has_span)),
    ]
    return pl.concat(prompts)


def _relation_prompts(labels: pl.DataFrame) -> pl.DataFrame:
    def flat_wording(label: str) -> tuple[Any, ...]:
        wording, joiner, about_object = relation_wording(label)
        return *wording, joiner, about_object

    columns = {**_WORDING, "joiner": pl.String, "about_object": pl.Boolean}
    worded = _with_words(labels, ["labels"], flat_wording, columns)

    def pick(if_about_object: str, otherwise: str) -> pl.Expr:
        return pl.when("about_object").then(if_about_object).otherwise(otherwise)

    other = _span_text(pick("start", "object_start"), pick("end", "object_end"))
    other = other.str.to_lowercase().replace_strict(_AS_OBJECT, default=other)
    anchored = worded.with_columns(
        start=pick("object_start", "start"), end=pick("object_end", "end"), tail=pl.col("joiner") + other
    )
    return _finish(anchored, "label", tail=pl.col("tail"))


def _whole_text_prompts(labels: pl.DataFrame) -> pl.DataFrame:
    """Classes and answers are about the whole text, so all of it is their mention."""
    worded = _with_words(
        labels, ["labels"], lambda label: [label_words(label) or label], {"words": pl.String}
    )
    is_answer = pl.col("choices").is_not_null()
    is_question = is_answer | pl.col("labels").str.to_lowercase().is_in(["yes", "no", "maybe"])
    anchored = worded.with_columns(
        start=0,
        end=pl.col("text").str.len_chars(),
        lead=pl.when(is_question).then(pl.lit("the answer is")).otherwise(pl.lit("the label is")),
        phrase=pl.when(is_answer).then(pl.col("labels").str.strip_chars_end(". ")).otherwise("words"),
    )
    return _finish(anchored, "label", subject=pl.lit(None))


def one_row_each(frame: pl.DataFrame, column: str) -> pl.DataFrame:
    return frame.filter(pl.col(column).list.len() > 0).explode(column).drop_nulls(column)


def _with_words(
    frame: pl.DataFrame,
    keys: list[str],
    word: Callable[..., Sequence[Any] | None],
    columns: dict[str, Any],
) -> pl.DataFrame:
    """Add the columns that `word` gives, calling it once for each distinct key."""
    distinct = frame.select(keys).unique()
    blank = (None,) * len(columns)
    words = pl.DataFrame([tuple(word(*key) or blank) for key in distinct.iter_rows()], columns, orient="row")
    return frame.join(distinct.hstack(words), on=keys, nulls_equal=True, maintain_order="left")


def _span_text(start: pl.Expr, end: pl.Expr) -> pl.Expr:
    return pl.col("text").str.slice(start, end - start)


def _finish(frame: pl.DataFrame, source: str, **columns: pl.Expr) -> pl.DataFrame:
    defaults = {
        "source": pl.lit(source),
        "rank": pl.lit(float("inf")),
        "subject": _span_text(pl.col("start"), pl.col("end")),
        "tail": pl.lit(""),
    }
    return frame.with_columns(**defaults | columns).select(PROMPT.names()).cast(PROMPT)
