"""The task types and their subtypes."""

SUBTYPES_OF = {
    "completion": ("ending",),
    "summary": ("title", "topic"),
    "word-to-text": ("keywords", "definition"),
    "nli": ("entail", "neutral", "contradict"),
    "cause-effect": ("cause-effect", "effect-cause"),
    "paraphrase": ("similar", "different"),
}
TYPE_OF = {subtype: kind for kind, subtypes in SUBTYPES_OF.items() for subtype in subtypes}
