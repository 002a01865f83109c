"""Read on past a damaged record, by looking for the start of the next one."""

from __future__ import annotations

import io
import mmap
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, cast

from squeal.errors import DataError
from squeal.formats.archives.containers import read_archive
from squeal.formats.archives.records import SIGNATURE, Damage, Record, read_records

_MEMBER = b"\x1f\x8b\x08"
_PIECE = 1 << 16


def salvage_archive(path: Path, max_block: int) -> Iterator[Record | Damage]:
    """`read_archive`, with a Damage for each bad stretch of a WARC that is plain or compressed a record at a time."""
    with path.open("rb") as file:
        start = file.read(5)
        if start != b"WARC/" and not start.startswith(_MEMBER):
            yield from read_archive(path, max_block)
            return
        with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            if start == b"WARC/":
                yield from _plain(data, max_block)
            elif _begins_record(data, 0, b"WARC/"):
                yield from _compressed(data, max_block)
            else:
                yield from read_archive(path, max_block)


def _plain(data: mmap.mmap, max_block: int) -> Iterator[Record | Damage]:
    """A record that was cut short takes in the start of the next. So one that damage follows is searched for such."""
    start = 0
    while start >= 0:
        data.seek(start)
        held, resume, start = None, start + 1, -1
        for item in read_records(cast("IO[bytes]", _Lines(data)), max_block):
            if isinstance(item, Record):
                yield from [held] if held else ()
                held, inside, resume = item, resume, data.tell()  # the reader is a line ahead
            elif held and b"WARC/1." in held.block:
                held, start = None, data.find(b"WARC/1.", inside)
                yield item
            else:
                yield from [held] if held else ()
                yield item
                held, start = None, data.find(b"WARC/1.", resume)
        yield from [held] if held else ()


class _Lines:
    """An mmap's own `readline` takes no limit."""

    def __init__(self, data: mmap.mmap) -> None:
        self._data, self.read = data, data.read

    def readline(self, most: int) -> bytes:
        start = self._data.tell()
        end = self._data.find(b"\n", start, start + most)
        return self.read(most if end < 0 else end + 1 - start)


def _compressed(data: mmap.mmap, max_block: int) -> Iterator[Record | Damage]:
    start = 0
    while 0 <= start < len(data):
        member = _Member(data, start)
        for number, item in enumerate(read_records(io.BufferedReader(member), max_block)):
            if number and isinstance(item, Damage) and not member.end and not start:
                raise DataError(f"it is compressed in one piece, and {item.reason}; what came before is kept")
            yield item
        if member.end and data[member.end : member.end + 3] in (_MEMBER, b""):
            start = member.end
            continue
        if member.end:
            yield Damage("damaged: what follows is not a record")
        start = data.find(_MEMBER, member.end or start + 1)
        while start >= 0 and not _begins_record(data, start):
            start = data.find(_MEMBER, start + 1)


def _begins_record(data: mmap.mmap, start: int, beginning: bytes = b"") -> bool:
    try:
        text = zlib.decompressobj(31).decompress(data[start : start + 4096], 32)
    except zlib.error:
        return False
    return bool(SIGNATURE.match(text)) and text.startswith(beginning)


class _Member(io.RawIOBase):
    """One gzip member, decompressed. `end` is known once it has been read to its checksum."""

    def __init__(self, data: mmap.mmap, start: int) -> None:
        self.end = 0
        self._data, self._at, self._inflater = data, start, zlib.decompressobj(31)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        inflater, piece = self._inflater, b""
        while not piece and not inflater.eof:
            if not (given := inflater.unconsumed_tail):
                given = self._data[self._at : self._at + _PIECE]
                self._at += len(given)
            if not (piece := inflater.decompress(given, len(buffer))) and not given:
                raise EOFError
        if inflater.eof:
            self.end = self._at - len(inflater.unused_data)
        buffer[: len(piece)] = piece
        return len(piece)
