"""Every command, named without importing it: the CLI and pipelines are generated from this table."""

from collections.abc import Callable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Literal

from kgprep.options import Options


@dataclass(frozen=True)
class Command:
    """Its function takes the arguments, then the output if it has one, then the options by keyword."""

    summary: str
    function_name: str
    options_name: str
    arguments: tuple[str, ...]  # "..." marks one that takes several
    output: Literal["required", "optional"] | None = "required"
    kinds: tuple[str, ...] | None = None  # the stages whose output it takes; None if it is no pipeline stage

    @property
    def function(self) -> Callable[..., Any]:
        return resolve_name(f"kgprep.{self.function_name}")

    @property
    def options(self) -> type[Options]:
        return resolve_name(f"kgprep.{self.options_name}")


_TEXTS = ("link", "mine-tasks", "mix", "envelope")
_GRAPHS = ("filter-relations", "partition")

COMMANDS = {
    "link": Command(
        "Link the mentions in a corpus to a knowledge base.",
        "linking.link:link",
        "linking.options:LinkOptions",
        ("corpus...",),
        kinds=_TEXTS,
    ),
    "index": Command(
        "Build a reusable index of a knowledge base.",
        "linking.index:index",
        "linking.options:IndexOptions",
        ("kb...",),
        kinds=("link", "partition"),
    ),
    "evaluate": Command(
        "Score links against gold annotations.",
        "linking.evaluate:evaluate",
        "linking.options:EvaluateOptions",
        ("linked",),
        output=None,
    ),
    "mine-tasks": Command(
        "Turn a corpus into reading-comprehension passages.",
        "mining.mine:mine_tasks",
        "mining.options:MineOptions",
        ("corpus...",),
        kinds=_TEXTS,
    ),
    "mix": Command(
        "Blend datasets at a token ratio.",
        "mining.mix:mix",
        "mining.options:MixOptions",
        ("datasets...",),
        kinds=_TEXTS,
    ),
    "filter-relations": Command(
        "Keep the triples of the most frequent relations.",
        "graph.filter:filter_relations",
        "graph.options:FilterOptions",
        ("triples...",),
        kinds=_GRAPHS,
    ),
    "partition": Command(
        "Cut a graph into balanced parts, keeping every triple.",
        "graph.partition:partition",
        "graph.options:PartitionOptions",
        ("triples...",),
        kinds=_GRAPHS,
    ),
    "envelope": Command(
        "Add knowledge and label prompts to linked or labelled text.",
        "envelopes.envelope:envelope",
        "envelopes.options:EnvelopeOptions",
        ("inputs...",),
        kinds=("link",),
    ),
    "train": Command(
        "Adapt a model on a kgprep dataset.",
        "training.train:train",
        "training.options:TrainOptions",
        ("dataset",),
        kinds=("envelope", "mine-tasks", "mix", "partition"),
    ),
    "finetune": Command(
        "Fine-tune and score a model on a labelled task.",
        "training.finetune:finetune",
        "training.options:FinetuneOptions",
        ("task",),
        kinds=(),
    ),
    "export": Command(
        "Write a dataset in another tool's format.",
        "exporting.export:export",
        "exporting.options:ExportOptions",
        ("dataset",),
        kinds=(*_TEXTS, *_GRAPHS),
    ),
    "run": Command(
        "Run the stages of a YAML pipeline.",
        "pipeline.run:run",
        "pipeline.options:RunOptions",
        ("pipeline",),
        output="optional",
    ),
    "init": Command(
        "Write a starter pipeline and its sample data.",
        "pipeline.starter:init",
        "pipeline.options:InitOptions",
        ("[folder]",),
        output=None,
    ),
    "show": Command(
        "Print a dataset's counts and some rows.",
        "inspection.show:show",
        "inspection.options:ShowOptions",
        ("dataset",),
        output=None,
    ),
    "report": Command(
        "Write a dataset's HTML report.",
        "inspection.report:report",
        "options:Options",
        ("dataset",),
        output="optional",
    ),
    "validate": Command(
        "Check a dataset against its manifest.",
        "inspection.validate:validate",
        "options:Options",
        ("dataset",),
        output=None,
    ),
    "publish": Command(
        "Upload a dataset to the Hugging Face Hub.",
        "hub.publish:publish",
        "hub.options:PublishOptions",
        ("dataset", "repo_id"),
        output=None,
    ),
}
