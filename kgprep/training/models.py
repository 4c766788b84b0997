"""Load and save Hugging Face models, and the few facts in which their families differ."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from transformers import AutoConfig, AutoTokenizer, PreTrainedConfig, PreTrainedModel
from transformers.models.auto.modeling_auto import MODEL_FOR_MASKED_LM_MAPPING_NAMES

from kgprep.errors import KgprepError
from kgprep.training.adapters import adapter_files

LORA_FOLDER = "lora"


@contextmanager
def _quietly() -> Iterator[None]:
    """Without the bars and the tables of new and unused weights, which are expected when heads change."""
    verbosity, bars = transformers.logging.get_verbosity(), transformers.logging.is_progress_bar_enabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    finally:
        transformers.logging.set_verbosity(verbosity)
        if bars:
            transformers.logging.enable_progress_bar()


def _load(auto_class: Any, name: str, **settings: Any) -> Any:
    try:
        with _quietly():
            return auto_class.from_pretrained(name, trust_remote_code=False, **settings)
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise KgprepError(
            f"cannot load the model '{name}': {cause}",
            "Give --model a model on the Hugging Face Hub, a model folder or the output of `kgprep train`.",
        ) from error


def load_config(name: str) -> PreTrainedConfig:
    config: PreTrainedConfig = _load(AutoConfig, name)
    if config.is_encoder_decoder:
        raise KgprepError(
            f"'{name}' is an encoder-decoder model",
            "Use an encoder such as BERT or a decoder such as Llama.",
        )
    return config


def load_model(auto_class: Any, name: str, **settings: Any) -> PreTrainedModel:
    """In fp32, whatever the checkpoint: small updates vanish in bf16 weights."""
    model: PreTrainedModel = _load(auto_class, name, dtype=torch.float32, **settings)
    model.config.use_cache = False
    return model


def load_model_tokenizer(name: str) -> Any:
    tokenizer = _load(AutoTokenizer, name)
    if tokenizer.pad_token is None:
        tokenizer.pad_token = tokenizer.eos_token
    return tokenizer


def backend_of(tokenizer: Any) -> Tokenizer:
    """A copy of the tokenizer inside, whose settings can change without being saved with the model."""
    backend = Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())
    backend.no_truncation()
    backend.no_padding()
    backend.encode_special_tokens = True  # a "[SEP]" in a text stays text
    return backend


def refuse_adapters(name: str, feature: str) -> None:
    if adapter_files(name):
        raise KgprepError(
            f"{feature} would leave out this model's part adapters", "Use plain finetune on it.", name
        )


def is_encoder(config: PreTrainedConfig) -> bool:
    return config.model_type in MODEL_FOR_MASKED_LM_MAPPING_NAMES and not getattr(config, "is_decoder", False)


def first_position(model: PreTrainedModel) -> int:
    """RoBERTa and its kin number positions from after their padding index."""
    table = getattr(getattr(model.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return 0 if padding is None else int(padding) + 1


def longest_input(model: PreTrainedModel, wanted: int) -> int:
    limit = getattr(model.config, "max_position_embeddings", None)
    return min(wanted, int(limit) - first_position(model)) if limit else wanted


def with_lora(model: PreTrainedModel, rank: int, trained_whole: list[str] | None = None) -> Any:
    """Freeze the model and add low-rank updates to its linear layers."""
    from peft import LoraConfig, get_peft_model

    config = LoraConfig(
        r=rank,
        lora_alpha=2 * rank,
        target_modules="all-linear",
        modules_to_save=trained_whole,
        fan_in_fan_out=any(isinstance(module, transformers.Conv1D) for module in model.modules()),
    )
    return get_peft_model(model, config)


def save_model(model: Any, tokenizer: Any, folder: Path) -> None:
    """A plain Hugging Face folder. LoRA weights are merged in, and also kept apart in peft's form."""
    with _quietly():
        if hasattr(model, "merge_and_unload"):
            model.save_pretrained(folder / LORA_FOLDER, save_embedding_layers=False)
            (folder / LORA_FOLDER / "README.md").unlink(missing_ok=True)
            model = model.merge_and_unload()
        model.config.use_cache = not is_encoder(model.config)
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
