"""Find where a WARC record really ends, and where the next one starts, when its Content-Length cannot be trusted."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from typing import IO, cast

READ_ERRORS = (OSError, EOFError, zlib.error, zipfile.BadZipFile)

# The bytes by which a length may be wrong and still be corrected. The fields that every record must have take more
# than this, so the only end that lies so near is the record's own.
TOLERANCE = 100
WINDOW = 2 * TOLERANCE + 16  # bytes around a stated end, which is enough to show the next record's version too

_TRAILER = b"\r\n\r\n"
_END = re.compile(rb"\r\n\r\n(?:WARC/\d|\Z)")
_LOOSE_END = re.compile(rb"\s*(?:(?:\xef\xbb\xbf)?WARC/\d|\Z)")  # some writers put more or fewer line ends
_VERSION_LINE = re.compile(rb"WARC/\d\.\d+\r?\n")
_LONGEST_LINE = 1 << 20  # bytes searched at once
_MAX_REWINDS = 20  # for one stream, as each may cost a pass over all of it; chosen by judgement


def true_end(window: bytes, stated: int) -> int | None:
    """Return the place in `window` at which a block ends that is said to end at `stated`, or None if none is near.

    `window` starts at most `TOLERANCE` bytes before that, and is shorter than `WINDOW` only where the file ends.
    """
    has_trailer = window.startswith(_TRAILER, stated)
    is_next_there = stated <= len(window) and _LOOSE_END.match(window, stated)
    if has_trailer and is_next_there:
        return stated
    if (end := _END.search(window)) and end.start() <= stated + TOLERANCE:
        return end.start()
    return stated if has_trailer or is_next_there else None


class Lookahead:
    """A stream that can be read ahead and take bytes back. It seldom seeks, as gzip then starts from the top."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = cast("io.BufferedIOBase", stream)
        self._held = io.BytesIO()
        self._error: Exception | None = None
        self._rewinds_left = _MAX_REWINDS if stream.seekable() else 0

    def read(self, size: int) -> bytes:
        data = self._held.read(size)
        return data if len(data) == size else data + self._rest().read(size - len(data))

    def readline(self, size: int) -> bytes:
        line = self._held.readline(size)
        return line if line.endswith(b"\n") else line + self._rest().readline(size - len(line))

    def peek(self, size: int) -> bytes:
        """Return the next bytes without taking them. An error among them is raised only when reading comes to it."""
        data = self._held.read(size)
        if len(data) == size:
            self._held.seek(-size, io.SEEK_CUR)
            return data
        try:
            while len(data) < size and (piece := self._rest().read1(size - len(data))):
                data += piece
        except READ_ERRORS as error:
            self._error = error
        self._held = io.BytesIO(data)
        return data

    def unread(self, data: bytes) -> None:
        self._held = io.BytesIO(data + self._held.read())

    def rewind(self, size: int) -> bool:
        """Go back over bytes that the reader has not kept, and tell whether that could be done."""
        if not self._rewinds_left:
            return False
        self._rewinds_left -= 1
        self._stream.seek(-size - len(self._held.read()), io.SEEK_CUR)
        self._error = None
        return True

    def _rest(self) -> io.BufferedIOBase:
        if self._error:
            raise self._error
        return self._stream


def skip_to_record(source: Lookahead) -> bool:
    """Pass over all that comes before the next record's first line, and tell whether there is one."""
    try:
        while line := source.readline(_LONGEST_LINE):
            if start := _VERSION_LINE.search(line):  # after a record that was cut short, it is in mid-line
                source.unread(start[0])
                return True
    except READ_ERRORS:
        pass
    return False
