"""The index on disk: an Arrow file of entities, and one memory-mapped .npy file per array."""

import json
import shutil
from dataclasses import fields
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from kgprep.errors import KgprepError
from kgprep.hashing import fingerprint
from kgprep.linking.arrays import Columns
from kgprep.linking.knowledge import Knowledge
from kgprep.paths import is_path, locate
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import is_output

KIND = "index"
# Raise this when the arrays, the features or the word analysis change.
_LAYOUT = 1
ENTITIES, GOLD, SETTINGS = "entities.arrow", "gold.arrow", "settings.json"
_PARTS = [field.name for field in fields(Knowledge) if field.name != "entities"]


def layout() -> str:
    """An index of any other layout is rebuilt from the entities and gold that it holds."""
    return fingerprint(_LAYOUT, files("kgprep.text").joinpath("word_families.txt").read_text("utf-8"))


def as_index(source: Any) -> Dataset | None:
    if isinstance(source, Dataset) or (is_path(source) and is_output(locate(source))):
        found = Dataset(source)
        return found if found.kind == KIND else None
    return None


def save(folder: Path, knowledge: Knowledge, gold: pa.Table | None, bi_encoder: str | None) -> None:
    for name, table in ((ENTITIES, knowledge.entities), (GOLD, gold)):
        if table is not None:
            with (folder / name).open("wb") as file, pa.ipc.new_file(file, table.schema) as writer:
                writer.write_table(table)
    for part in _PARTS:
        for name, values in getattr(knowledge, part).items():
            (folder / part).mkdir(exist_ok=True)
            with (folder / part / f"{name}.npy").open("wb") as file:
                np.save(file, values, allow_pickle=False)
    (folder / SETTINGS).write_text(json.dumps({"layout": layout(), "bi_encoder": bi_encoder}), "utf-8")


def read_settings(folder: Path) -> dict[str, Any]:
    return json.loads((folder / SETTINGS).read_text("utf-8"))


def read_table(file: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(file))).read_all()


def read_part(folder: Path, part: str) -> Columns:
    stored = sorted((folder / part).glob("*.npy"))
    return {file.stem: np.asarray(np.load(file, mmap_mode="r", allow_pickle=False)) for file in stored}


def load(folder: Path) -> Knowledge:
    return Knowledge(read_table(folder / ENTITIES), **{part: read_part(folder, part) for part in _PARTS})


def local_copy(index: Dataset, spare: Path) -> Path:
    """The index's folder, fetched into `spare` if it is remote."""
    for entry in index.manifest.files:
        file = index.path / entry.path
        if not file.exists() or file.stat().st_size != entry.bytes:
            raise KgprepError("this file of the index is missing or damaged", "Build the index again.", file)
        if not isinstance(file, Path):
            (spare / entry.path).parent.mkdir(parents=True, exist_ok=True)
            with file.open("rb") as source, (spare / entry.path).open("wb") as target:
                shutil.copyfileobj(source, target)
    return index.path if isinstance(index.path, Path) else spare
