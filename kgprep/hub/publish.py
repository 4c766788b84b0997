"""`kgprep publish`: a dataset to the Hugging Face Hub, in one commit."""

import logging
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import httpx2
import msgspec
from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.utils import validate_repo_id

from kgprep.errors import KgprepError
from kgprep.hub.options import PublishOptions
from kgprep.inspection.validate import validate
from kgprep.store.card import merge_cards, split_card
from kgprep.store.dataset import Dataset
from kgprep.store.manifest import CARD, MANIFEST, read_manifest

_log = logging.getLogger(__name__)
_RETRY_WAITS = (1.0, 4.0, 15.0)
_PASSING_FAULTS = (412, 429, 500, 502, 503, 504)  # 412: someone else committed in between
_LOG_IN = "Log in with `hf auth login`, or set HF_TOKEN, using a token with write access."
_REMEDIES = {
    401: f"The Hub did not accept your token. {_LOG_IN}",
    403: "Your token may not write to this repository. Use one with write access, or your own namespace.",
    429: "The Hub is limiting requests. Publish again later; uploaded shards are not sent twice.",
}


@dataclass(frozen=True)
class Publication:
    counts: dict[str, Any]

    def summary(self) -> str:
        counts = self.counts
        size = f"{len(counts['files'])} files, {sum(counts['files'].values()) / 1e6:,.1f} MB"
        target = f"{counts['repo_id']} ({'private' if counts['private'] else 'public'})"
        if counts["dry_run"]:
            listing = [f"  {name}  {size:,} bytes" for name, size in counts["files"].items()]
            return "\n".join([f"Would upload {size}, to {target}:", *listing])
        return (
            f"Published {size}, to {target}; {len(counts['removed'])} stale shards removed.\n{counts['url']}"
        )


def publish(dataset: Any, repo_id: str, **options: Any) -> Publication:
    """Upload a valid dataset's shards, card and manifest. The token is huggingface_hub's."""
    settings, source = PublishOptions.parse(options), Dataset(dataset)
    source.table_name()
    try:
        validate_repo_id(repo_id)
    except HFValidationError as error:
        raise KgprepError(f"'{repo_id}' cannot name a repository: {error}", "Write OWNER/NAME.") from None
    if not isinstance(source.path, Path):
        raise KgprepError("only a local dataset can be published", "Copy it to this machine.", source.path)
    validate(source)
    # Only shards leave: rejected records may be private, and so may anything else in the folder.
    manifest = msgspec.structs.replace(source.manifest, files=[f for f in source.manifest.files if f.table])
    files: dict[str, Path | bytes] = {entry.path: source.path / entry.path for entry in manifest.files}
    files |= {MANIFEST: manifest.encode(), CARD: (source.path / CARD).read_bytes()}
    sizes = {
        name: len(data) if isinstance(data, bytes) else data.stat().st_size for name, data in files.items()
    }
    counts = {"repo_id": repo_id, "private": not settings.public, "dry_run": settings.dry_run, "files": sizes}
    if settings.dry_run:
        return Publication(counts)
    if get_token() is None:
        raise KgprepError("there is no Hugging Face token", _LOG_IN)
    message = settings.message or f"Publish kgprep {source.kind} output {manifest.fingerprint[:12]}"
    return Publication(counts | _upload_patiently(repo_id, files, settings.public, message))


def _upload_patiently(
    repo_id: str, files: dict[str, Path | bytes], public: bool, message: str
) -> dict[str, Any]:
    """The client does not retry a commit. Repeating one that did arrive changes nothing."""
    waits = list(_RETRY_WAITS)
    while True:
        try:
            return _upload(repo_id, files, public, message)
        except (httpx2.HTTPError, ValueError, RuntimeError, OSError) as error:
            # The client wraps the error of a large file's upload.
            cause = error.__cause__ if type(error) is RuntimeError and error.__cause__ else error
            status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
            if not waits or not (status in _PASSING_FAULTS or isinstance(cause, httpx2.TransportError)):
                answer = f"the Hub answered {status}: {getattr(cause, 'server_message', None) or cause}"
                remedy = _REMEDIES.get(
                    status or 0, "Mend the cause or check the connection, and publish again."
                )
                raise KgprepError(
                    answer if status else f"cannot publish: {cause}", remedy, repo_id
                ) from error
        _log.info("The upload was interrupted; trying again in %g s.", waits[0])
        time.sleep(waits.pop(0))


def _upload(repo_id: str, files: dict[str, Path | bytes], public: bool, message: str) -> dict[str, Any]:
    api = HfApi()
    repo_id = api.create_repo(repo_id, repo_type="dataset", private=not public, exist_ok=True).repo_id
    info = api.dataset_info(repo_id)
    # `private=True` is ignored for a repository that exists.
    if not info.private and not public:
        raise KgprepError("this repository is public", "Add --public, or name a new repository.", repo_id)
    if info.private and public:
        _log.warning("%s is private and stays so; its settings page on the Hub can make it public.", repo_id)
    present = set(api.list_repo_files(repo_id, repo_type="dataset", revision=info.sha))
    old_card, ours = _published(api, repo_id, info.sha, present)
    taken = sorted((present & files.keys()) - ours - {CARD, MANIFEST})
    if taken or (MANIFEST not in present and "configs" in split_card(old_card)[0]):
        problem = (
            f"this repository holds data that kgprep did not write: {taken[0] if taken else 'see its card'}"
        )
        raise KgprepError(problem, "Name a new repository.", repo_id)
    card = files[CARD]
    assert isinstance(card, bytes)
    uploads = files | {CARD: merge_cards(old_card, card.decode()).encode()}
    stale = sorted((ours & present) - files.keys())
    operations: list[CommitOperation] = [
        *(CommitOperationAdd(*upload) for upload in uploads.items()),
        *map(CommitOperationDelete, stale),
    ]
    commit = api.create_commit(
        repo_id, operations, commit_message=message, repo_type="dataset", parent_commit=info.sha
    )
    return {"repo_id": repo_id, "private": bool(info.private), "removed": stale, "url": commit.commit_url}


def _published(api: HfApi, repo_id: str, revision: str | None, present: set[str]) -> tuple[str, set[str]]:
    """The repository's card, and the shards of the last publication."""
    with TemporaryDirectory() as cache:
        local = {
            name: Path(
                api.hf_hub_download(repo_id, name, repo_type="dataset", revision=revision, cache_dir=cache)
            )
            for name in present & {CARD, MANIFEST}
        }
        card = local[CARD].read_text("utf-8") if CARD in local else ""
        return card, {
            entry.path for entry in read_manifest(local[MANIFEST]).files
        } if MANIFEST in local else set()
