"""Options of `train` and `finetune`."""

from dataclasses import dataclass
from typing import Literal

from kgprep.options import InputOptions, Options, Source, option


@dataclass(frozen=True, kw_only=True)
class FittingOptions(Options):
    """What both commands hand to the optimiser."""

    model: str = option(help="A Hugging Face model's name or folder, or the output of train.", path=True)
    epochs: float = option(3.0, "Passes over the training rows.", minimum=1e-6)
    max_steps: int | None = option(None, "Stop after this many updates (for each part or seed).", minimum=1)
    batch_size: int = option(16, "Rows in a batch; for packed passages the default is 2.", minimum=1)
    accumulate: int = option(1, "Batches in an update.", minimum=1)
    learning_rate: float | None = option(None, "Peak rate. Default: by what is trained.", minimum=1e-12)
    max_length: int = option(
        512, "Most tokens in an input or packed block. Envelopes keep their own.", minimum=8
    )
    lora: bool = option(False, "Train low-rank updates and leave the model's own weights frozen.")
    lora_rank: int = option(16, "Rank of the updates.", minimum=1)
    precision: Literal["auto", "bf16", "fp32"] = option("auto", "Default: bf16 where the hardware has it.")
    save_every: int = option(200, "Updates between checkpoints.", minimum=1, recorded=False)
    seed: int = option(0, "Seed of every random choice.", minimum=0, maximum=2**31 - 1)


@dataclass(frozen=True, kw_only=True)
class TrainOptions(FittingOptions):
    validation: Source = option(None, "Held-out envelopes or texts. Default: the validation or test split.")
    mu: float = option(0.5, "Envelopes: weight of the loss on prompts.", minimum=0)
    text_masking: float = option(0.15, "Envelopes: share of text tokens to mask.", minimum=0, maximum=1)
    prompt_masking: float = option(0.3, "Envelopes: share of phrase tokens to mask.", minimum=0, maximum=1)
    reduction: int = option(8, "Partitions: the encoder's width over an adapter's.", minimum=1)
    local_only: bool = option(False, "Partitions: train only on triples inside one part, as the paper does.")


@dataclass(frozen=True, kw_only=True)
class FinetuneOptions(FittingOptions, InputOptions):
    validation: Source = option(
        None, "Examples to score and choose a seed by, if the task has no such split."
    )
    test: Source = option(None, "Examples to score, if the task has no such split.")
    seeds: int = option(1, "Runs to average, with seeds counted up from --seed.", minimum=1)
    baseline: Source = option(None, "Another finetune output of this task, for a t-test.")
