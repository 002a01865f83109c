"""Read on past corrupt compressed data, by looking for the next gzip member that starts a record."""

from __future__ import annotations

import io
import mmap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from squeal.errors import DataError
from squeal.formats.archives.records import SIGNATURE, Damage, Record, read_archive, read_records

_GZIP_MEMBER = b"\x1f\x8b\x08"
_CHUNK_BYTES = 1 << 16


def salvage_archive(path: Path, max_block: int) -> Iterator[Record | Damage]:
    """Yield records as `read_archive` does, but go on after corrupt data in a WARC compressed a record at a time."""
    with path.open("rb") as file:
        if file.read(3) == _GZIP_MEMBER:
            with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
                if _begins_record(data, 0, b"WARC/"):
                    yield from _compressed(data, max_block)
                    return
    yield from read_archive(path, max_block)


def _compressed(data: mmap.mmap, max_block: int) -> Iterator[Record | Damage]:
    start = 0
    while 0 <= start < len(data):
        member, items, last = _GzipMember(data, start), 0, None
        for last in read_records(io.BufferedReader(member), max_block):
            items += 1
            yield last
        if items > 1 and isinstance(last, Damage) and not member.end and not start:
            raise DataError(f"it is compressed in one piece, and {last.reason}; what came before is kept")
        if member.end and data[member.end : member.end + 3] in (_GZIP_MEMBER, b""):
            start = member.end
            continue
        if member.end:
            yield Damage("damaged: what follows is not a record")
        start = data.find(_GZIP_MEMBER, member.end or start + 1)
        while start >= 0 and not _begins_record(data, start):
            start = data.find(_GZIP_MEMBER, start + 1)


def _begins_record(data: mmap.mmap, start: int, beginning: bytes = b"") -> bool:
    try:
        text = zlib.decompressobj(31).decompress(data[start : start + 4096], 32)
    except zlib.error:
        return False
    return bool(SIGNATURE.match(text)) and text.startswith(beginning)


class _GzipMember(io.RawIOBase):
    """A stream that decompresses one gzip member. `end` is known once it has been read to its checksum."""

    def __init__(self, data: mmap.mmap, start: int) -> None:
        self.end = 0
        self._data, self._at, self._inflater = data, start, zlib.decompressobj(31)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        inflater, piece = self._inflater, b""
        while not piece and not inflater.eof:
            if not (given := inflater.unconsumed_tail):
                given = self._data[self._at : self._at + _CHUNK_BYTES]
                self._at += len(given)
            if not (piece := inflater.decompress(given, len(buffer))) and not given:
                raise EOFError
        if inflater.eof:
            self.end = self._at - len(inflater.unused_data)
        buffer[: len(piece)] = piece
        return len(piece)
