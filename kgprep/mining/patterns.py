"""Tasks signalled by a cue: inference, paraphrase, definition and topic here, and causes in `causes`."""

import polars as pl

from kgprep.mining import grammar
from kgprep.mining.causes import mine_causes
from kgprep.mining.cues import Cues, any_of
from kgprep.mining.grammar import DETERMINER, EDGE, PRONOUN, either
from kgprep.mining.parts import FIRST, SECOND, TEXT, found, split_at, until_next_clause, with_previous

_QUOTED_TERM = r"""[‘“"'][^‘’“”",;]{2,80}[’”"']"""
_WORK = either(
    """article paper report review study chapter section book essay thesis story novel film lecture talk
    presentation document text post guide survey editorial communication work research discussion part
    regulation directive decision act annex title case dispute"""
)
_AMOUNT = either("[0-9$€£] to half twice one two three four five six seven eight nine ten as how the.same")


def mine_patterns(sentences: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    """The `sentence`, `subtype`, `cue`, `first` and `second` of every cued task."""
    inner_cues = any_of(
        [";"],
        cues.contrast_conjunctions,
        cues.cause_conjunctions,
        cues.cause_prepositions,
        cues.cause_adjectives,
        cues.cause_predicates,
        cues.cause_verbs,
        cues.effect_verbs,
        cues.effect_participles,
        cues.definition,
        cues.quoted_definition,
        cues.topic,
    )
    fronted = any_of(cues.cause_conjunctions, cues.cause_prepositions, cues.cause_adjectives)
    opening = any_of(*cues.opening.values())
    prose = sentences.select("sentence", "text").filter(sentences["is_whole"])
    cued = prose.filter(TEXT.str.contains(inner_cues) | TEXT.str.contains(rf"^(?i:{fronted})"))
    cued = cued.with_columns(grammar.without_reporting(grammar.without_connective(TEXT)))
    pairs = pl.concat([_sentence_pairs(prose, sentences, opening), _clause_pairs(cued, opening)]).join(
        cues.opening_subtypes(), on="cue"
    )
    return pl.concat(
        [
            found(pairs, pl.col("subtype")),
            *_contrasts(cued, cues),
            *mine_causes(cued, sentences, cues),
            *_definitions(cued, cues),
            _topics(cued, cues),
        ]
    )


def _connective(opening: str) -> str:
    """A cue with its comma, or without one where a subject plainly follows ("Thus we", not "Thus far")."""
    return rf"(?i:{opening})(?:, | )"


def _is_connective() -> pl.Expr:
    cue = pl.col("cue")
    needs_comma = cue.is_in(
        ["however", "no", "further", "also", "besides", "maybe", "that is", "equally", "namely"]
    )
    subject_follows = SECOND.str.contains(rf"^(?:{DETERMINER}|{PRONOUN}){EDGE}")
    return pl.col("joint").str.ends_with(", ") | cue.str.ends_with(" that") | (subject_follows & ~needs_comma)


def _sentence_pairs(prose: pl.DataFrame, sentences: pl.DataFrame, opening: str) -> pl.DataFrame:
    pairs = with_previous(split_at(prose, "^" + _connective(opening), opening), sentences)
    return pairs.filter(_is_connective(), grammar.is_statement(SECOND), grammar.has_words(SECOND, 4))


def _clause_pairs(cued: pl.DataFrame, opening: str) -> pl.DataFrame:
    pairs = split_at(cued, "; " + _connective(opening), opening)
    return pairs.filter(_is_connective(), _are_two_clauses())


def _contrasts(cued: pl.DataFrame, cues: Cues) -> list[pl.DataFrame]:
    conjunction = any_of(cues.contrast_conjunctions)
    pairs = split_at(cued, rf"[,;] {conjunction},? ", conjunction).filter(
        _are_two_clauses(), ~grammar.has_word(FIRST, "that"), ~FIRST.str.contains(";", literal=True)
    )
    return [found(pairs, pl.lit(subtype)) for subtype in ("contradict", "different")]


def _are_two_clauses() -> pl.Expr:
    return (
        grammar.is_statement(FIRST)
        & grammar.is_statement(SECOND)
        & grammar.has_words(SECOND, 5)
        & grammar.is_whole_sentence(pl.col("whole"))
    )


def _definitions(cued: pl.DataFrame, cues: Cues) -> list[pl.DataFrame]:
    plain, quoted = any_of(cues.definition), any_of(cues.definition, cues.quoted_definition)
    of_quoted = split_at(cued, rf" {quoted},? ", quoted).with_columns(
        FIRST.str.extract(rf"^(?:[^‘“]*, )?(?:(?i:the (?:term|word|expression)|an?) )?({_QUOTED_TERM})$")
        .str.slice(1)
        .str.head(-1),
        SECOND.str.replace(r"(?:[;,] (?:and|or)|[;,])$", ""),
    )
    of_plain = (
        split_at(cued, rf" {plain} ", plain)
        .with_columns(until_next_clause(SECOND))
        .filter(
            grammar.is_noun_phrase(FIRST),
            ~grammar.has_words(FIRST, 7),
            ~FIRST.str.contains(r"""[,:‘“"]|^'"""),
            ~grammar.starts_with_word(FIRST, "this|these|those|they|all|both|each|other|[0-9]+"),
            # "... and failure as ..." goes on to define something else.
            ~SECOND.str.contains(r"(?:,| and) (?:[^ ]+ ){1,4}as |^follows"),
            grammar.is_noun_phrase(SECOND),
        )
    )
    of_quoted = of_quoted.filter(
        FIRST.is_not_null(), grammar.is_closed(SECOND), ~SECOND.str.contains("^that ")
    )
    return [
        found(definitions.filter(grammar.has_words(SECOND, 3)), pl.lit("definition"))
        for definitions in (of_quoted, of_plain)
    ]


def _topics(cued: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    verb = any_of(cues.topic)
    work = rf"^(?i-u:(?:this|the|our|his|her|their) (?:[a-z]+ )?{_WORK}|{_WORK} [0-9]+)$"
    topics = (
        split_at(cued, rf" {verb} ", verb)
        .with_columns(until_next_clause(SECOND))
        .filter(
            FIRST.str.contains(work),
            grammar.is_noun_phrase(SECOND),
            grammar.has_words(SECOND, 3),
            ~SECOND.str.contains(rf"^(?:[0-9$€£]|{_AMOUNT} )") | (pl.col("cue") != "is about"),
            # A second verb of the same subject: "reviews the causes and proposes a remedy".
            ~SECOND.str.contains(
                rf"(?:,| and) (?:[a-z]+ly |also |then )?[a-z]+s (?:{DETERMINER}|on|that|how) "
            ),
        )
    )
    return found(topics, pl.lit("topic"))
