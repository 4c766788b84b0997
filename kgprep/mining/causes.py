"""Causes and effects. The subtype names the order in the text: `cause-effect` or `effect-cause`."""

import polars as pl

from kgprep.mining import grammar
from kgprep.mining.cues import Cues, any_of
from kgprep.mining.grammar import DETERMINER, PRONOUN, SUBORDINATOR, either
from kgprep.mining.parts import FIRST, SECOND, TEXT, found, split_at, until_next_clause, with_previous

_DEGREE = (
    r"(?:(?:primarily|mainly|largely|mostly|partly|partially|principally|chiefly|predominantly|entirely|solely"
    r"|usually|often|commonly|simply|in (?:large )?part|at least in part),? )?"
)
_CHANGE = either("increase decrease decline improvement growth reduction change drop rise gain variance")
_BACK_REFERENCE = rf"^(?:This|That|(?:The|This|That|These) (?:[a-z-]+ )?{_CHANGE}s?)$"
# With one of these in the effect, the cause may belong to an inner clause, or be denied or only supposed.
_EMBEDDING = rf"{SUBORDINATOR}|who|whom|whose|which|that|but|either|neither|none|whatever"
_DENIAL = r"^(?i-u:no|few|never)\s|(?:did|does|do|shall|should|must|may) not |n['’]t "
# A cue after these words is said of the clause; after a plain noun it only describes that noun.
_CLAUSE_END = (
    r"(?:[a-z]{2}ed|[a-z]{3}ly|ble|ful|[0-9]%|illion| (?:points|year|quarter|period|high|higher|low|lower|poor"
    r"|difficult|rare|common|flat|down|up|lost|fell|rose|grew|occurs?|20[0-9][0-9]))$"
)
_OWED = either(
    "sums? amounts? payments? fees? balances? debts? money monies dut(?:y|ies) respect credit thanks"
)
_PAYEE = either(
    """creditors? (?:share|stock|unit|bond)holders? suppliers? lenders? banks? owners? employees? affiliates?
    partners? customers? investors? (?:non-?)?controlling common compan(?:y|ies) parent him her them us"""
)
_SCHEDULED = either(
    """be start begin end expire finish open close arrive leave depart meet take come go make give hold pay
    report publish appear return resume retire mature launch enter deliver receive speak visit run play
    commence complete conclude announce vote decide submit undergo become have get rise fall land face"""
)


def mine_causes(cued: pl.DataFrame, sentences: pl.DataFrame, cues: Cues) -> list[pl.DataFrame]:
    cued = cued.filter(TEXT.str.contains(r"\.$"))
    predicate = any_of(cues.cause_adjectives, cues.cause_predicates)
    cause_verb, effect_verb = any_of(cues.cause_verbs), any_of(cues.effect_verbs)
    caused_by = rf" (?:(?:is|are|was|were) {_DEGREE}{predicate}|{_DEGREE}{cause_verb}) {_DEGREE}"
    effects_first = [
        _clause_because_clause(cued, sentences, cues),
        _clause_because_of_phrase(cued, cues),
        _between_phrases(split_at(cued, caused_by, f"{predicate}|{cause_verb}"), sentences),
    ]
    causes_first = [
        _fronted_cause(cued, cues),
        _clause_leading_to_phrase(cued, cues),
        _between_phrases(split_at(cued, rf" (?:has |have )?{effect_verb} ", effect_verb), sentences),
    ]
    return [
        found(parts, pl.lit(subtype))
        for subtype, group in (("effect-cause", effects_first), ("cause-effect", causes_first))
        for parts in group
    ]


