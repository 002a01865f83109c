"""Open a user's file, turn it into text, and report its faults under its name."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO

from squeal.errors import DataError

# The first bytes of a file in each of these formats.
GZIP = b"\x1f\x8b"
SQLITE = b"SQLite format 3\0"
ZIP = b"PK\x03\x04"

_BINARY = "it holds binary data, not text (if it is UTF-32, or UTF-16 without a byte-order mark, pass --encoding)"


class Unreadable(Exception):
    """A fault in a file, raised by code that does not know the file's name. `errors_naming` adds that."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


@contextmanager
def errors_naming(path: Path | str) -> Iterator[None]:
    """Raise each Unreadable or OSError as a DataError that names the file."""
    name = "standard input" if str(path) == "-" else path
    try:
        yield
    except Unreadable as error:
        raise DataError(f"{name}, line {error.line}: {error}" if error.line else f"{name}: {error}") from None
    except OSError as error:
        raise DataError(f"{name}: {(error.strerror or str(error)).lower()}") from None


def open_binary(path: Path) -> AbstractContextManager[IO[bytes]]:
    """Open a file, or standard input if the path is `-`."""
    return nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb")


def decode(data: bytes, encoding: str | None = None, notices: list[str] | None = None) -> str:
    """Return a file's text, without a byte-order mark and with "\\n" for every line end. Raises Unreadable."""
    from squeal.document.decoding import file_encoding

    codec = encoding or file_encoding(data)
    is_guess = not encoding and codec == "windows-1252"
    if is_guess and b"\0" in data:
        raise Unreadable(_BINARY)
    try:
        text = _unix_lines(data.decode(codec).lstrip("\ufeff"))
    except UnicodeDecodeError as error:
        cause = "this is neither UTF-8 nor Windows-1252" if is_guess else f"this is not {codec.lower()} text"
        line = _unix_lines(data[: error.start].decode(codec, "replace")).count("\n") + 1
        raise Unreadable(f"{cause}; name its encoding with --encoding", line) from None
    except (LookupError, ValueError):
        raise Unreadable(f"no such encoding: {encoding} (try utf-8, cp1252 or shift_jis)") from None
    if "\0" in text:
        raise Unreadable(_BINARY, text.count("\n", 0, text.index("\0")) + 1)
    if is_guess and notices is not None:
        line = _unix_lines(data.decode(errors="replace").partition("\ufffd")[0]).count("\n") + 1
        notices.append(
            f"text that is not UTF-8 (first on line {line}) was read as Windows-1252; "
            "if letters look wrong, pass --encoding"
        )
    return text


def excerpt(text: str) -> str:
    """Quote the start of `text` for a notice."""
    return repr(text if len(text) <= 80 else text[:79] + "…")


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
