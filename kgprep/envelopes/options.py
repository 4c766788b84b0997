"""Options of `envelope`."""

from dataclasses import dataclass
from typing import Literal

from kgprep.options import RowStageOptions, Source, option


@dataclass(frozen=True, kw_only=True)
class EnvelopeOptions(RowStageOptions):
    kb: Source = option(
        None, "Knowledge base or index with descriptions or types. Default: the linked entities."
    )
    kb_columns: tuple[str, ...] = option((), "Knowledge-base columns that are named otherwise, as in id=cui.")
    prompts: Literal["both", "knowledge", "label", "none"] = option("both", "Which prompts to add.")
    layout: Literal["inline", "appended"] = option("inline", "Prompts after each mention, or after the text.")
    min_score: float | None = option(None, "Only links that score above this get a prompt.")
    sample: int | None = option(None, "Keep this many training rows, chosen at random.", minimum=1)
    max_words: int = option(16, "Longer definitions are trimmed to a phrase.", minimum=1)
    lemmatize: bool = option(False, "Reduce the nouns of prompts to their lemmas, with spaCy.")
    spacy_model: str = option("en_core_web_sm", "The spaCy model for --lemmatize.", path=True)
    tokenizer: str | None = option(
        None, "Model name or folder: adds token ids, positions and roles.", path=True
    )
    max_length: int = option(512, "Most tokens in a row. Prompts are dropped before any text.", minimum=1)
