"""Split a WARC or ARC file into records. Its bytes tell whether it is plain, compressed with gzip, or a WACZ.

warcio is not used for this: it passes a cut-off record as whole, reads lines of any length, and refuses a file
that was compressed in one piece.
"""

from __future__ import annotations

import gzip
import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from squeal.errors import DataError
from squeal.formats.files import GZIP, ZIP
from squeal.wording import counted

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:WARC/\d|filedesc://)")

_READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile)
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_UNREADABLE = (*_READ_ERRORS, RuntimeError, ValueError)
_ARCHIVE_NAME = re.compile(r"\.(w?arc|wacz)(\.gz)?\Z", re.IGNORECASE)
_MAX_HEAD = 2_000_000  # bytes
_MAX_BLANK_LINES = 10_000
_CHUNK_BYTES = 1 << 20
_LENGTH = re.compile(r"[0-9]{1,18}")


class Record(NamedTuple):
    fields: dict[str, str]  # names in lower case
    block: bytes
    is_whole: bool  # or else `block` is the start of a longer one

    @property
    def kind(self) -> str:
        return self.fields.get("warc-type", "").lower()


class Damage(NamedTuple):
    """A fault after which nothing more can be read from the stream."""

    reason: str


class _Malformed(Exception):
    pass


def is_archive(path: Path) -> bool:
    """Tell whether a file is a web archive. A pipe is not read, which would empty it."""
    if str(path) == "-" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            if _start(file).startswith(ZIP):
                return bool(_members(zipfile.ZipFile(file)) or _ARCHIVE_NAME.search(path.name))
            return bool(SIGNATURE.match(_start(_unpacked(file))))
    except _UNREADABLE:
        return bool(_ARCHIVE_NAME.search(path.name))  # too damaged for the bytes to tell


def read_archive(path: Path, max_block: int) -> Iterator[Record | Damage]:
    """Yield the records of a file. Raises DataError if not even the start can be read."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise DataError(f"{path}: an archive must be a file, not a pipe")
            if _start(file).startswith(ZIP):
                yield from _read_wacz(zipfile.ZipFile(file), max_block)
            elif SIGNATURE.match(_start(stream := _unpacked(file))):
                yield from read_records(stream, max_block)
            else:
                raise DataError(f"{path}: it is not a WARC, ARC or WACZ file")
    except _UNREADABLE as error:
        raise DataError(f"{path}: {_explain(error)}") from None


def _read_wacz(package: zipfile.ZipFile, max_block: int) -> Iterator[Record | Damage]:
    for member in _members(package):
        try:
            with package.open(member) as file:
                for item in read_records(_unpacked(file), max_block):
                    yield Damage(f"{member.filename} is {item.reason}") if isinstance(item, Damage) else item
        except _UNREADABLE as error:
            yield Damage(f"{member.filename} cannot be read: {_explain(error)}")


def _members(package: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [
        member
        for member in package.infolist()
        if _ARCHIVE_NAME.search(member.filename) and not member.filename.startswith("__MACOSX/")
    ]


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    return cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if _start(file).startswith(GZIP) else file


def _start(file: IO[bytes]) -> bytes:
    start = file.read(32)
    file.seek(0)
    return start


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
    except (_Malformed, *_READ_ERRORS) as error:
        if last and "CRC" not in str(error):
            yield last
            count += 1
        yield Damage(f"damaged after {counted(count, 'record')}: {_explain(error)}")


def _explain(error: Exception) -> str:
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
    """Return the next line that is not blank, or b"" at the end."""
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
    """Translate an ARC header. Both versions begin `URL address date` and end with the length."""
    # Old URLs may hold spaces.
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
        if not (piece := stream.read(min(left, _CHUNK_BYTES))):
            raise EOFError
        left -= len(piece)
    return block, is_whole


def _text(line: bytes) -> str:
    try:
        return line.strip().decode()
    except UnicodeDecodeError:
        return line.strip().decode("latin-1")