def _clause_because_clause(cued: pl.DataFrame, sentences: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    because = any_of(cues.cause_conjunctions)
    parts = (
        split_at(cued, rf",? {_DEGREE}{because},? ", because)
        .with_columns(until_next_clause(SECOND))
        .filter(grammar.is_statement(SECOND))
    )
    explains_previous = parts.filter(FIRST.str.contains(r"^(?:This|That) (?:is|was)$"))
    return pl.concat([parts.filter(_is_plain_clause(FIRST)), with_previous(explains_previous, sentences)])


def _clause_because_of_phrase(cued: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    cue = any_of(cues.cause_prepositions, cues.cause_adjectives)
    is_said_of_clause = (
        pl.col("cue").is_in(cues.cause_prepositions)
        | pl.col("joint").str.starts_with(",")
        | (pl.col("cue").is_in(["due to", "driven by"]) & FIRST.str.contains(_CLAUSE_END))
    )
    return (
        split_at(cued, rf",? {_DEGREE}{cue} {_DEGREE}", cue)
        .with_columns(until_next_clause(SECOND))
        .filter(is_said_of_clause, _is_plain_clause(FIRST), _is_closing_phrase(SECOND), ~_is_due_otherwise())
    )


def _clause_leading_to_phrase(cued: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    participle, verb = any_of(cues.effect_participles), any_of(cues.effect_verbs)
    return (
        split_at(cued, rf", (?:(?:thus |thereby )?{participle}|which {verb}) ", f"{participle}|{verb}")
        .with_columns(until_next_clause(SECOND))
        .filter(_is_plain_clause(FIRST), _is_closing_phrase(SECOND))
    )


def _between_phrases(parts: pl.DataFrame, sentences: pl.DataFrame) -> pl.DataFrame:
    """A verb of causing between two noun phrases; a subject such as "This" stands for the last sentence."""
    parts = parts.with_columns(until_next_clause(SECOND)).filter(
        _is_closing_phrase(SECOND), ~_is_due_otherwise(), ~grammar.starts_with_word(SECOND, "no|neither")
    )
    refers_back = FIRST.str.contains(_BACK_REFERENCE)
    own_subject = parts.filter(
        ~refers_back,
        grammar.is_noun_phrase(FIRST),
        grammar.has_words(FIRST, 3),
        ~grammar.may_hold_verb(FIRST),
        ~grammar.has_word(FIRST, _EMBEDDING),
        ~FIRST.str.contains(r"[,;:]|ly$"),
        ~grammar.starts_with_word(FIRST, r"no|this|these|those|such|all|most|some|half|one|two|three|[0-9]+"),
    )
    return pl.concat([own_subject, with_previous(parts.filter(refers_back), sentences)])


def _fronted_cause(cued: pl.DataFrame, cues: Cues) -> pl.DataFrame:
    """ "Because A, B." The comma must be the only one, or the first and followed by a subject."""
    cue = any_of(cues.cause_conjunctions, cues.cause_prepositions, ["due to"])
    halves = SECOND.str.splitn(", ", 2).struct.rename_fields(["first", "second"])
    is_clause = pl.col("cue").is_in(cues.cause_conjunctions)
    return (
        split_at(cued, rf"^(?i:{cue}) ", cue)
        .with_columns(halves.struct.unnest())
        .filter(
            ~SECOND.str.contains(", ", literal=True)
            | SECOND.str.contains(rf"^(?:{PRONOUN} |{DETERMINER} [^,]{{40}})"),
            pl.when(is_clause).then(grammar.is_statement(FIRST)).otherwise(grammar.is_noun_phrase(FIRST)),
            grammar.is_statement(SECOND),
        )
    )


def _is_plain_clause(text: pl.Expr) -> pl.Expr:
    return (
        grammar.is_statement(text)
        & ~grammar.has_word(text, _EMBEDDING)
        & ~text.str.contains(rf"{_DENIAL}|[;:]")
        # "X may be partly", "X is thought": the cue was the predicate.
        & ~text.str.contains(
            r" (?:is|are|was|were|be|been|and|or)(?: (?:[a-z]+ly|also|all|not|most|more|often|perhaps|in part))*"
            r"(?: (?:thought|considered|believed|presumed|deemed))?,?$"
        )
        & ~grammar.ends_with_word(text, "possibly|perhaps|probably|presumably|likely|apparently|especially")
    )


def _is_closing_phrase(text: pl.Expr) -> pl.Expr:
    return grammar.is_noun_phrase(text) & ~grammar.may_hold_verb(text)


def _is_due_otherwise() -> pl.Expr:
    """Money due to a creditor, or an event due to start."""
    owed = FIRST.str.contains(rf"(?:^(?:[^ ]+ ){{0,2}}| )(?i-u:{_OWED})(?: of [^ ]+(?: [^ ]+)?)?$")
    payee = SECOND.str.contains(
        rf"^(?:{DETERMINER} )?{_PAYEE}(?:[.,]|$| (?:of|on|in|by|at|under|within|for) )"
    )
    scheduled = grammar.starts_with_word(SECOND, rf"{_SCHEDULED}[ .,]?") & ~SECOND.str.contains("^[a-z]+-")
    takes_object = SECOND.str.contains(
        r"^[a-z]+ (?:the|an?|its|his|her|their|next|on|at|today|tomorrow)[ .]"
    ) & (~SECOND.str.contains(r"^(?:[a-z]+(?:ing|s|ion|ure)|both|all) "))
    is_due = pl.col("cue").is_in(["due to", "owing to", "attributable to", "attributed to", "thanks to"])
    return is_due & (owed | payee | scheduled | takes_object)
