"""Pfeiffer bottleneck adapters and AdapterFusion, hung on an encoder by hooks so that it stays unchanged."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from torch import nn
from torch.utils.hooks import RemovableHandle

from kgprep.errors import KgprepError

ADAPTERS_FOLDER = "adapters"
FUSION_FILE = "fusion.safetensors"

# The norm that closes each block's feed-forward layer, in the BERT family and in DistilBERT.
_CLOSING_NORM = re.compile(r"\blayer\.\d+\.(?:output\.LayerNorm|output_layer_norm)$")


class Bottleneck(nn.Module):
    def __init__(self, width: int, bottleneck: int) -> None:
        super().__init__()
        self.down, self.up = nn.Linear(width, bottleneck), nn.Linear(bottleneck, width)
        # A new adapter changes nothing.
        nn.init.zeros_(self.up.weight)
        nn.init.zeros_(self.up.bias)

    def forward(self, hidden: torch.Tensor) -> Any:
        return self.up(self.down(hidden).relu())


class Fusion(nn.Module):
    """For each token, attention over the outputs of one layer's adapters."""

    def __init__(self, adapters: list[Bottleneck], width: int) -> None:
        super().__init__()
        self.adapters = nn.ModuleList(adapters).requires_grad_(False)
        self.query = nn.Linear(width, width)
        self.key, self.value = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)
        nn.init.eye_(self.value.weight)

    def forward(self, hidden: torch.Tensor) -> Any:
        outputs = torch.stack([adapter(hidden) for adapter in self.adapters], dim=-2)
        # Key and value are linear, so each is applied once a token instead of once an adapter.
        probe = self.query(hidden) @ self.key.weight
        weights = torch.einsum("...ad,...d->...a", outputs, probe).softmax(dim=-1)
        return self.value(torch.einsum("...ad,...a->...d", outputs, weights.to(outputs.dtype)))


def closing_norms(model: nn.Module) -> list[nn.LayerNorm]:
    norms = [module for name, module in model.named_modules() if _CLOSING_NORM.search(name)]
    if not norms:
        raise KgprepError(
            f"bottleneck adapters do not fit a {type(model).__name__}",
            "Use an encoder of the BERT family: BERT, DistilBERT, RoBERTa, XLM-R, ELECTRA or DeBERTa.",
        )
    return norms


def new_adapter(model: nn.Module, reduction: int) -> nn.ModuleList:
    widths = [norm.normalized_shape[0] for norm in closing_norms(model)]
    return nn.ModuleList(Bottleneck(width, max(width // reduction, 1)) for width in widths)


def attach(model: nn.Module, layers: nn.ModuleList) -> list[RemovableHandle]:
    """Each layer reads its block's output and adds to the residual stream, which is normed again."""

    def adapt(layer: nn.Module, norm: nn.Module, inputs: tuple[torch.Tensor], output: torch.Tensor) -> Any:
        return norm.forward(inputs[0] + layer(output))

    pairs = zip(closing_norms(model), layers, strict=True)
    return [norm.register_forward_hook(partial(adapt, layer)) for norm, layer in pairs]


def adapter_files(folder: str | Path) -> list[Path]:
    return sorted(Path(folder, ADAPTERS_FOLDER).glob("part-*.safetensors"))


def attach_fusion(model: nn.Module, folder: str | Path) -> nn.ModuleList:
    """Fuse the part adapters in a `train` or `finetune` output, with its fusion weights if it has any."""
    parts = [load_file(path) for path in adapter_files(folder)]
    layers = nn.ModuleList()
    for index, norm in enumerate(closing_norms(model)):
        width, adapters = norm.normalized_shape[0], []
        for part in parts:
            adapter = Bottleneck(width, len(part[f"adapter.{index}.down.bias"]))
            adapter.load_state_dict({name: part[f"adapter.{index}.{name}"] for name in adapter.state_dict()})
            adapters.append(adapter)
        layers.append(Fusion(adapters, width))
    if Path(folder, FUSION_FILE).exists():
        layers.load_state_dict(load_file(Path(folder, FUSION_FILE)), strict=False)
    attach(model, layers.to(next(model.parameters()).device))
    return layers
