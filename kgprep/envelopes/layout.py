"""Write prompts out as text and place them: after their mentions, or after the whole text."""

import polars as pl

_AS_SUBJECT = {"i": "I", "me": "I", "my": "I"} | {
    form: subject
    for subject, forms in {
        "He": "he him his",
        "She": "she her",
        "It": "it its",
        "We": "we us our",
        "You": "you your",
        "They": "they them their",
    }.items()
    for form in forms.split()
}
_PLURAL_VERBS = {"is": "are", "was": "were", "has": "have", "refers": "refer"}


def spell_out(prompts: pl.DataFrame, inline: bool) -> pl.DataFrame:
    """Sort prompts into reading order and add their words.

    `words` is the prompt and `piece` is what goes into the text; `phrase_start` and `phrase_end` count in it.
    """
    subject = pl.col("subject")
    # "US" and "IT" are no pronouns.
    pronoun = pl.when((subject.str.len_chars() == 1) | (subject != subject.str.to_uppercase())).then(
        subject.str.to_lowercase().replace_strict(_AS_SUBJECT, default=None)
    )
    lead = pl.col("lead")
    prompts = prompts.with_columns(pronoun=pronoun).with_columns(lead=_agree(lead, pl.col("pronoun")))
    if inline:
        order, opening, closing = ["row", "end", "source", "start"], " (", ")"
    else:
        order, opening, closing = ["row", "source", "start", "end"], " ", "."
        lead = (
            pl.when(subject.is_null())
            .then(lead.str.replace("^the", "The"))
            .otherwise(pl.coalesce("pronoun", subject) + " " + lead)
        )
    lead = (lead.str.strip_chars() + " ").str.strip_chars_start()
    return (
        prompts.sort(order, maintain_order=True)
        .with_columns(
            words=lead + pl.col("phrase") + pl.col("tail"), phrase_start=lead.str.len_chars() + len(opening)
        )
        .with_columns(
            piece=opening + pl.col("words") + closing,
            phrase_end=pl.col("phrase_start") + pl.col("phrase").str.len_chars(),
        )
    )


def _agree(lead: pl.Expr, pronoun: pl.Expr) -> pl.Expr:
    verb = lead.str.extract(r"^(\w+)")
    agreed = (
        pl.when((pronoun == "I") & verb.is_in(["is", "was"]))
        .then(verb.replace("is", "am"))
        .otherwise(verb.replace(_PLURAL_VERBS))
    )
    needs_change = pronoun.is_in(["I", "We", "You", "They"]) & verb.is_not_null()
    return pl.when(needs_change).then(agreed + lead.str.slice(verb.str.len_chars())).otherwise(lead)


def assemble(examples: pl.DataFrame, prompts: pl.DataFrame, inline: bool) -> pl.DataFrame:
    """The `id`, `text`, `prompted` and `prompts` of each example."""
    row = pl.col("row")
    at = pl.col("end") if inline else pl.lit(0, pl.Int64)
    placed = prompts.with_columns(at=at, text=examples["text"].gather(prompts["row"]))
    previous = pl.when(row == row.shift()).then(pl.col("at").shift()).otherwise(0)
    per_row = (
        placed.with_columns(
            piece=pl.col("text").str.slice(previous, pl.col("at") - previous) + pl.col("piece"),
            prompts=pl.struct("start", "end", "source", text="words"),
        )
        .group_by("row")
        .agg("piece", "prompts", pl.col("at").last())
        .with_columns(pl.col("piece").list.join(""))
    )
    pieces, text = pl.col("piece").fill_null(""), pl.col("text")
    return examples.join(per_row, on="row", how="left", maintain_order="left").select(
        "id",
        "text",
        prompted=pieces + text.str.slice(pl.col("at").fill_null(0)) if inline else text + pieces,
        prompts=pl.col("prompts").fill_null([]),
    )
