"""Question and answer templates: reading them, and filling them for whole columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from string import Formatter

import numpy as np
import numpy.typing as npt
import polars as pl

from kgprep.text.sentences import join_runs


@dataclass(frozen=True)
class Template:
    """Literal text alternating with slot names, beginning and ending with text."""

    parts: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, domain: str) -> "Template":
        """Raises ValueError on unbalanced braces. The domain is filled in here, as plain text."""
        parts = [""]
        for literal, slot, _, _ in Formatter().parse(text):
            parts[-1] += literal
            if slot == "domain" and domain:
                parts[-1] += domain
            elif slot is not None:
                parts += [slot, ""]
        return cls(tuple(parts))

    @property
    def slots(self) -> tuple[str, ...]:
        return self.parts[1::2]

    def followed_by(self, text: str) -> "Template":
        return Template((*self.parts[:-1], self.parts[-1] + text))


def fill(templates: Sequence[Template], choice: npt.NDArray[np.int64], rows: pl.DataFrame) -> pl.Series:
    """For each row, its chosen template with the slots taken from the columns of those names.

    Values are only ever concatenated, so braces in them stay text.
    """
    width = max(len(template.parts) for template in templates)
    padded = [[*template.parts, *[""] * (width - len(template.parts))] for template in templates]
    # All parts of all templates, then all columns: each output is a run of entries of this pool.
    pool = pl.concat([pl.Series([part for parts in padded for part in parts]), *rows.get_columns()])
    position = np.arange(len(templates) * width).reshape(-1, width)
    is_slot = np.zeros_like(position)
    for number, template in enumerate(templates):
        for place, slot in enumerate(template.slots):
            position[number, 2 * place + 1] = position.size + rows.columns.index(slot) * len(choice)
            is_slot[number, 2 * place + 1] = 1
    entries = position[choice] + is_slot[choice] * np.arange(len(choice))[:, None]
    closes = np.tile(np.arange(width) == width - 1, len(choice))
    return join_runs(pool.gather(entries.ravel()), pl.Series(closes))


def _as_sentence(part: pl.Expr) -> pl.Expr:
    # "mRNA" and "p53" keep their case.
    initial = part.str.head(1)
    initial = (
        pl.when(part.str.contains(r"^[a-z][a-z'’-]*(?:[ ,.]|$)"))
        .then(initial.str.to_uppercase())
        .otherwise(initial)
    )
    stop = pl.when(part.str.contains(r"""[.?!]["”’)]?$""")).then(pl.lit("")).otherwise(pl.lit("."))
    return pl.concat_str(initial, part.str.slice(1), stop)


def _as_phrase(part: pl.Expr) -> pl.Expr:
    initial = part.str.head(1)
    is_plain_word = part.str.contains(
        r"^(?:The|This|That|These|Those|An?|Our|Their|His|Her|Its?|We|In|There) "
    )
    initial = pl.when(is_plain_word).then(initial.str.to_lowercase()).otherwise(initial)
    return pl.concat_str(initial, part.str.slice(1).str.strip_suffix("."))


_first, _second = pl.col("first"), pl.col("second")
_PAIR_SLOTS = {
    "First": _as_sentence(_first),
    "Second": _as_sentence(_second),
    "first": _as_phrase(_first),
    "second": _as_phrase(_second),
}
_OWN_SLOTS = {
    "title": {"title": _first, "article": _second},
    "keywords": {"keywords": _first, "sentence": _second},
    "definition": {"term": _first, "Second": _PAIR_SLOTS["Second"], "second": _PAIR_SLOTS["second"]},
    "ending": {"ending": _second},
}


def slots_of(subtype: str) -> Mapping[str, pl.Expr]:
    """What a subtype's templates may name, made from a task's `first` and `second`."""
    return _OWN_SLOTS.get(subtype, _PAIR_SLOTS)
