"""Options of `show`."""

from dataclasses import dataclass

from kgprep.options import Options, option


@dataclass(frozen=True, kw_only=True)
class ShowOptions(Options):
    rows: int = option(3, "How many rows of each table to print.", minimum=0)
    table: str | None = option(None, "Print only this table.")
    full: bool = option(False, "Do not shorten long texts.")
