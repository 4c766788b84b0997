"""Domain keywords: deriving them from a corpus, finding them in sentences, and the tasks they make."""

import numpy as np
import polars as pl
from tokenizers import Tokenizer

from kgprep.mining import grammar
from kgprep.mining.words import SHORTEST_WORD, long_words
from kgprep.text.english import word_frequencies
from kgprep.text.tokenizer import count_tokens

KEYWORDS_PER_TASK = 3
SENTENCE_BYTES = (40, grammar.LONGEST_PART)

# In Zipf units, the log10 of occurrences in a billion words.
_UNLISTED_IN_ENGLISH = 2.5
# The commonest in English that a keyword may be, and how far the corpus must then exceed that.
_RARE, _RARE_EXCESS = 3.3, 1.2
_FAMILIAR, _FAMILIAR_EXCESS = 3.9, 1.8
# How much rarer than its stem a word may count as: "shortages" is as plain as "shortage".
_INFLECTION_DISCOUNT = 0.3

_NO_KEYWORD = "-$|--|(?:[^ab]ly|i[sz]ed|ated)$|^(?:could|would|should)n$"
_word, _keyword = pl.col("word"), pl.col("keyword")


def derive_keywords(texts: pl.Series, general: Tokenizer | None = None) -> pl.Series:
    """The words, as written, that these texts use far more than general English does.

    With a `general` tokenizer, a word is rare in general when the tokenizer has no single token for it.
    """
    words = long_words(texts)["word"].value_counts()
    total = max(1, sum(int(texts.str.count_matches(gap, literal=True).sum()) for gap in " \n"))
    # Words that are always capitalised are mostly the names of people and places.
    is_name = _word.str.contains(r"^\p{Lu}\p{Ll}+$").all().over("lower")
    words = (
        words.with_columns(lower=_word.str.to_lowercase())
        .filter(_word.str.contains(r"^\p{L}{2}"), ~pl.col("lower").str.contains(_NO_KEYWORD), ~is_name)
        .with_columns(in_corpus=(pl.col("count").sum().over("lower") / total).log10() + 9)
        .filter(pl.col("in_corpus") >= _UNLISTED_IN_ENGLISH + _RARE_EXCESS)
    )
    if general is None:
        in_general = _zipf_in_english(words["lower"])
    else:
        whole_pieces = 2 * words["lower"].str.count_matches("-").to_numpy() + 1
        is_split = count_tokens(general, " " + words["lower"]) > whole_pieces
        in_general = pl.Series(np.where(is_split, _UNLISTED_IN_ENGLISH, np.inf))
    excess = words["in_corpus"] - in_general
    is_keyword = (in_general <= _RARE) & (excess >= _RARE_EXCESS)
    is_keyword |= (in_general <= _FAMILIAR) & (excess >= _FAMILIAR_EXCESS)
    return words["word"].filter(is_keyword).sort()


def _zipf_in_english(words: pl.Series) -> pl.Series:
    """A compound is as common as its rarest part: "long-term" is plain English, "beta-blocker" is not."""
    english = word_frequencies()

    def zipf(word: pl.Expr) -> pl.Expr:
        return word.replace_strict(english["word"], english["zipf"], default=_UNLISTED_IN_ENGLISH)

    stem = _word.str.replace("(?:s|ed|ing)$", "")
    of_part = pl.max_horizontal(zipf(_word), *(zipf(stem + end) - _INFLECTION_DISCOUNT for end in ("", "e")))
    parts = pl.DataFrame({"word": words.str.split("-")}).with_row_index().explode("word")
    return parts.with_columns(zipf=of_part).group_by("index", maintain_order=True).min()["zipf"]


class WordFinder:
    """Finds derived keywords, which are single words.

    Those come from the start of the corpus. So that later subjects are covered too, `also_recurring` counts
    a word that general English does not list in any document that repeats it.
    """

    def __init__(self, keywords: pl.Series, *, also_recurring: bool) -> None:
        self._keywords, self._plain = keywords.implode(), None
        if also_recurring:
            listed = word_frequencies()["word"]
            self._plain = listed.filter(
                (listed.str.len_chars() >= SHORTEST_WORD) & ~listed.is_in(self._keywords)
            ).implode()

    def __call__(self, sentences: pl.DataFrame) -> pl.DataFrame:
        """Each `sentence` and `keyword` in it, in the order of the text."""
        words = long_words(sentences["text"])
        if self._plain is not None:
            words = words.filter(~_word.is_in(self._plain))
        words = sentences.select("doc", "sentence")[words["row"]].with_columns(keyword=words["word"])
        is_keyword = words["keyword"].is_in(self._keywords)
        if self._plain is not None:
            recurring = (
                words.with_row_index()
                .filter(~is_keyword)
                .filter(_keyword.str.contains("^[a-z]+$"))
                .filter(pl.len().over("doc", "keyword") > 1)
                .filter(~_keyword.str.contains(_NO_KEYWORD))
            )
            is_keyword.scatter(recurring["index"], True)
        return words.filter(is_keyword)


def find_phrases(sentences: pl.DataFrame, phrases: pl.Series) -> pl.DataFrame:
    """Each `sentence` and `keyword` in it, for a user's list of words and phrases in either case."""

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

    def with_enough(found: pl.DataFrame) -> pl.DataFrame:
        sentence = found["sentence"].to_numpy()
        return found.filter(np.bincount(sentence)[sentence] >= KEYWORDS_PER_TASK)

    # "Lesion" and "lesions" are one keyword.
    stem = _keyword.str.to_lowercase().str.strip_suffix("s")
    found = with_enough(found).with_columns(stem=stem)
    found = with_enough(found.unique(["sentence", "stem"], keep="first", maintain_order=True))
    tasks = found.group_by("sentence", maintain_order=True).agg(first="keyword")
    second = pl.col("second")
    return (
        tasks.with_columns(
            pl.col("first").list.join(", "),
            second=sentences["text"].gather(tasks["sentence"]),
            subtype=pl.lit("keywords"),
        )
        .filter(second.str.len_bytes().is_between(*SENTENCE_BYTES), grammar.is_whole_sentence(second))
        .filter(grammar.has_verb(second))
        .with_columns(grammar.without_connective(second))
    )
