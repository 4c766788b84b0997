"""One batch of documents to passages and tasks."""

from dataclasses import dataclass

import polars as pl
import pyarrow as pa

from kgprep.errors import KgprepError
from kgprep.hashing import row_hashes
from kgprep.mining import articles, grammar, keywords, linked
from kgprep.mining.compose import chat_messages, compose
from kgprep.mining.draws import nth_draw, place_in_run
from kgprep.mining.options import FROM_CORPUS, FROM_ENTITIES
from kgprep.mining.parts import changed_where, unwrapped
from kgprep.mining.passages import Budget, sentences_in_passages
from kgprep.mining.patterns import mine_patterns
from kgprep.mining.questions import with_questions
from kgprep.mining.schemas import TABLES
from kgprep.mining.wording import Wording
from kgprep.readers.batch import Batch
from kgprep.runner.job import Result


@dataclass(frozen=True, kw_only=True)
class Miner:
    wording: Wording
    budget: Budget
    titles: str
    cap: int
    chat: bool
    seed: int
    keyword_source: str
    keywords: pl.Series
    entities: pl.DataFrame  # the `id`, `name` and `description` of linked entities

    def __call__(self, batch: Batch) -> Result:
        documents = batch.table
        texts = pl.Series(documents["text"])
        sentences = _tidied(sentences_in_passages(texts, self.budget))
        dropped = {"empty text": len(batch) - int(sentences["ends_doc"].sum())}
        if sentences.is_empty():
            return Result({}, dropped)
        doc_draws = row_hashes(documents["id"], self.seed)

        passage_doc = sentences["doc"].filter(sentences["ends_passage"]).to_numpy()
        number = place_in_run(passage_doc)
        draws = nth_draw(~doc_draws[passage_doc], number)
        passages = articles.split_passages(sentences, self._titles(documents, texts), draws)
        passages = passages.with_columns(doc_id=pl.Series(documents["id"]).gather(passage_doc), draw=draws)
        passages = passages.with_columns(id=pl.format("{}#{}", "doc_id", pl.lit(pl.Series(number))))

        tasks = self._mined(documents, sentences, passages).sort("sentence", "subtype", maintain_order=True)
        task_passage = sentences["passage"].gather(tasks["sentence"])
        task_doc = passage_doc[task_passage.to_numpy()]
        tasks = tasks.with_row_index("task").with_columns(
            task_passage,
            draw=nth_draw(doc_draws[task_doc], place_in_run(task_doc)),
            is_whole_document=(passages["starts_doc"] & passages["ends_doc"]).gather(task_passage),
            doc_id=passages["doc_id"].gather(task_passage),
            passage_id=passages["id"].gather(task_passage),
        )
        tasks = with_questions(tasks, self.wording)
        composed = compose(passages, tasks, self.wording.passages, self.cap, self.budget)
        tasks = tasks.with_columns(in_passage=pl.col("task").is_in(composed.asked["task"].implode()))

        # Only a run of white space longer than the whole budget makes a blank passage.
        finished = composed.passages.filter(pl.col("text") != "")
        tables = {
            "texts": _with_carried(finished, batch),
            "tasks": tasks.select(TABLES["tasks"].names).to_arrow(),
        }
        if self.chat:
            chats = passages.join(chat_messages(composed), on="passage", maintain_order="left")
            tables["chats"] = chats.select(TABLES["chats"].names).to_arrow()
        counts = {f"tasks/{subtype}": count for subtype, count in tasks["subtype"].value_counts().iter_rows()}
        counts["tasks_in_passages"] = len(composed.asked)
        counts["passages_without_tasks"] = int((~finished["has_tasks"]).sum())
        return Result(tables, dropped, counts)

    def _titles(self, documents: pa.Table, texts: pl.Series) -> pl.Series:
        if self.titles == "none":
            return pl.repeat(None, len(texts), dtype=pl.String, eager=True)
        titles = articles.first_lines(texts) if self.titles == "first-line" else pl.Series(documents["title"])
        return titles.str.strip_chars().replace("", None)

    def _mined(self, documents: pa.Table, sentences: pl.DataFrame, passages: pl.DataFrame) -> pl.DataFrame:
        mined = [*articles.article_tasks(passages), mine_patterns(sentences, self.wording.cues)]
        mentions = linked.linked_mentions(documents, sentences)
        if mentions is not None:
            mined.append(linked.entity_definitions(mentions, self.entities))
        prose = sentences.select("sentence", "text").filter(sentences["is_whole"])
        if self.keyword_source == FROM_CORPUS:
            found = keywords.find_words(prose, self.keywords)
        elif self.keyword_source != FROM_ENTITIES:
            found = keywords.find_phrases(prose, self.keywords)
        elif mentions is not None:
            found = mentions.select("sentence", "keyword")
        else:
            raise KgprepError("--keywords entities needs linked input", "Give the output of `kgprep link`.")
        return pl.concat([*mined, keywords.keyword_tasks(sentences, found)])


def _tidied(sentences: pl.DataFrame) -> pl.DataFrame:
    """Each `text` on one line without its list marker, and whether it `follows` on from the one before."""
    text = unwrapped(sentences["text"])
    ends_paragraph = pl.col("ends_paragraph") | pl.col("ends_doc")
    is_own_paragraph = ends_paragraph & ends_paragraph.shift(fill_value=True)
    # "However" that opens a paragraph answers the whole paragraph before, not its last sentence.
    leads_on = pl.col("is_whole") & ~pl.col("ends_doc") & (~ends_paragraph | is_own_paragraph)
    return sentences.with_columns(
        text=changed_where(
            text, text.str.contains(grammar.MARKER), lambda text: text.str.replace(grammar.MARKER, "")
        ),
        follows=leads_on.shift(fill_value=False),
    )


def _with_carried(passages: pl.DataFrame, batch: Batch) -> pa.Table:
    texts = passages.select(TABLES["texts"].names).to_arrow()
    # The offsets of mentions do not hold in a finished passage.
    left_out = {"id", "text", "mentions", *batch.absent}
    for name in batch.table.column_names:
        if name not in left_out:
            column = batch.table[name].take(passages["doc"].to_arrow())
            texts = texts.append_column(f"input_{name}" if name in texts.column_names else name, column)
    return texts
