"""Turn your corpus and knowledge graph into training-ready Arrow datasets."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from kgprep.commands import COMMANDS
from kgprep.errors import KgprepError as KgprepError
from kgprep.version import __version__ as __version__

if TYPE_CHECKING:
    from kgprep.envelopes.envelope import envelope as envelope
    from kgprep.exporting.export import export as export
    from kgprep.graph.filter import filter_relations as filter_relations
    from kgprep.graph.networkx import to_networkx as to_networkx
    from kgprep.graph.partition import partition as partition
    from kgprep.hub.publish import publish as publish
    from kgprep.inspection.report import report as report
    from kgprep.inspection.show import show as show
    from kgprep.inspection.validate import validate as validate
    from kgprep.linking.evaluate import evaluate as evaluate
    from kgprep.linking.index import index as index
    from kgprep.linking.link import link as link
    from kgprep.mining.mine import mine_tasks as mine_tasks
    from kgprep.mining.mix import mix as mix
    from kgprep.pipeline.run import run as run
    from kgprep.pipeline.starter import init as init
    from kgprep.store.dataset import Dataset as Dataset
    from kgprep.training.finetune import finetune as finetune
    from kgprep.training.train import train as train

# Imported on first use, so that `import kgprep` and `kgprep --help` stay quick.
_LAZY = {name.replace("-", "_"): command.function_name for name, command in COMMANDS.items()} | {
    "Dataset": "store.dataset:Dataset",
    "to_networkx": "graph.networkx:to_networkx",
}


def __getattr__(name: str) -> Any:
    if name not in _LAZY:
        raise AttributeError(f"module 'kgprep' has no attribute {name!r}")
    return resolve_name(f"kgprep.{_LAZY[name]}")


def __dir__() -> list[str]:
    return sorted([*_LAZY, "KgprepError", "__version__"])
