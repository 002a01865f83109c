"""What the readers of files share: the signatures of formats, strict decoding, and the error for a fault."""

from __future__ import annotations

import io
import zlib
from gzip import GzipFile

# The first bytes of a file in each of these formats.
GZIP = b"\x1f\x8b"
OLE = b"\xd0\xcf\x11\xe0"  # the older files of Microsoft Office, and the newer ones that have a password
SQLITE = b"SQLite format 3\0"
ZIP = b"PK\x03\x04"

_BINARY = "it holds binary data, not text (if it is UTF-32, or UTF-16 without a byte-order mark, pass --encoding)"


class Unreadable(Exception):
    """A fault in a file, raised by code that does not know the file's name. `errors_naming` adds that."""

    def __init__(self, cause: str, line: int | None = None) -> None:
        super().__init__(cause)
        self.line = line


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


def gunzip(data: bytes, max_bytes: int) -> bytes:
    """Return what a gzip file holds. Raises Unreadable."""
    try:
        unpacked = GzipFile(fileobj=io.BytesIO(data)).read(max_bytes + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("it is a damaged or incomplete gzip file") from None
    if len(unpacked) > max_bytes:
        raise Unreadable(f"it unpacks to more than the limit of {max_bytes // 10**6} MB")
    return unpacked


def gunzip_start(data: bytes, length: int) -> bytes:
    """Return the first bytes that a gzip file holds, or none if it is damaged."""
    try:
        return zlib.decompressobj(wbits=31).decompress(data, length)
    except zlib.error:
        return b""


def _unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")
