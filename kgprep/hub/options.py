"""Options of `publish`."""

from dataclasses import dataclass

from kgprep.options import Options, option


@dataclass(frozen=True, kw_only=True)
class PublishOptions(Options):
    public: bool = option(False, "Create a public repository, or upload to one that is public.")
    dry_run: bool = option(False, "List what would be uploaded, without contacting the Hub.")
    message: str | None = option(None, "The commit's message.")
