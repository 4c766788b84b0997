"""Putting passages together: the text, then the questions and answers that fit."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from kgprep.mining.passages import Budget
from kgprep.mining.templates import Template, fill
from kgprep.text.sentences import join_runs

GAP = "\n\n"
# Enough for the gaps around a question and its answer, in bytes or tokens.
_GAP_SIZE = 3

_subtype, _passage = pl.col("subtype"), pl.col("passage")


@dataclass(frozen=True)
class Composed:
    # A row a passage: `text`, and the `context` shown before its first question.
    passages: pl.DataFrame
    # The tasks that the passages ask, in the order asked.
    asked: pl.DataFrame


def compose(
    passages: pl.DataFrame, tasks: pl.DataFrame, layouts: list[Template], cap: int, budget: Budget
) -> Composed:
    passages = passages.with_columns(whole=pl.concat_str("heading", "lead", "ending").str.strip_chars_end())
    layout_sizes = budget.sizes(pl.Series(["".join(layout.parts[::2]) for layout in layouts]))
    layout = (passages["draw"].to_numpy() // 256 % len(layouts)).astype(np.int64)
    passages = passages.with_columns(layout=layout)
    room = budget.limit - budget.sizes(passages["whole"]) - layout_sizes[layout]
    asked = _that_fit(_within_cap(tasks, passages, cap), room, budget)
    composed = _written(passages, asked, layouts)
    # Sizes do not quite add up under a tokenizer: measure the result, and take tasks off until it fits.
    unchecked = composed.filter("has_tasks")
    while len(over := unchecked["passage"].filter(budget.sizes(unchecked["text"]) > budget.limit)):
        is_over = _passage.is_in(over.implode())
        asked = asked.filter(~(is_over & _passage.is_last_distinct()))
        composed = _written(passages, asked, layouts)
        unchecked = composed.filter(is_over, "has_tasks")
    return Composed(composed, asked)


def chat_messages(composed: Composed) -> pl.DataFrame:
    """The `messages` of each `passage` that asks something."""
    context = pl.lit(composed.passages["context"]).gather(_passage)
    request = pl.when(_passage.is_first_distinct()).then(context).otherwise(pl.lit("")) + pl.col("question")
    turn = pl.concat_list(
        pl.struct(role=pl.lit("user"), content=request), pl.struct(role=pl.lit("assistant"), content="answer")
    )
    turns = composed.asked.select("passage", messages=turn).explode("messages")
    return turns.group_by("passage", maintain_order=True).agg("messages")


def _within_cap(tasks: pl.DataFrame, passages: pl.DataFrame, cap: int) -> pl.DataFrame:
    """In the order of asking: the ending, the title, and then, with nothing left to give away, the rest."""
    is_title, is_ending = _subtype == "title", _subtype == "ending"
    gives_away = (is_title & pl.lit(passages["shows_title"]).gather(_passage)) | (
        is_ending & pl.col("writes_article").any().over("passage")
    )
    place = pl.when(is_ending).then(0).when(is_title).then(1).otherwise(2)
    return (
        tasks.select("task", "passage", "subtype", "draw", "question", "answer", "writes_article")
        .filter(~gives_away | pl.col("writes_article"))
        .sort("passage", place, "draw")
        .filter(pl.int_range(pl.len()).over("passage", "subtype") < cap)
    )


def _that_fit(tasks: pl.DataFrame, room: np.ndarray, budget: Budget) -> pl.DataFrame:
    # These answers are part of the passage's own text, which is already counted.
    is_own_text = tasks["writes_article"] | (tasks["subtype"] == "ending")
    answers = tasks.select(pl.when(~is_own_text).then("answer").otherwise(pl.lit(""))).to_series()
    size = pl.col("size")
    return (
        tasks.with_columns(
            size=budget.sizes(tasks["question"]) + budget.sizes(answers) + _GAP_SIZE,
            room=room[tasks["passage"].to_numpy()],
        )
        .filter(size <= pl.col("room"))
        .filter(size.cum_sum().over("passage") <= pl.col("room"))
    )


def _written(passages: pl.DataFrame, asked: pl.DataFrame, layouts: list[Template]) -> pl.DataFrame:
    def asks(condition: pl.Expr) -> pl.Expr:
        flags = np.zeros(len(passages), bool)
        flags[asked.filter(condition)["passage"].to_numpy()] = True
        return pl.lit(pl.Series(flags))

    def unless(condition: pl.Expr, column: str) -> pl.Expr:
        return pl.when(condition).then(pl.lit("")).otherwise(column)

    shown = passages.select(
        article=pl.concat_str(
            unless(asks(_subtype == "title"), "heading"), "lead", unless(asks(_subtype == "ending"), "ending")
        ).str.strip_chars_end()
    )
    context = fill([layout.followed_by(GAP) for layout in layouts], passages["layout"].to_numpy(), shown)
    closes = asked.select(_passage.ne_missing(_passage.shift(-1))).to_series()
    after = pl.when(closes).then(pl.lit("")).otherwise(pl.lit(GAP))
    turns = asked.select(turns=pl.concat_str("question", pl.lit("\n"), "answer", after)).to_series()
    return (
        passages.with_columns(context=context)
        .with_columns(context=unless(asks(pl.col("writes_article")), "context"))
        .join(
            pl.DataFrame([asked["passage"].filter(closes), join_runs(turns, closes)]),
            on="passage",
            how="left",
            maintain_order="left",
        )
        .with_columns(
            text=pl.coalesce(pl.col("context") + pl.col("turns"), "whole"),
            has_tasks=pl.col("turns").is_not_null(),
        )
    )
