"""From what the user named to the files, datasets and tables to read, each with its split."""

import glob
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from kgprep.errors import KgprepError, suggest
from kgprep.hashing import file_fingerprint, fingerprint
from kgprep.ledger import Origin
from kgprep.paths import is_path, locate, public_name
from kgprep.readers.columnar import ARROW, PARQUET
from kgprep.readers.delimited import DELIMITED
from kgprep.readers.excel import EXCEL
from kgprep.readers.file import InputFile
from kgprep.readers.json_files import JSON
from kgprep.readers.memory import library_of, memory_chunks
from kgprep.readers.shape import Chunk, Format, Shape
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import is_output

if TYPE_CHECKING:
    from kgprep.readers.reader import Reader

GENERAL_FORMATS = (JSON, DELIMITED, PARQUET, ARROW, EXCEL)
_SPLIT_WORDS = {
    "train": ("train", "training", "trainset", "trainingset"),
    "validation": (
        "dev",
        "devel",
        "development",
        "devset",
        "developset",
        "val",
        "valid",
        "validation",
        "eval",
    ),
    "test": ("test", "testing", "testset"),
}
_NOT_DATA = re.compile(
    r"(readme|licen[cs]e|notice)(\.\w+)?|dataset_(info|infos|dict)\.json|state\.json", re.I
)


@dataclass
class Part:
    """One stream of records."""

    label: str  # for messages
    chunks: Iterator[Chunk]
    weight: int = 1  # its share of the work, for the progress bar
    split: str = "train"
    held_out: bool = False
    file: InputFile | None = None
    rows: int = 0  # where known beforehand
    from_stage: bool = False
    origin: Origin | None = field(default=None, repr=False)  # set where the rows must be fingerprinted


