"""Turning mined parts into questions and answers."""

import numpy as np
import polars as pl

from kgprep.mining.subtypes import TYPE_OF
from kgprep.mining.templates import fill, slots_of
from kgprep.mining.wording import Wording


def with_questions(tasks: pl.DataFrame, wording: Wording) -> pl.DataFrame:
    """Add `type`, `question` and `answer`, by the template that each task's `draw` picks.

    `writes_article` marks a reversed title task, whose answer is the whole text.
    """
    worded = [_worded(tasks.filter(pl.col("subtype") == subtype), subtype, wording) for subtype in TYPE_OF]
    return pl.concat(worded).sort("task")


def _worded(tasks: pl.DataFrame, subtype: str, wording: Wording) -> pl.DataFrame:
    questions, answers = wording.questions[subtype], wording.answers[subtype]
    draws = tasks["draw"].to_numpy()
    choice = (draws % len(questions)).astype(np.int64)
    writes_article = np.array(["article" in answer.slots for answer in answers])
    if writes_article.any() and not writes_article.all():
        # One passage of a longer document is not the article that its title promises.
        others = np.flatnonzero(~writes_article)
        is_part = ~tasks["is_whole_document"].to_numpy()
        choice = np.where(writes_article[choice] & is_part, others[draws % len(others)], choice)
    used = {slot for template in (*questions, *answers) for slot in template.slots}
    slots = tasks.select("task", **{name: value for name, value in slots_of(subtype).items() if name in used})
    return tasks.with_columns(
        type=pl.lit(TYPE_OF[subtype]),
        question=fill(questions, choice, slots.drop("task")),
        answer=fill(answers, choice, slots.drop("task")),
        writes_article=writes_article[choice],
    )
