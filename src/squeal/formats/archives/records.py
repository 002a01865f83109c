"""Split a WARC or ARC stream into records.

warcio is not used for this: it passes a cut-off record as whole, reads lines of any length, and refuses a file
that was compressed in one piece.
"""

from __future__ import annotations

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO, NamedTuple

from squeal.wording import counted

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:WARC/\d|filedesc://)")
READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile)

_MAX_HEAD = 2_000_000  # bytes
_MAX_BLANK_LINES = 10_000
_PIECE = 1 << 20
_LENGTH = re.compile(r"[0-9]{1,18}")


class Record(NamedTuple):
    fields: dict[str, str]  # names in lower case
    block: bytes
    is_whole: bool  # or else `block` is the start of a longer one

    @property
    def kind(self) -> str:
        return self.fields.get("warc-type", "").lower()


class Damage(NamedTuple):
    """Nothing more can be read from this stream."""

    reason: str


class _Malformed(Exception):
    pass


def read_records(stream: IO[bytes], max_block: int) -> Iterator[Record | Damage]:
    count, last = 0, None
    try:
        line = _next_line(stream)
        is_arc = b"filedesc://" in line[:20]
        while line:
            fields = _arc_fields(line) if is_arc else _warc_fields(line, stream)
            last = Record(fields, *_block(stream, fields.get("content-length", ""), max_block))
            line = _next_line(stream)  # gzip checks a record's sum only on reading past it
            yield last
            count, last = count + 1, None
    except (_Malformed, *READ_ERRORS) as error:
        if last and "CRC" not in str(error):
            yield last
            count += 1
        yield Damage(f"damaged after {counted(count, 'record')}: {explain(error)}")


def explain(error: Exception) -> str:
    if isinstance(error, EOFError):
        return "it is cut short"
    if isinstance(error, zlib.error | gzip.BadGzipFile | zipfile.BadZipFile):
        return "its compressed data is corrupt"
    return (getattr(error, "strerror", None) or "").lower() or str(error)


def _line(stream: IO[bytes]) -> bytes:
    line = stream.readline(_MAX_HEAD)
    if len(line) == _MAX_HEAD:
        raise _Malformed(f"a header is longer than {_MAX_HEAD:,} bytes")
    return line


def _next_line(stream: IO[bytes]) -> bytes:
    """The next that is not blank, or b"" at the end."""
    for _ in range(_MAX_BLANK_LINES):
        if not (line := _line(stream)).isspace():
            return line
    raise _Malformed(f"more than {_MAX_BLANK_LINES:,} blank lines in a row")


def _warc_fields(first_line: bytes, stream: IO[bytes]) -> dict[str, str]:
    if not SIGNATURE.match(first_line):
        raise _Malformed("what follows is not a record")
    fields: dict[str, str] = {}
    name, size = "", 0
    while not (line := _line(stream)).isspace():
        if not line:
            raise EOFError
        if (size := size + len(line)) > _MAX_HEAD:
            raise _Malformed(f"a record's headers are longer than {_MAX_HEAD:,} bytes")
        if line[0] in b" \t" and name:
            fields[name] = f"{fields[name]} {_text(line)}".strip()
        else:
            name, _, value = _text(line).partition(":")
            name = name.strip().lower()
            fields[name] = value.strip()
    return fields


def _arc_fields(line: bytes) -> dict[str, str]:
    """Both versions begin `URL address date` and end with the length. Old URLs may hold spaces."""
    found = re.fullmatch(r"(\S.{0,8000}?) \S+ ([0-9]{8})([0-9]{4,6})[0-9]* .* ([0-9]+)", _text(line[:20_000]))
    if not found:
        raise _Malformed("what follows is not a record")
    url, day, time, length = found.groups()
    return {
        "warc-type": "warcinfo" if "filedesc://" in url[:20] else "response",
        "warc-target-uri": url,
        "warc-date": f"{day}T{time}",
        "content-length": length,
    }


def _block(stream: IO[bytes], length: str, most: int) -> tuple[bytes, bool]:
    if not _LENGTH.fullmatch(length):
        raise _Malformed("a record has no valid Content-Length")
    block = stream.read(min(int(length), most))
    left = int(length) - len(block)
    is_whole = not left
    while left:
        if not (piece := stream.read(min(left, _PIECE))):
            raise EOFError
        left -= len(piece)
    return block, is_whole


def _text(line: bytes) -> str:
    try:
        return line.strip().decode()
    except UnicodeDecodeError:
        return line.strip().decode("latin-1")