def split_named(name: str) -> str | None:
    """The split that a file's name, or else its nearest folder's, speaks of."""
    for part in reversed(PurePosixPath(name).parts):
        words = [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", part)]
        found = [split for split, known in _SPLIT_WORDS.items() if any(word in known for word in words)]
        if found:
            return found[-1]
    return None


def find_parts(reader: "Reader", source: Any, shape: Shape) -> list[Part]:
    parts = [part for item in source_items(source) for part in _parts(reader, item, shape)]
    files = {part.label: split_named(part.file.name) for part in parts if part.file}
    # Names make splits only when they all do, and differ: a lone dev.jsonl is still "train".
    has_splits = None not in files.values() and len(set(files.values())) > 1
    for part in parts:
        if split := files.get(part.label):
            part.split = split if has_splits else "train"
            part.held_out = split != "train"
    return parts


def source_items(source: Any) -> list[Any]:
    """A list of inputs, as opposed to a list of rows."""
    if isinstance(source, list | tuple) and source and not isinstance(source[0], dict | list | tuple):
        return list(source)
    return [source]


def expand(location: Any) -> list[Path]:
    """The paths that a name or glob stands for."""
    path = locate(location)
    if path.exists():
        return [path]
    if isinstance(path, Path):
        found = [Path(match) for match in glob.glob(str(path), recursive=True)]
    else:
        found = [path.with_segments(f"{path.protocol}://{match}") for match in path.fs.glob(path.path)]
    if not found:
        raise KgprepError("no such file or folder", "Check the path.", location)
    return sorted(found, key=str)


def folder_files(folder: Path) -> Iterator[Path]:
    """Everything below a folder but hidden files and kgprep's outputs, which may be this run's own."""
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.startswith((".", "~$")):
            continue
        if not path.is_dir():
            yield path
        elif not is_output(path):
            yield from folder_files(path)


def _parts(reader: "Reader", item: Any, shape: Shape) -> Iterator[Part]:
    if isinstance(item, Dataset):
        yield from _dataset_parts(reader, item, shape)
    elif not is_path(item):
        yield from _memory_parts(reader, item, shape, "in-memory data")
    elif (repo := re.fullmatch(r"hf://datasets/([^/]+/[^/]+)/?", str(item))) and not is_output(locate(item)):
        from datasets import load_dataset

        yield from _memory_parts(
            reader, load_dataset(repo[1], reader.table_name, streaming=True), shape, str(item)
        )
    elif locate(item).exists():
        yield from _path_parts(reader, locate(item), shape)
    else:
        yield from _glob_parts(reader, str(item), shape)


def _glob_parts(reader: "Reader", pattern: str, shape: Shape) -> Iterator[Part]:
    top = locate(re.split(r"[*?\[]", pattern)[0] + "_").parent
    matches = expand(pattern)
    folders = {folder for path in matches for folder in path.parents if top in folder.parents}
    # Outputs among other matches are left out: one of them may be this run's own.
    outputs = {path for path in folders.union(matches) if path.is_dir() and is_output(path)}
    files = [path for path in matches if path not in folders and outputs.isdisjoint((path, *path.parents))]
    if files and outputs:
        reader.note(
            f"kgprep outputs that {public_name(pattern)} matches were not read; name them to read them"
        )
    for path in files or [path for path in matches if outputs.isdisjoint(path.parents)] or matches:
        yield from _path_parts(reader, path, shape, path.relative_to(top).as_posix())


def _path_parts(reader: "Reader", path: Path, shape: Shape, name: str = "") -> Iterator[Part]:
    file = InputFile(path, shape, reader, name)
    reader.ledger.input_paths.append(path)
    if not path.is_dir():
        if isinstance(path, Path) and not path.is_file():
            raise file.error("this is a pipe or device, which cannot be resumed", "Save it to a file first.")
        reader.ledger.inputs.append(Origin(reader.role or shape.name, file.name, file_fingerprint(path)))
        yield _file_part(file, _choose_format(file) or _guess_format(file))
    elif is_output(path):
        yield from _dataset_parts(reader, Dataset(path), shape)
    else:
        yield from _folder_parts(file)


def _folder_parts(folder: InputFile) -> list[Part]:
    reader, shape = folder.reader, folder.shape
    paths = list(folder_files(folder.path))
    content = fingerprint([(path.name, file_fingerprint(path)) for path in paths])
    reader.ledger.inputs.append(
        Origin(reader.role or shape.name, public_name(folder.path.resolve()), content)
    )
    for format in shape.formats:
        if (
            format.folder
            and reader.input_format in (None, format.name)
            and format.sniff
            and format.sniff(folder)
        ):
            return [Part(str(folder.path), format.read(folder))]
    parts, skipped = [], []
    for path in paths:
        file = InputFile(path, shape, reader, path.relative_to(folder.path).as_posix())
        chosen = None if _NOT_DATA.fullmatch(path.name) else _choose_format(file)
        if chosen:
            parts.append(_file_part(file, chosen))
        else:
            skipped.append(file.name)
    if not parts:
        raise folder.error(
            f"this folder holds no {shape.name} files", "Name their format with --input-format."
        )
    if skipped:
        folder.note(f"{len(skipped)} file(s) not read as {shape.name}: {', '.join(skipped[:5])}")
    return parts


def _file_part(file: InputFile, format: Format) -> Part:
    def chunks() -> Iterator[Chunk]:
        yield from format.read(file)

    file.forget_head()
    return Part(str(file.path), chunks(), file.size, file=file)


def _choose_format(file: InputFile) -> Format | None:
    formats = [format for format in (*file.shape.formats, *GENERAL_FORMATS) if not format.folder]
    if wanted := file.reader.input_format:
        by_name = {suffix[1:]: format for format in GENERAL_FORMATS for suffix in format.suffixes}
        by_name |= {format.name: format for format in reversed(formats)}
        if wanted not in by_name:
            raise KgprepError(f"'{wanted}' is not a {file.shape.name} format", suggest(wanted, by_name))
        return by_name[wanted]
    for format in formats:
        if (not format.suffixes or file.suffix in format.suffixes) and (
            not format.sniff or format.sniff(file)
        ):
            return format
    return None


def _guess_format(file: InputFile) -> Format:
    if file.head.lstrip().startswith(("{", "[")):
        return JSON
    if "\0" in file.head:
        raise file.error("kgprep does not read this kind of file", "Convert it to JSONL, CSV or Parquet.")
    return DELIMITED


def _dataset_parts(reader: "Reader", dataset: Dataset, shape: Shape) -> Iterator[Part]:
    preferred = next((name for name in shape.tables if name in dataset.manifest.tables), None)
    table = dataset.table_name(reader.table_name or preferred)
    dataset.record_as_input(reader.ledger, reader.role or shape.name)
    for split in dataset.splits(table):
        shards = dataset.manifest.shards(table, split)
        yield Part(
            str(dataset.path / table),
            (Chunk(shard) for shard in dataset.shards(table, split)),
            sum(shard.bytes for shard in shards),
            split,
            split in dataset.manifest.held_out_splits,
            rows=sum(shard.rows for shard in shards),
            from_stage=True,
        )


def _memory_parts(reader: "Reader", data: Any, shape: Shape, name: str) -> Iterator[Part]:
    origin = Origin(reader.role or shape.name, name, "")
    reader.ledger.inputs.append(origin)
    by_split = isinstance(data, Mapping) and not any(isinstance(value, list | str) for value in data.values())
    for key, table in data.items() if by_split else [("train", data)]:
        split = re.sub(r"\W", "_", str(key), flags=re.ASCII)
        # A `datasets` table remembers which split it was loaded as.
        known_as = str(table.split) if library_of(table) == "datasets" and not by_split else split
        held_out = split_named(known_as) in ("validation", "test")
        rows = len(table) if hasattr(table, "__len__") and not isinstance(table, Mapping) else 0
        yield Part(name, memory_chunks(table, shape), rows or 1, split, held_out, rows=rows, origin=origin)
