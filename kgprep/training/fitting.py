"""Run an objective through the transformers Trainer, and over held-out rows."""

import logging
import math
import sys
from collections.abc import Callable, Mapping
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl
import torch
from transformers import PrinterCallback, ProgressCallback, Trainer, TrainerCallback, TrainingArguments

from kgprep.errors import KgprepError
from kgprep.training.batches import Indices, Rows, Tensors, sorted_batches, token_counts, training_batches
from kgprep.training.options import FittingOptions

log = logging.getLogger(__name__)

T = TypeVar("T")
LOSS_POINTS = 10


class Objective(torch.nn.Module):
    """A model with its collator and loss. Checkpoints hold only the weights that train."""

    _keys_to_ignore_on_save = None  # the Trainer reads this when it resumes

    def collate(self, rows: Rows) -> Tensors:
        raise NotImplementedError

    def loss(self, batch: Tensors) -> torch.Tensor:
        raise NotImplementedError

    def forward(self, batch: Tensors) -> Tensors:
        return {"loss": self.loss(batch)}

    def state_dict(self, *args: Any, **kwargs: Any) -> Any:
        return {name: weight.detach() for name, weight in self.named_parameters() if weight.requires_grad}

    def load_state_dict(self, state_dict: Mapping[str, Any], *args: Any, **kwargs: Any) -> Any:
        outcome = super().load_state_dict(state_dict, strict=False)
        return outcome._replace(missing_keys=sorted(self.state_dict().keys() - state_dict.keys()))


def device() -> torch.device:
    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def uses_bf16(precision: str) -> bool:
    """On "auto", only where the hardware multiplies bf16 itself: emulation is slower than fp32."""
    if precision != "auto":
        return precision == "bf16"
    if device().type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    features = torch.cpu.get_capabilities()
    return device().type == "cpu" and bool(features.get("avx512_bf16") or features.get("amx_bf16"))


class _OneDevice(TrainingArguments):
    """Batches are ready-made and adapters hang on hooks, neither of which DataParallel can split."""

    @property
    def n_gpu(self) -> int:
        return min(super().n_gpu, 1)


class _Bar(ProgressCallback):
    def on_log(self, *args: Any, **kwargs: Any) -> None:
        """Losses would go to standard output, which belongs to --json."""


class _Lines(TrainerCallback):
    def on_log(self, args: Any, state: Any, control: Any, **kwargs: Any) -> None:
        if "loss" in (logs := kwargs["logs"]):
            log.info("update %d of %d: loss %.3f", state.global_step, state.max_steps, logs["loss"])


def fit(
    objective: Objective,
    rows: pl.DataFrame,
    options: FittingOptions,
    default_rate: float,
    seed: int,
    checkpoints: Path,
) -> list[float]:
    """Train, going on from the last whole checkpoint. Returns the mean loss of each tenth of the run."""
    steps = math.ceil(options.epochs * math.ceil(len(rows) / options.batch_size) / options.accumulate)
    steps = min(steps, options.max_steps or steps)
    # Every batch of the run is fixed in advance, so a resumed run sees what an unbroken one would.
    batches = training_batches(token_counts(rows), options.batch_size, seed)
    plan = list(islice(batches, steps * options.accumulate))

    def collate(planned: list[Indices]) -> dict[str, Tensors]:
        return {"batch": objective.collate(rows[planned[0]].to_dicts())}

    arguments = _OneDevice(
        output_dir=str(checkpoints),
        max_steps=steps,
        per_device_train_batch_size=1,
        train_sampling_strategy="sequential",
        gradient_accumulation_steps=options.accumulate,
        learning_rate=options.learning_rate or default_rate,
        warmup_steps=0.1,
        weight_decay=0.01,
        bf16=uses_bf16(options.precision),
        use_cpu=device().type == "cpu",
        seed=seed,
        save_steps=options.save_every,
        save_strategy="steps" if steps > options.save_every else "no",
        save_total_limit=1,
        logging_steps=max(steps // LOSS_POINTS, 1),
        logging_nan_inf_filter=False,
        remove_unused_columns=False,
        dataloader_pin_memory=device().type == "cuda",
        disable_tqdm=True,
        report_to="none",
    )
    trainer = Trainer(objective, arguments, data_collator=collate, train_dataset=plan)
    trainer.remove_callback(PrinterCallback)
    trainer.add_callback(_Bar if sys.stderr.isatty() else _Lines)
    if checkpoint := _last_whole_checkpoint(checkpoints):
        log.info("resuming from %s", Path(checkpoint).name)
    trainer.train(resume_from_checkpoint=checkpoint)
    losses = [round(entry["loss"], 4) for entry in trainer.state.log_history if "loss" in entry]
    if not np.isfinite(losses).all():
        raise KgprepError("training diverged: the loss is no longer a number", "Lower --learning-rate.")
    return losses


def _last_whole_checkpoint(folder: Path) -> str | None:
    # The Trainer writes its state last, so a checkpoint without one was interrupted.
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json") if state.stat().st_size]
    return str(max(whole, key=lambda path: int(path.name.rpartition("-")[2]))) if whole else None


def over_batches(
    objective: Objective, rows: pl.DataFrame, options: FittingOptions, compute: Callable[[Tensors], T]
) -> list[tuple[Indices, T]]:
    """`compute` of each batch with its row numbers, without dropout, and with the same draws every time."""
    objective.to(device()).eval()
    results = []
    precision = torch.autocast(device().type, torch.bfloat16, enabled=uses_bf16(options.precision))
    with torch.no_grad(), precision, torch.random.fork_rng():
        torch.manual_seed(0)
        for indices in sorted_batches(token_counts(rows), options.batch_size):
            batch = objective.collate(rows[indices].to_dicts())
            results.append((indices, compute({name: part.to(device()) for name, part in batch.items()})))
    return results


def for_each_row(
    objective: Objective,
    rows: pl.DataFrame,
    options: FittingOptions,
    compute: Callable[[Tensors], torch.Tensor],
) -> np.ndarray:
    """`compute` gives one result a row; they come back in the order of `rows`."""
    indices, results = zip(
        *over_batches(objective, rows, options, lambda batch: compute(batch).float().cpu().numpy()),
        strict=True,
    )
    return np.asarray(np.concatenate(results)[np.argsort(np.concatenate(indices))])
