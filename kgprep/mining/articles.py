"""The tasks that take a passage as a whole: its title and its ending."""

import numpy as np
import numpy.typing as npt
import polars as pl

from kgprep.mining import grammar
from kgprep.mining.parts import unwrapped
from kgprep.text.sentences import join_runs

LONGEST_FIRST_LINE = 300
MOST_ENDING_SENTENCES = 3
SHORTEST_ENDING = 30

_title, _lead, _ending = pl.col("title"), pl.col("lead"), pl.col("ending")


def first_lines(texts: pl.Series) -> pl.Series:
    """Each text's first line, where it is short enough for a title and more text follows."""
    line = texts.str.strip_chars_start().str.extract(rf"^[^\n]{{1,{LONGEST_FIRST_LINE}}}\n\s*\S", 0)
    return line.str.replace_all(r"^#+ |\s*\n\s*\S$", "")


def split_passages(sentences: pl.DataFrame, titles: pl.Series, draws: npt.NDArray[np.uint64]) -> pl.DataFrame:
    """One row a passage, whose text is `heading` + `lead` + `ending` with their white space.

    `ending` is empty where the passage has none to ask for, and `heading` unless the text opens with its title.
    Only a document's first passage has the `title`. `draws` holds a random number for each passage.
    """
    last = sentences["ends_passage"].arg_true().cast(pl.Int64).to_numpy()
    count = np.diff(last, prepend=-1)
    taken = np.minimum(1 + (draws % MOST_ENDING_SENTENCES).astype(np.int64), count // 3)
    cut = last - np.maximum(taken, 1)
    has_ending = (taken > 0) & _are_prose(sentences, cut.clip(0), (cut + 1), last)
    closes = sentences["ends_passage"].to_numpy().copy()
    closes[cut[has_ending]] = True
    pieces = join_runs(sentences["spaced"], pl.Series(closes))
    lead_piece = np.arange(len(last)) + np.cumsum(has_ending) - has_ending

    doc = pl.col("doc")
    passages = (
        sentences.select("doc", "passage", "sentence", "ends_doc")[last]
        .with_columns(
            first_sentence=pl.Series(last - count + 1, dtype=pl.UInt32),
            lead=pieces.gather(lead_piece),
            ending=pl.when(pl.Series(has_ending))
            .then(pieces.gather(lead_piece + has_ending))
            .otherwise(pl.lit("")),
            starts_doc=doc.ne_missing(doc.shift()),
        )
        .with_columns(
            _ending.str.strip_chars_end(), title=pl.when("starts_doc").then(pl.lit(titles).gather(doc))
        )
    )
    return _with_leaks_marked(_with_heading(passages))


def article_tasks(passages: pl.DataFrame) -> list[pl.DataFrame]:
    no_cue = pl.lit(None, pl.String)
    titles = passages.filter(_title.is_not_null()).select(
        sentence="first_sentence",
        cue=no_cue,
        first=_title,
        second=(_lead + _ending).str.strip_chars_end(),
        subtype=pl.lit("title"),
    )
    endings = passages.filter(_ending != "", ~pl.col("shows_ending")).select(
        "sentence",
        cue=no_cue,
        first=(pl.col("heading") + _lead).str.strip_chars_end(),
        second=_ending,
        subtype=pl.lit("ending"),
    )
    return [titles, endings]


def _are_prose(sentences: pl.DataFrame, *rows: npt.NDArray[np.int64]) -> npt.NDArray[np.bool_]:
    text = pl.col("text")
    is_prose = (
        pl.col("is_whole") & grammar.is_whole_sentence(text) & (text.str.len_bytes() >= SHORTEST_ENDING)
    )
    checks = [
        sentences.select("text", "is_whole")[row].select(is_prose).to_series().to_numpy() for row in rows
    ]
    return np.asarray(np.logical_and.reduce(checks))


def _with_heading(passages: pl.DataFrame) -> pl.DataFrame:
    """Set a title that opens the text apart, so that it can be asked for."""
    rest = _lead.str.strip_chars_start("# ").str.strip_prefix(_title)
    opens = _lead.str.strip_chars_start("# ").str.starts_with(_title) & (
        rest.str.contains(r"^(?:[ \r]*\n|\. )\s*\S")
        | (_title.str.contains(r"[.?!]$") & rest.str.contains(r"^\s+\S"))
    )
    rest = rest.str.strip_prefix(". ").str.strip_chars_start()
    heading = _lead.str.head(_lead.str.len_chars() - rest.str.len_chars())
    headed = passages.filter(
        _lead.str.head(LONGEST_FIRST_LINE * 4).str.contains(_title.str.head(40), literal=True)
    ).filter(opens)
    headed = headed.select("passage", heading=heading, rest=rest)
    return (
        passages.join(headed, on="passage", how="left", maintain_order="left")
        .with_columns(pl.col("heading").fill_null(""), lead=pl.coalesce("rest", "lead"))
        .drop("rest")
    )


def _with_leaks_marked(passages: pl.DataFrame) -> pl.DataFrame:
    def plain(texts: pl.Series) -> pl.Series:
        return unwrapped(texts).str.to_lowercase()

    titled = passages.filter(_title.is_not_null())
    shown = plain(titled["lead"] + titled["ending"]).str.contains(
        plain(titled["title"]).str.strip_chars_end(".?! "), literal=True
    )
    return passages.with_columns(
        shows_title=pl.col("passage").is_in(titled["passage"].filter(shown).implode()),
        shows_ending=_lead.str.contains(_ending, literal=True)
        | pl.col("heading").str.contains(_ending, literal=True),
    )
