"""Entity-prediction examples from a partition.

An example needs only its answer to be among its part's classes. So a triple that crosses parts is not lost:
the tail's part learns to predict the tail, and the head's part the head.
"""

from collections.abc import Iterator

import polars as pl
import pyarrow as pa
import pyarrow.compute as pc

from kgprep.errors import KgprepError
from kgprep.graph.schemas import EXAMPLES
from kgprep.store.dataset import Dataset
from kgprep.store.types import cast_table

_NUMBERS = ["head_id", "relation_id", "tail_id", "head_part", "tail_part"]


def part_examples(
    dataset: Dataset, local_only: bool = False, split: str = "train"
) -> Iterator[tuple[int, pa.Table]]:
    """Each part's number and examples. `local_only` drops the triples that cross parts."""
    require_partition(dataset)
    wording = _Wording(dataset.table("entities"), dataset.table("relations"))
    questions = _questions(dataset.table("triples", split, _NUMBERS), local_only)
    by_part = questions.partition_by("part", as_dict=True)
    for part in range(dataset.manifest.tables["parts"].rows):
        yield part, wording.examples(by_part.get((part,), questions.clear()))


def make_examples(
    triples: pa.Table, entities: pa.Table, relations: pa.Table, local_only: bool = False
) -> pa.Table:
    """The examples of all parts, for any triples with the ids and parts of a partition's tables."""
    return _Wording(entities, relations).examples(_questions(triples, local_only))


def local_triples(triples: pa.Table) -> pa.Table:
    """Those with both ends in one part."""
    return triples.filter(pc.equal(triples["head_part"], triples["tail_part"]))


def require_partition(dataset: Dataset) -> None:
    if dataset.kind != "partition":
        raise KgprepError(
            f"this is the output of {dataset.kind}, which has no parts",
            "Give the output of kgprep partition.",
            dataset.path,
        )


def _questions(triples: pa.Table, local_only: bool) -> pl.DataFrame:
    numbers = triples.select(_NUMBERS)
    frame = pl.DataFrame(local_triples(numbers) if local_only else numbers)
    return pl.concat(
        frame.select(
            "relation_id",
            part=f"{asked}_part",
            asks_tail=pl.lit(asked == "tail"),
            entity_id=f"{known}_id",
            answer_id=f"{asked}_id",
        )
        for known, asked in (("head", "tail"), ("tail", "head"))
    )


class _Wording:
    def __init__(self, entities: pa.Table, relations: pa.Table) -> None:
        name, spaced = pl.col("name"), pl.col("name").str.replace_all("_", " ")
        # An id that stands in for a name, such as "amino_acid", reads better as words.
        self.entities = pl.DataFrame(entities).select(
            "label", text=pl.when(name == pl.col("key")).then(spaced).otherwise(name)
        )
        self.relations = pl.DataFrame(relations).select(spaced).to_series()

    def examples(self, questions: pl.DataFrame) -> pa.Table:
        asks_tail = pl.when("asks_tail")
        examples = questions.with_columns(
            entity=self.entities["text"].gather(questions["entity_id"]),
            relation=self.relations.gather(questions["relation_id"]),
            answer=self.entities["text"].gather(questions["answer_id"]),
            label=self.entities["label"].gather(questions["answer_id"]),
        ).with_columns(
            direction=asks_tail.then(pl.lit("tail")).otherwise(pl.lit("head")),
            text_a=asks_tail.then("entity").otherwise("relation"),
            text_b=asks_tail.then("relation").otherwise("entity"),
        )
        return cast_table(examples.to_arrow(), EXAMPLES)
