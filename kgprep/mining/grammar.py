"""Just enough English grammar, as column expressions, to tell a statement or a noun phrase from a fragment.

There is no tagger: verbs are known by word lists and endings. Every test errs towards refusing.
"""

import polars as pl

from kgprep.text.sentences import LIST_MARKER

EDGE = r"(?-u:\b)"
MAX_PART_CHARS = 600


def either(words: str) -> str:
    """A regular expression for any of these space-separated words or patterns."""
    return f"(?:{'|'.join(words.split())})"


DETERMINER = either("the a an this these those its their our his her each every all both some any no such")
PRONOUN = either("we it they he she I you there")
_AUXILIARY = either(
    "is are was were am has have had does did do cannot can could may might must shall should will would"
)
# Forms that are hardly ever a noun or an adjective.
_PLAIN_VERB = either(
    """remains? appears? seems? becomes? became suggests? indicates? occurs? requires? provides? includes?
    represents? depends? continues? contains? allows? exists? involves? reflects? expects? believes? tends?
    enables? ensures? prevents? reduces? improves? produces? develops? receives? applies makes? shows
    gives takes gets comes goes underwent took gave came went grew rose fell saw began drove got showed
    occurred died appeared seemed remained"""
)
_OTHER_VERB = either(
    """increases? decreases? causes? offers? needs? plays? leads? lacks? shows? helps? supports? affects?
    varies vary differs? fails? uses? works? means? remains? results? limits? acts? binds? serves? raises?
    carr(?:y|ies) favou?rs? presents? exhibits? inhibits? induces? demonstrates? reveals? permits? poses?
    led made found held kept lost met paid ran said sold set spent won built brought left felt put cut hit
    arose bought broke chose drew knew sank shrank stood struck thought told wrote rises? falls? grows?"""
)
_CONTRACTION = r"(?:n['’]t|['’](?:re|ve|ll|m)|(?i:it|that|there)['’]s)"
_SURE_VERB = (
    rf"(?:(?:^| )(?:{_AUXILIARY}|{_PLAIN_VERB}|(?i:we|they|he|she) [a-z]+)|{_CONTRACTION}"
    rf"| [a-z]+[^e ]ed (?:the|an?|its|their|our|that|no)){EDGE}"
)
_LIKELY_VERB = rf"{_SURE_VERB}| (?:[a-z]{{2,}}ed|{_OTHER_VERB}){EDGE}"

_LOOSE_END = either(
    """the a an of and or but nor than that which who whose as if either both not only also its their our
    is are was were be been being has have had do does did can could may might must shall should will would
    to by with from for at in on between including e\\.g i\\.e"""
)
_LOOSE_START = either("and or but nor than which who whom whose of is are was were has have had not")
SUBORDINATOR = either("if when whenever where whether unless although though while whereas because since")
# A speaker steering the talk, or a pointer to a slide, states nothing.
_STAGE_DIRECTION = (
    r"(?i-u:\b(?:let me|let's|let us|please|thank you|turn (?:it|the call|now)|(?:turning|moving) (?:on|to|now)"
    r"|I(?:'d| would)(?: also)? like|I (?:also |just |do )?want|I(?:'ll| will))\b)"
)
_LABEL = r"[A-Z][A-Z ,/&]{2,40}(?::|--) ?"
MARKER = rf"^(?:{LIST_MARKER}\s+(?:{_LABEL})?|{_LABEL})"
_CONNECTIVE = (
    r"(?:And|But|So|Yet),? |(?:However|Thus|Therefore|Hence|Moreover|Furthermore|Further|Also|Finally|Lastly|Now"
    r"|Additionally|Similarly|Likewise|Conversely|Consequently|Accordingly|Nevertheless|Nonetheless|Instead|Indeed"
    r"|First|Second|Third|Next|Again|As a result|On the other hand|For (?:example|instance)|By contrast"
    r"|In (?:addition|contrast|conclusion|summary|particular|fact)), "
)
_REPORTING = (
    r"(?:We|It is|It was|(?:The|These|Our|This) (?:[a-z]+ )?(?:results|data|findings|study|studies|authors))"
    r" (?:conclude|show|found|demonstrate|indicate|confirm|reveal|believe)(?:s|d|ed)? that,? "
)


def without_connective(text: pl.Expr) -> pl.Expr:
    """Without the "However," that tied it to an earlier sentence."""
    return text.str.replace(rf"^(?:{_CONNECTIVE})", "")


def without_reporting(text: pl.Expr) -> pl.Expr:
    """Without "We conclude that"."""
    return text.str.replace(rf"^{_REPORTING}", "")


def has_word(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.contains(rf"(?i-u:\b(?:{pattern})\b)")


def starts_with_word(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.contains(rf"^(?i-u:(?:{pattern})\b)")


def ends_with_word(text: pl.Expr, pattern: str) -> pl.Expr:
    return text.str.contains(rf"(?:^| )(?:{pattern})[.,;]?$")


def has_words(text: pl.Expr, count: int) -> pl.Expr:
    return text.str.contains(rf"^(?:[^ ]+ ){{{count - 1}}}")


def is_whole_sentence(text: pl.Expr) -> pl.Expr:
    """Opens and closes as a declarative sentence does, unlike a heading, a list item or a question."""
    return text.str.contains(r"""^["“‘(]?(?:[\p{Lu}0-9]|[a-z]+[A-Z0-9]|\p{Greek})""") & text.str.contains(
        r"""\.["”’)]?$"""
    )


def is_statement(text: pl.Expr) -> pl.Expr:
    """A clause with its own subject and verb, with nothing left hanging."""
    only_subordinate = starts_with_word(text, SUBORDINATOR) & ~text.str.contains(",", literal=True)
    return (
        is_closed(text)
        & has_words(text, 3)
        & text.str.contains(_LIKELY_VERB)
        & ~only_subordinate
        & ~text.str.contains(_STAGE_DIRECTION)
    )


def is_noun_phrase(text: pl.Expr) -> pl.Expr:
    """Has no verb of its own, outside a relative clause, and says more than "this"."""
    head = text.str.replace(r" (?:that|which|who|whose) [a-z][^,]*$", "")
    return (
        is_closed(text)
        & ~head.str.contains(_SURE_VERB)
        & ~starts_with_word(text, rf"{PRONOUN} |{SUBORDINATOR}|how|what|why|to|in|on|at|for|by|with|as")
        & ~text.str.contains(r"^(?i-u:this|that|these|those|such|it|them|both)(?: [^ ]+){0,2}$")
    )


def may_hold_verb(text: pl.Expr) -> pl.Expr:
    return text.str.contains(
        rf"{_SURE_VERB}| {_OTHER_VERB} (?:{DETERMINER}|that) | [a-z]+ed (?:and|but|[0-9])"
    )


def is_closed(text: pl.Expr) -> pl.Expr:
    return (
        text.str.len_chars().is_between(3, MAX_PART_CHARS)
        & text.str.contains(r"^[^()]*(?:\((?:[^()]|\([^()]*\))*\)[^()]*)*$")
        & text.str.contains(r'^[^"]*(?:"[^"]*"[^"]*)*$')
        & ~text.str.contains(rf"^(?:[,;:)\]-]|{_LOOSE_START} )")
        & ~text.str.contains(rf"(?: {_LOOSE_END}\.?|[:?,(-])$")
    )
