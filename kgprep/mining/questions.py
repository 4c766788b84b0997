"""Turning mined parts into questions and answers."""

import numpy as np
import numpy.typing as npt
import polars as pl

from kgprep.mining.subtypes import TYPE_OF
from kgprep.mining.templates import SLOT_SOURCES, fill, slot_values
from kgprep.mining.wording import Wording

SUBTYPE = pl.Enum(list(TYPE_OF))

# The slot that a subtype's reversed templates ask for, and the tasks that must not be reversed.
_NOT_REVERSIBLE = {
    # One passage of a longer document is not the article that its title promises.
    "title": ("article", ~pl.col("is_whole_document")),
    # A definition that names its term would give the answer away.
    "definition": (
        "term",
        pl.col("second").str.to_lowercase().str.contains(pl.col("first").str.to_lowercase(), literal=True),
    ),
}


class Questioner:
    """All subtypes' templates in one list, so that a batch is worded in one go."""

    def __init__(self, wording: Wording) -> None:
        self._templates = [
            (subtype, question, answer)
            for subtype in TYPE_OF
            for question, answer in zip(wording.questions[subtype], wording.answers[subtype], strict=True)
        ]
        self._questions = [question.renamed(SLOT_SOURCES[name]) for name, question, _ in self._templates]
        self._answers = [answer.renamed(SLOT_SOURCES[name]) for name, _, answer in self._templates]
        self._counts = np.array([len(wording.questions[subtype]) for subtype in TYPE_OF], np.uint64)

    def __call__(self, tasks: pl.DataFrame) -> pl.DataFrame:
        """Add `type`, `question` and `answer`, by the template that each task's `draw` picks.

        `writes_article` marks a reversed title task, whose answer is the whole text.
        """
        choice = self._choose(tasks)

        def is_needed(slot: str) -> pl.Series:
            pairs = zip(self._questions, self._answers, strict=True)
            return pl.Series([slot in question.slots + answer.slots for question, answer in pairs]).gather(
                choice
            )

        slots = slot_values(tasks, is_needed)
        return tasks.with_columns(
            type=pl.Series([TYPE_OF[subtype] for subtype, _, _ in self._templates]).gather(choice),
            question=fill(self._questions, choice, slots),
            answer=fill(self._answers, choice, slots),
            writes_article=self._answering_with("article")[choice],
        )

    def _choose(self, tasks: pl.DataFrame) -> npt.NDArray[np.int64]:
        subtypes, draws = tasks["subtype"].to_physical().to_numpy(), tasks["draw"].to_numpy()
        starts = np.cumsum(self._counts) - self._counts
        choice: npt.NDArray[np.int64] = (starts[subtypes] + draws % self._counts[subtypes]).astype(np.int64)
        for subtype, (slot, is_unfit) in _NOT_REVERSIBLE.items():
            is_reversed = self._answering_with(slot)
            forward = np.flatnonzero(~is_reversed & [name == subtype for name, _, _ in self._templates])
            if len(forward):
                rows = tasks.filter(is_reversed[choice]).filter(is_unfit)["task"].to_numpy()
                choice[rows] = forward[draws[rows] % len(forward)]
        return choice

    def _answering_with(self, slot: str) -> npt.NDArray[np.bool_]:
        return np.array([slot in answer.slots for _, _, answer in self._templates])
