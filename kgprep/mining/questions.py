"""Turning mined parts into questions and answers."""

import numpy as np
import polars as pl

from kgprep.mining.subtypes import TYPE_OF
from kgprep.mining.templates import SLOT_SOURCES, Template, fill, slot_values
from kgprep.mining.wording import Wording

SUBTYPE = pl.Enum(list(TYPE_OF))


class Questioner:
    """All subtypes' templates in one list, so that a batch is worded in one go."""

    def __init__(self, wording: Wording) -> None:
        def resolved(templates: dict[str, list[Template]]) -> list[Template]:
            return [
                template.renamed(SLOT_SOURCES[subtype])
                for subtype in TYPE_OF
                for template in templates[subtype]
            ]

        self._questions, self._answers = resolved(wording.questions), resolved(wording.answers)
        self._counts = np.array([len(wording.questions[subtype]) for subtype in TYPE_OF], np.uint64)
        self._starts = np.cumsum(self._counts) - self._counts
        answers = [(subtype, answer) for subtype in TYPE_OF for answer in wording.answers[subtype]]
        self._writes_article = np.array(["article" in answer.slots for _, answer in answers])
        self._title_askers = np.flatnonzero(
            ~self._writes_article & [subtype == "title" for subtype, _ in answers]
        )

    def __call__(self, tasks: pl.DataFrame) -> pl.DataFrame:
        """Add `type`, `question` and `answer`, by the template that each task's `draw` picks.

        `writes_article` marks a reversed title task, whose answer is the whole text.
        """
        subtype, draws = tasks["subtype"].to_physical().to_numpy(), tasks["draw"].to_numpy()
        choice = (self._starts[subtype] + draws % self._counts[subtype]).astype(np.int64)
        if len(self._title_askers):
            # One passage of a longer document is not the article that its title promises.
            is_part = self._writes_article[choice] & ~tasks["is_whole_document"].to_numpy()
            choice[is_part] = self._title_askers[draws[is_part] % len(self._title_askers)]
        slots = slot_values(tasks)
        return tasks.with_columns(
            type=pl.Series(TYPE_OF.values()).gather(subtype),
            question=fill(self._questions, choice, slots),
            answer=fill(self._answers, choice, slots),
            writes_article=self._writes_article[choice],
        )
