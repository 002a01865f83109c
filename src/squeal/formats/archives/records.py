"""Split a WARC or ARC file into records. Its bytes tell whether it is plain, compressed with gzip, or a WACZ.

warcio is not used for this: it passes a cut-off record as whole, reads lines of any length, and refuses a file
that was compressed in one piece.
"""

from __future__ import annotations

import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO, NamedTuple, cast

from squeal.document.files import GZIP, ZIP
from squeal.errors import DataError
from squeal.formats.archives.boundaries import READ_ERRORS, TOLERANCE, WINDOW, Lookahead, skip_to_record, true_end
from squeal.wording import counted

SIGNATURE = re.compile(rb"(?:\xef\xbb\xbf)?\s*(?:WARC/\d|filedesc://)")

# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_UNREADABLE = (*READ_ERRORS, RuntimeError, ValueError)
_ARCHIVE_NAME = re.compile(r"\.(w?arc|wacz)(\.gz)?\Z", re.IGNORECASE)
_MAX_HEAD = 2_000_000  # bytes
_MAX_BLANK_LINES = 10_000
_CHUNK_BYTES = 1 << 20
_LENGTH = re.compile(r"[0-9]{1,18}")
_CUT_SHORT = "it is cut short"


class Record(NamedTuple):
    fields: dict[str, str]  # names in lower case
    block: bytes
    is_whole: bool  # or else `block` is the start of a longer one
    has_wrong_length: bool = False  # `block` reaches the record's true end, not the stated one

    @property
    def kind(self) -> str:
        return self.fields.get("warc-type", "").lower()


class Damage(NamedTuple):
    """A fault for which some of the stream could not be read."""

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
    """Yield the records of a stream. In a WARC, a malformed one is Damage, and reading goes on at the next."""
    source, count = Lookahead(stream), 0
    is_arc = b"filedesc://" in source.peek(32)
    while True:
        try:
            for record in _until_damage(source, _arc_record if is_arc else _warc_record, max_block):
                count += 1
                yield record
            return
        except (_Malformed, *READ_ERRORS) as error:
            yield Damage(f"damaged after {counted(count, 'record')}: {_explain(error)}")
            if is_arc or not isinstance(error, _Malformed) or not skip_to_record(source):
                return


def _until_damage(
    source: Lookahead, read: Callable[[bytes, Lookahead, int], Record], max_block: int
) -> Iterator[Record]:
    line = _next_line(source)
    while line:
        record = read(line, source, max_block)
        try:
            line = _next_line(source)  # gzip checks a record's sum only on reading past it
        except (_Malformed, *READ_ERRORS) as error:
            if "CRC" not in str(error):
                yield record
            raise
        yield record


def _warc_record(first_line: bytes, source: Lookahead, max_block: int) -> Record:
    fields = _warc_fields(first_line, source)
    length = _length(fields)
    unsure = min(length, TOLERANCE)
    block, missing = _block(source, length - unsure, max_block)
    window = source.peek(WINDOW)
    if missing or (end := true_end(window, unsure)) is None:
        reason = _CUT_SHORT if len(window) < unsure else "a record does not end where its Content-Length says"
        # The block may have swallowed the records after it, so all of it is read again.
        if (dropped := length - unsure - missing - len(block)) and not source.rewind(dropped):
            reason += f", and any records in {counted(dropped, 'byte')} of it are lost"
        source.unread(block)
        raise _Malformed(reason)
    block += source.read(end)
    return Record(fields, block[:max_block], length - unsure + end <= max_block, has_wrong_length=end != unsure)


def _arc_record(first_line: bytes, source: Lookahead, max_block: int) -> Record:
    fields = _arc_fields(first_line)
    length = _length(fields)
    block, missing = _block(source, length, max_block)
    if missing:
        raise EOFError
    return Record(fields, block, length <= max_block)


def _explain(error: Exception) -> str:
    if isinstance(error, EOFError):
        return _CUT_SHORT
    if isinstance(error, zlib.error | gzip.BadGzipFile | zipfile.BadZipFile):
        return "its compressed data is corrupt"
    return (getattr(error, "strerror", None) or "").lower() or str(error)


def _line(source: Lookahead) -> bytes:
    line = source.readline(_MAX_HEAD)
    if len(line) == _MAX_HEAD:
        raise _Malformed(f"a header is longer than {_MAX_HEAD:,} bytes")
    return line


def _next_line(source: Lookahead) -> bytes:
    """Return the next line that is not blank, or b"" at the end."""
    for _ in range(_MAX_BLANK_LINES):
        if not (line := _line(source)).isspace():
            return line
    raise _Malformed(f"more than {_MAX_BLANK_LINES:,} blank lines in a row")


def _warc_fields(first_line: bytes, source: Lookahead) -> dict[str, str]:
    if not SIGNATURE.match(first_line):
        source.unread(first_line)  # a record may start later in it
        raise _Malformed("what follows is not a record")
    fields: dict[str, str] = {}
    name, size = "", 0
    while not (line := _line(source)).isspace():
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


def _length(fields: dict[str, str]) -> int:
    if not _LENGTH.fullmatch(length := fields.get("content-length", "")):
        raise _Malformed("a record has no valid Content-Length")
    return int(length)


def _block(source: Lookahead, length: int, most: int) -> tuple[bytes, int]:
    """Read `length` bytes. Return the first `most` of them, and the number that the stream lacked."""
    block = source.read(min(length, most))
    left = length - len(block)
    while left and (piece := source.read(min(left, _CHUNK_BYTES))):
        left -= len(piece)
    return block, left


def _text(line: bytes) -> str:
    try:
        return line.strip().decode()
    except UnicodeDecodeError:
        return line.strip().decode("latin-1")
