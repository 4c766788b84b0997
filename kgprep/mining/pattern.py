"""What a mining pattern is: where a sentence is cut, and what must stand on either side."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto

import polars as pl

FIRST, SECOND, CUE, JOINT = pl.col("first"), pl.col("second"), pl.col("cue"), pl.col("joint")

_NEXT_CLAUSE = (
    r"(?:;| [–—]|(?:,? and| which (?:was|were|is))?,? (?:[a-z]+ly|somewhat) offset"
    r"|, (?:which|while|though|however|so|offset|and (?:it|this|thus|therefore)) "
    r"|,? (?:but|whereas|although|and (?:we|they|there)) ).*"
)
# The second part, without any further clause that the sentence goes on to.
SECOND_ALONE = SECOND.str.replace(_NEXT_CLAUSE, "").str.strip_chars_end(", ")
CHANGE = "(?:increase|decrease|decline|improvement|growth|reduction|change|drop|rise|gain|variance)"
# A first part that stands for the sentence before.
REFERS_BACK = FIRST.str.contains(rf"^(?:(?:This|That)(?: is| was)?|(?:The|This|That|These) {CHANGE}s?)$")


class Form(Enum):
    """What a part must be; `grammar` has the tests."""

    SENTENCE = auto()  # a statement that its author closed with a full stop, so its verb may be unknown
    STATEMENT = auto()
    PLAIN_CLAUSE = auto()  # a statement with no inner clause that the cue could belong to
    PHRASE = auto()  # a noun phrase
    ANY = auto()


@dataclass(frozen=True, kw_only=True)
class Pattern:
    """A sentence is cut at `joint`, a regular expression around one of the `cues`, which go by subtype.

    `reshape` then recomputes parts, and `keep` lists further conditions on them.
    """

    cues: Mapping[str, tuple[str, ...]]
    joint: str
    first: Form
    second: Form
    reshape: tuple[pl.Expr, ...] = ()
    keep: tuple[pl.Expr, ...] = field(default=())
    # Its cue may stand anywhere in the sentence, and the sentence's own "However," is taken off first.
    is_inner: bool = True
