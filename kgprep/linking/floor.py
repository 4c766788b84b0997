"""A least score for plain matches, whatever the ranker thinks.

The shipped ranker has learned which entries of a large vocabulary annotators tend to skip. A user's own
knowledge base is another matter: the smaller it is, the surer that every entry is wanted.
"""

import numpy as np

from kgprep.linking import arrays
from kgprep.linking.arrays import Columns
from kgprep.linking.knowledge import Knowledge
from kgprep.linking.spans import BRIDGED, DEFINED
from kgprep.text.tokens import Array

_SIZES = np.log([300, 10_000, 100_000])  # entities
_ORDINARY, _PROPER, _DISTINCTIVE = (0.8, 0.1, 0.1), (0.95, 0.5, 0.45), (0.95, 0.5, 0.35)
_GOLD_TO_HALVE = 100  # mentions; gold shows what this user wants


def plain_floor(knowledge: Knowledge, rows: Columns, features: list[tuple[Columns, Array]]) -> Array:
    def value(name: str) -> Array:
        group = next((group for group in features if name in group[0]), None)
        return group[0][name].take(group[1]) if group else np.zeros(len(rows["span"]), bool)

    size, trust = np.log(len(knowledge.entities)), 1.0
    if knowledge.memory:
        trust = _GOLD_TO_HALVE / (_GOLD_TO_HALVE + knowledge.memory["mentions"][0])
    proper, single, everyday = value("proper") > 0, value("query_single"), value("query_rarest") > 0.75
    alike = value("same_stems") | (value("same_key") & ~single)
    plain = (
        ((rows["how"] <= BRIDGED) | (rows["how"] == DEFINED))
        & alike
        & ~value("initials")
        & ~value("overridden")
    )
    plain &= (value("inside_longer") < 0.9) & (value("inside_coordinated") < 0.9)
    plain &= value("surface_span_lean") >= 0
    # "Reading" at the start of a sentence, or "Jackson" after "Mary", may well be something else.
    plain &= ~(proper & single & everyday & value("opens_sentence") & (value("query_capital_share") < 0.5))
    plain &= ~(proper & (value("capital_before") | value("capital_after")) & single)
    ordinary = (single & everyday & ~proper) | value("query_acronym") | value("added_comma")
    ordinary |= ~value("same_stems") | value("added_bracket") | (proper & single & (value("fame") < 0.5))
    ordinary |= (value("query_adjective") & value("query_lower")) | (value("name_adjective") > 0)
    ordinary |= value("nested_inside") > 0
    *floors, other = (np.interp(size, _SIZES, ends) for ends in (_ORDINARY, _PROPER, _DISTINCTIVE))
    return plain * trust * np.select([ordinary, proper], floors, other)


def lift(chance: Array, span: Array, count: int, floor: Array) -> Array:
    """Raise each span's total to its floor. The gain goes to its plain candidates, in proportion."""
    missing = arrays.group_max(span, floor, count) - arrays.group_sum(span, chance, count)
    plain = (floor > 0) * (chance + 1e-12)
    return chance + missing.clip(0)[span] * plain / (arrays.group_sum(span, plain, count)[span] + 1e-30)
