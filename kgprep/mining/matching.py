"""Running the patterns over a batch of sentences."""

import polars as pl

from kgprep.mining import grammar
from kgprep.mining.cues import any_of
from kgprep.mining.pattern import FIRST, JOINT, REFERS_BACK, SECOND, Form, Pattern

_text, _form = pl.col("text"), pl.col("form")
_PARTS = ("first", "second")

# Each is run once, over the parts of all patterns together: compiling is much of their cost.
_TESTS = (
    (list(Form), grammar.is_closed(_text)),
    ([Form.PLAIN_CLAUSE], grammar.is_plain(_text)),
    ([Form.PHRASE], grammar.is_noun_phrase(_text)),
    ([Form.SENTENCE, Form.STATEMENT, Form.PLAIN_CLAUSE], grammar.stands_alone(_text)),
    (
        [Form.SENTENCE, Form.STATEMENT, Form.PLAIN_CLAUSE],
        grammar.has_verb(_text) | ((_form == Form.SENTENCE.value) & grammar.opens_with_subject(_text)),
    ),
)


class Matcher:
    def __init__(self, patterns: list[Pattern]) -> None:
        rows = {
            (number, cue, subtype)
            for number, pattern in enumerate(patterns)
            for subtype, cues in pattern.cues.items()
            for cue in cues
        }
        self._subtypes = pl.DataFrame(sorted(rows), schema=["pattern", "cue", "subtype"], orient="row")
        self._inner_hint = _hint(*(cues for p in patterns if p.is_inner for cues in p.cues.values()))
        self._splitters = [_Splitter(number, pattern) for number, pattern in enumerate(patterns)]

    def __call__(self, sentences: pl.DataFrame) -> pl.DataFrame:
        """The `sentence`, `cue`, `first`, `second` and `subtype` of every cued task."""
        prose = sentences.select("sentence", "text").filter(sentences["is_whole"])
        cued = prose.filter(_text.str.contains(self._inner_hint)).with_columns(
            grammar.without_lead_in(_text), is_sentence=grammar.is_whole_sentence(_text)
        )
        found = pl.concat(split(cued if split.pattern.is_inner else prose) for split in self._splitters)
        return (
            _well_formed(_with_previous(found, sentences))
            .join(self._subtypes, on=["pattern", "cue"], maintain_order="left")
            .select("sentence", "cue", *_PARTS, "subtype")
        )


class _Splitter:
    """One pattern's expressions, built once."""

    def __init__(self, number: int, pattern: Pattern) -> None:
        self.pattern = pattern
        cues = pattern.cues.values()
        self._may_match = _text.str.contains(_hint(*cues) if pattern.is_inner else pattern.joint)
        # No sentence holds a line break, so one can mark the cut; capture groups would be ten times slower.
        self._halves = _text.str.replace(pattern.joint, "\n").str.splitn("\n", 2)
        before, after = FIRST.str.len_chars(), SECOND.str.len_chars()
        self._joint = _text.str.slice(before, _text.str.len_chars() - before - after)
        self._cue = JOINT.str.to_lowercase().str.extract(any_of(*cues), 0)
        self._labels = {
            "pattern": pl.lit(number, pl.Int64),
            "first_form": pl.lit(pattern.first.value),
            "second_form": pl.lit(pattern.second.value),
        }

    def __call__(self, sentences: pl.DataFrame) -> pl.DataFrame:
        return (
            sentences.lazy()
            .filter(self._may_match)
            .with_columns(halves=self._halves)
            .unnest("halves")
            .rename({"field_0": "first", "field_1": "second"})
            .drop_nulls("second")
            .with_columns(joint=self._joint)
            .with_columns(cue=self._cue)
            .with_columns(self.pattern.reshape)
            .filter(True, *self.pattern.keep)
            .select("sentence", "cue", *_PARTS, **self._labels)
            .collect(engine="in-memory", optimizations=pl.QueryOptFlags.none())
        )


def _hint(*groups: tuple[str, ...]) -> str:
    """A few plain strings, one of which every sentence with these cues holds, for a quick first search."""
    ends = {" ".join(cue.split()[-2:]) for group in groups for cue in group}
    return any_of(end for end in ends if not any(other != end and other in end for other in ends))


def _with_previous(found: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """Put the sentence before in the place of a first part that is missing, or that only points back."""
    looks_back = (FIRST == "") | REFERS_BACK
    pairs = found.filter(looks_back, pl.lit(sentences["follows"]).gather("sentence"))
    pairs = (
        pairs.with_columns(first=sentences["text"].gather(pairs["sentence"] - 1))
        .filter(grammar.is_whole_sentence(FIRST))
        .with_columns(grammar.without_connective(FIRST), first_form=pl.lit(Form.SENTENCE.value))
    )
    return pl.concat([pairs, found.filter(~looks_back)])


def _well_formed(found: pl.DataFrame) -> pl.DataFrame:
    parts = pl.concat(
        found.with_row_index("row").select("row", text=part, form=f"{part}_form") for part in _PARTS
    ).drop_nulls()
    for forms, test in _TESTS:
        is_tested = _form.is_in([form.value for form in forms])
        failed = parts.filter(is_tested).filter(~test)["row"]
        parts = parts.filter(~pl.col("row").is_in(failed.implode()))
    return found[parts["row"].filter(parts["row"].is_duplicated()).unique().sort()]
