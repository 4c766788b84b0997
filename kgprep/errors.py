"""The one error type for a user's mistake."""

from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec


class KgprepError(Exception):
    """What went wrong, where, and what to do about it."""

    def __init__(self, problem: str, remedy: str, file: object = None, line: int | None = None) -> None:
        self.problem = problem
        self.remedy = remedy
        self.file = None if file is None else str(file)
        self.line = line
        super().__init__(problem, remedy, self.file, line)

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place + ': ' if place else ''}{self.problem}\n{self.remedy}"


def file_fault(error: OSError, place: object = None) -> KgprepError:
    """`place` stands in where the system names no file, as for a full disk."""
    remedy = "Check the path, its permissions and the disk space, also in TMPDIR. Then run it again."
    return KgprepError(error.strerror or str(error), remedy, error.filename or place)


def suggest(word: str, known: Iterable[str]) -> str:
    """A remedy for a misspelt name."""
    names = list(known)
    close = get_close_matches(word, names, n=1)
    return f"Did you mean '{close[0]}'?" if close else f"Choose from: {', '.join(names)}."


def require_extra(extra: str, *modules: str) -> None:
    """Stop before any work if an optional dependency is missing."""
    missing = [module for module in modules if find_spec(module) is None]
    if missing:
        raise KgprepError(
            f"this needs {', '.join(missing)}, which kgprep's '{extra}' extra installs",
            f'In a clone of kgprep, run: pip install ".[{extra}]"',
        )
