"""What `train` and `finetune` share: the output folder of a run, and work that survives an interruption."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kgprep.errors import KgprepError
from kgprep.hashing import fingerprint
from kgprep.ledger import Ledger, Origin
from kgprep.paths import is_url, public_name
from kgprep.store.commit import remove_tree, write_atomically
from kgprep.store.dataset import Dataset
from kgprep.store.folder import OutputFolder
from kgprep.store.manifest import is_output
from kgprep.training.options import FittingOptions

CHECKPOINTS = "checkpoints"
TRAINING_MODULES = ("torch", "transformers", "peft", "accelerate")


def open_output(location: Any, kind: str, options: FittingOptions, ledger: Ledger) -> OutputFolder:
    """Enter the model among the inputs, so that checkpoints are not resumed under another."""
    if is_url(location):
        raise KgprepError("models are written to local folders only", "Give a local -o.", location)
    model = Path(options.model)
    if is_output(model):
        Dataset(model).record_as_input(ledger, "model")
    else:
        files = sorted(model.iterdir()) if model.is_dir() else []
        state = [(path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        name = public_name(model) if files else options.model
        ledger.inputs.append(Origin("model", name, fingerprint(name, state)))
    return OutputFolder(location, kind, options, ledger)


def held_out_split(data: Dataset) -> str | None:
    """The split that `train` scores on."""
    return next((split for split in ("validation", "test") if split in data.splits()), None)


def work_folder(output: OutputFolder) -> Path:
    """Holds the checkpoints of these very inputs and options."""
    inputs = [origin.fingerprint for origin in output.ledger.inputs]
    return output.scratch / fingerprint(output.options.recorded(), inputs)


def once(folder: Path, compute: Callable[[], Any]) -> Any:
    """The JSON result of `compute`, kept in `folder` so that a rerun skips it. Its checkpoints then go."""
    result = folder / "result.json"
    if not result.exists():
        folder.mkdir(parents=True, exist_ok=True)
        write_atomically(result, json.dumps(compute()).encode(), folder)
        remove_tree(folder / CHECKPOINTS)
    return json.loads(result.read_bytes())
