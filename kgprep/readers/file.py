"""One input file, as a format sees it."""

import io
import lzma
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from xopen import xopen

from kgprep.errors import KgprepError
from kgprep.paths import public_name
from kgprep.readers.shape import Shape

if TYPE_CHECKING:
    from kgprep.readers.reader import Reader

MAX_RECORD = 128 << 20
_COMPRESSION = (".gz", ".bz2", ".xz", ".zst")
_HEAD = 1 << 16


def _newlines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))


@dataclass
class InputFile:
    path: Path
    shape: Shape
    reader: "Reader"
    name: str = ""  # its path below the folder that the user gave
    done: float = 0.0  # the share read so far
    _raw: IO[bytes] | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        self.name = self.name or public_name(self.path)

    @cached_property
    def size(self) -> int:
        return int(self.path.stat().st_size or 0)

    @property
    def plain_name(self) -> PurePosixPath:
        """The name without its compression suffix."""
        name = PurePosixPath(self.name)
        return name.with_suffix("") if name.suffix.lower() in _COMPRESSION else name

    @property
    def suffix(self) -> str:
        return self.plain_name.suffix.lower()

    @cached_property
    def head(self) -> str:
        """The start of the text, for telling formats apart."""
        with self._text() as text:
            return text.read(_HEAD)

    def forget_head(self) -> None:
        """A folder may hold millions of files that wait their turn."""
        vars(self).pop("head", None)
        self.done, self._raw = 0.0, None

    def sibling(self, path: Path) -> "InputFile":
        """Another file of a format that has several."""
        return InputFile(path, self.shape, self.reader)

    def progress(self) -> float:
        if self._raw is not None and not self._raw.closed and self.size:
            self.done = self._raw.tell() / self.size
        return self.done

    def reject(self, line: int | None, problem: str, remedy: str, record: Any, detail: str = "") -> None:
        """Report a record that cannot be yielded. `problem` gets counted, so values belong in `detail`."""
        self.reader.count_rows(1)
        self.reader.reject(str(self.path), line, problem, remedy, record, detail)

    def note(self, message: str) -> None:
        """Tell the user how this file was read."""
        self.reader.note(f"{self.name}: {message}")

    def error(self, problem: str, remedy: str, line: int | None = None) -> KgprepError:
        return KgprepError(problem, remedy, self.path, line)

    def too_large(self, line: int | None) -> KgprepError:
        return self.error(
            f"a record is larger than {MAX_RECORD >> 20} MiB",
            "Split it, or check the file's format and look for a quote or bracket that is never closed.",
            line,
        )

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        """The decompressed bytes."""
        try:
            with self.path.open("rb") as raw:
                self._raw = raw
                compression = PurePosixPath(self.name).suffix.lower()
                if compression in _COMPRESSION:
                    with xopen(raw, "rb", threads=0, format=compression[1:]) as stream:
                        yield stream
                else:
                    yield raw
                self.done = 1.0
        except Exception as error:
            # The decompressors that xopen picks from share no error class.
            unpacking = type(error).__name__ in ("IsalError", "ZstdError")
            if not (unpacking or isinstance(error, OSError | EOFError | zlib.error | lzma.LZMAError)):
                raise
            remedy = "Check that the file is readable and whole; copy or download it again if not."
            raise self.error(f"cannot read this file: {error}", remedy) from None

    def blocks(self) -> Iterator[tuple[bytes, int]]:
        """Runs of whole lines as UTF-8 with plain newlines, each with the number of its first line."""
        line = 1
        with self._text() as text:
            while block := text.read(self.reader.batch_bytes):
                if not block.endswith("\n"):
                    rest = text.readline(MAX_RECORD + 1)
                    if len(rest) > MAX_RECORD:
                        raise self.too_large(line + block.count("\n"))
                    block += rest
                data = self._encode(block, line)
                yield data, line
                line += _newlines(data)

    def pieces(self) -> Iterator[str]:
        """The text in pieces that may end anywhere."""
        line = 1
        with self._text() as text:
            while piece := text.read(self.reader.batch_bytes):
                line += _newlines(self._encode(piece, line))
                yield piece

    def lines(self) -> Generator[tuple[int, str], None, None]:
        """Each line without its ending, with its number."""
        for block, first in self.blocks():
            yield from enumerate(block.decode().removesuffix("\n").split("\n"), first)

    @contextmanager
    def _text(self) -> Iterator[io.TextIOWrapper]:
        encoding = self.reader.encoding
        with self.binary() as stream:
            try:
                # Undecodable bytes become surrogates here, so that `_encode` can name their line.
                yield io.TextIOWrapper(stream, encoding, errors="surrogateescape")
            except UnicodeError:
                raise self._not_decodable(None) from None

    def _encode(self, block: str, line: int) -> bytes:
        try:
            return block.encode()
        except UnicodeEncodeError as error:
            raise self._not_decodable(line + block.count("\n", 0, error.start)) from None

    def _not_decodable(self, line: int | None) -> KgprepError:
        return self.error(
            f"this is not {self.reader.encoding.removesuffix('-sig').upper()} text",
            "Name the file's encoding with --encoding (such as cp1252 or utf-16), or save it as UTF-8.",
            line,
        )
