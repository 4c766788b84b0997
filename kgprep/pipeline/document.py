"""A pipeline file as YAML: plain values that remember their lines."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

import yaml

from kgprep.errors import KgprepError


class Section(dict[str, Any]):
    """A mapping with the line of each key. A key from `--set` has none."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int | None] = {}

    def override(self, key: str, value: Any) -> None:
        for spelling in [known for known in self if known.replace("-", "_") == key.replace("-", "_")]:
            del self[spelling]
        self[key], self.lines[key] = value, None


class _Loader(yaml.SafeLoader):
    """Leaves scalars as text for the options to convert: YAML would make 61 of `1:1`, and 7 of `007`."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }


def _section(loader: _Loader, node: yaml.MappingNode) -> Iterator[Section]:
    section = Section()
    yield section
    own: set[str] = set()
    for key, _ in node.value:
        if not isinstance(key, yaml.ScalarNode) or key.value in own:
            problem = "a key is given twice, or is not a plain name"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        own.add(key.value)
    loader.flatten_mapping(node)
    for key, value in node.value:
        section[key.value] = loader.construct_object(value)
        section.lines[key.value] = key.start_mark.line + 1


_Loader.add_constructor("tag:yaml.org,2002:map", _section)


def parse_yaml(text: str | bytes, origin: object) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or error
        remedy = "Check the indentation, and put quotes around values that start with * or hold ': '."
        raise KgprepError(f"invalid YAML: {problem}", remedy, origin, mark and mark.line + 1) from None


def read_document(file: Path) -> Section:
    if not file.is_file():
        raise KgprepError("no such pipeline file", "Check the path, or write one with: kgprep init", file)
    document = parse_yaml(file.read_bytes(), file)
    if not isinstance(document, Section):
        raise KgprepError("this is not a pipeline", "It needs a 'stages:' section; see kgprep init.", file)
    return document
