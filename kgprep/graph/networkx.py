"""A graph stage's output as a networkx graph. Graphs go the other way as ordinary inputs."""

from typing import Any

from kgprep.errors import KgprepError, require_extra
from kgprep.store.dataset import Dataset

NODE_COLUMNS = ("name", "type", "part")


def to_networkx(dataset: Any, split: str | None = None) -> Any:
    """A `MultiDiGraph`: nodes are keys with `name`, `type` and `part`, edge keys are relations."""
    require_extra("networkx", "networkx")
    import networkx

    source = open_graph(dataset)
    graph = networkx.MultiDiGraph()
    for row in source.table("entities").to_pylist():
        graph.add_node(row["key"], **{name: row[name] for name in NODE_COLUMNS if row.get(name) is not None})
    names = relation_names(source)
    for shard in source.shards("triples", split, ["head", "relation", "tail"]):
        for head, relation, tail in zip(*shard.to_pydict().values(), strict=True):
            graph.add_edge(head, tail, relation, relation=relation, relation_name=names[relation])
    return graph


def open_graph(location: Any) -> Dataset:
    dataset = Dataset(location)
    if dataset.kind not in ("filter-relations", "partition"):
        raise KgprepError(
            f"this is the output of {dataset.kind}, not a graph",
            "Give the output of kgprep filter-relations or kgprep partition.",
            dataset.path,
        )
    return dataset


def relation_names(dataset: Dataset) -> dict[str, str]:
    columns = dataset.table("relations").to_pydict()
    return dict(zip(columns["relation"], columns["name"], strict=True))
