"""`kgprep train`: adapt a model by the objective that belongs to a dataset's kind."""

from dataclasses import replace
from typing import Any

from kgprep.errors import KgprepError, require_extra
from kgprep.ledger import Ledger
from kgprep.store.dataset import Dataset
from kgprep.training.options import TrainOptions
from kgprep.training.run import TRAINING_MODULES, open_output

PASSAGE_KINDS = ("mine-tasks", "mix")
TRAINABLE_KINDS = ("envelope", *PASSAGE_KINDS, "partition")
# Packed blocks are always full, so they take far more memory than as many sentences.
BLOCKS_IN_A_BATCH = 2


def train(dataset: Any, output: Any = None, **options: Any) -> Dataset:
    """Write a Hugging Face model folder. The options are those of `TrainOptions`."""
    settings, ledger = TrainOptions.parse(options), Ledger()
    require_extra("train", *TRAINING_MODULES)
    data = Dataset(dataset)
    if data.kind not in TRAINABLE_KINDS:
        remedy = f"Give the output of {', '.join(TRAINABLE_KINDS[:-1])} or {TRAINABLE_KINDS[-1]}."
        raise KgprepError(f"there is no objective for the output of {data.kind}", remedy, data.path)
    if "train" not in data.splits():
        raise KgprepError("this dataset has no training rows", "Check the stage that wrote it.", data.path)
    if data.kind in PASSAGE_KINDS and not options.keys() & {"batch_size", "batch-size"}:
        settings = replace(settings, batch_size=BLOCKS_IN_A_BATCH)
    data.record_as_input(ledger, "dataset")
    for shard in data.manifest.shards(data.table_name()):
        ledger.rows_in += shard.rows
        if shard.split != "train":
            ledger.dropped[f"held out as {shard.split}"] += shard.rows

    from kgprep.training.adapt_graph import train_adapters
    from kgprep.training.adapt_text import train_language_model

    with open_output(output, "train", settings, ledger) as folder:
        (train_adapters if data.kind == "partition" else train_language_model)(data, settings, folder)
        return folder.finish()
