"""Domain keywords: deriving them from a corpus, finding them in sentences, and the tasks they make."""

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from kgprep.mining import grammar
from kgprep.text.english import word_frequencies
from kgprep.text.tokenizer import count_tokens

KEYWORDS_PER_TASK = 3
SHORTEST_SENTENCE = 40

# In Zipf units, the log10 of occurrences in a billion words.
_COMMONEST_IN_ENGLISH = 3.5
_UNLISTED_IN_ENGLISH = 2.5
_LEAST_EXCESS = 1.2

_WORD = r"\w[\w-]{4,}\w"
_word = pl.col("word")


def derive_keywords(texts: pl.Series, general: Tokenizer | None = None) -> pl.Series:
    """The words, as written, that these texts use far more than general English does.

    With a `general` tokenizer, a word is rare in general when the tokenizer has no single token for it.
    """
    words = texts.str.extract_all(_WORD).explode().drop_nulls().alias("word").value_counts()
    total = max(1, int(texts.str.count_matches(" ", literal=True).sum()))
    lower = pl.col("lower")
    # Words that are always capitalised are mostly the names of people and places.
    is_name = _word.str.contains(r"^\p{Lu}\p{Ll}+$").all().over("lower")
    words = (
        words.with_columns(lower=_word.str.to_lowercase())
        .filter(
            _word.str.contains(r"^\p{L}{2}"), ~lower.str.contains("_|(?:[^ab]ly|ized|ised|ated)$"), ~is_name
        )
        .with_columns(in_corpus=(pl.col("count").sum().over("lower") / total).log10() + 9)
    )
    if general is None:
        english = word_frequencies()
        # A compound is as common as its rarest part: "long-term" is plain English, "beta-blocker" is not.
        rarest = pl.element().replace_strict(english["word"], english["zipf"], default=_UNLISTED_IN_ENGLISH)
        in_english = words["lower"].str.split("-").list.eval(rarest).list.min()
    else:
        is_split = count_tokens(general, " " + words["lower"]) > 2 * words["lower"].str.count_matches("-") + 1
        in_english = pl.Series(np.where(is_split, _UNLISTED_IN_ENGLISH, np.inf))
    is_keyword = (in_english <= _COMMONEST_IN_ENGLISH) & (words["in_corpus"] - in_english >= _LEAST_EXCESS)
    return words["word"].filter(is_keyword).sort()


def find_words(sentences: pl.DataFrame, keywords: pl.Series) -> pl.DataFrame:
    """Each `sentence` and `keyword` in it, for derived keywords, which are single words."""
    return (
        sentences.select("sentence", keyword=pl.col("text").str.extract_all(_WORD))
        .explode("keyword")
        .filter(pl.col("keyword").is_in(keywords.implode()))
    )


def find_phrases(sentences: pl.DataFrame, phrases: pl.Series) -> pl.DataFrame:
    """The same for a user's list, whose entries may be several words and match in either case."""

    # Every word gets a mark on both sides, so a plain search finds whole words only.
    def marked(text: pl.Expr) -> pl.Expr:
        return text.str.replace_all(r"\w+", "\t${0}\n")

    longest_first = pl.select(
        marked(pl.lit(phrases).sort_by(pl.lit(phrases).str.len_bytes(), descending=True))
    )
    matches = marked(pl.col("text")).str.extract_many(
        longest_first.to_series().implode(), ascii_case_insensitive=True, leftmost=True
    )
    return (
        sentences.select("sentence", keyword=matches)
        .explode("keyword")
        .drop_nulls()
        .with_columns(pl.col("keyword").str.replace_all(r"[\t\n]", ""))
    )


def keyword_tasks(sentences: pl.DataFrame, found: pl.DataFrame) -> pl.DataFrame:
    """A task for each statement with enough different keywords; `found` is in the order of the text."""
    sentence = pl.col("sentence")

    def with_enough(found: pl.DataFrame) -> pl.DataFrame:
        return found.filter(pl.len().over("sentence") >= KEYWORDS_PER_TASK)

    # "Lesion" and "lesions" are one keyword.
    stem = pl.col("keyword").str.to_lowercase().str.strip_suffix("s")
    found = with_enough(with_enough(found).filter(pl.struct(sentence, stem).is_first_distinct()))
    tasks = found.group_by("sentence", maintain_order=True).agg("keyword")
    second = pl.col("second")
    return (
        tasks.select(
            "sentence",
            cue=pl.lit(None, pl.String),
            first=pl.col("keyword").list.join(", "),
            second=sentences["text"].gather(tasks["sentence"]),
            subtype=pl.lit("keywords"),
        )
        .filter(second.str.len_bytes() >= SHORTEST_SENTENCE, grammar.is_whole_sentence(second))
        .with_columns(grammar.without_connective(second))
        .filter(grammar.is_statement(second))
    )
