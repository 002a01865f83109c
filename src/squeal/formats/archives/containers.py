"""Get at the records of a file, whether it is plain, compressed with gzip, or a WACZ. Its bytes tell which."""

from __future__ import annotations

import gzip
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, cast

from squeal.errors import DataError
from squeal.formats.archives.records import READ_ERRORS, SIGNATURE, Damage, Record, explain, read_records

_GZIP = b"\x1f\x8b"
_ZIP = b"PK\x03\x04"
_ARCHIVE_NAME = re.compile(r"\.(w?arc|wacz)(\.gz)?\Z", re.IGNORECASE)
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad name or offset.
_UNREADABLE = (*READ_ERRORS, RuntimeError, ValueError)


def is_archive(path: Path) -> bool:
    """Never true of a pipe, which looking would empty."""
    if str(path) == "-" or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            if _start(file).startswith(_ZIP):
                return bool(_members(zipfile.ZipFile(file)) or _ARCHIVE_NAME.search(path.name))
            return bool(SIGNATURE.match(_start(_unpacked(file))))
    except _UNREADABLE:
        return bool(_ARCHIVE_NAME.search(path.name))  # too damaged for the bytes to tell


def read_archive(path: Path, max_block: int) -> Iterator[Record | Damage]:
    """Raises DataError if not even the start can be read."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                raise DataError(f"{path}: an archive must be a file, not a pipe")
            if _start(file).startswith(_ZIP):
                yield from _read_wacz(zipfile.ZipFile(file), max_block)
            elif SIGNATURE.match(_start(stream := _unpacked(file))):
                yield from read_records(stream, max_block)
            else:
                raise DataError(f"{path}: it is not a WARC, ARC or WACZ file")
    except _UNREADABLE as error:
        raise DataError(f"{path}: {explain(error)}") from None


def _read_wacz(package: zipfile.ZipFile, max_block: int) -> Iterator[Record | Damage]:
    for member in _members(package):
        try:
            with package.open(member) as file:
                for item in read_records(_unpacked(file), max_block):
                    yield Damage(f"{member.filename} is {item.reason}") if isinstance(item, Damage) else item
        except _UNREADABLE as error:
            yield Damage(f"{member.filename} cannot be read: {explain(error)}")


def _members(package: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    return [
        member
        for member in package.infolist()
        if _ARCHIVE_NAME.search(member.filename) and not member.filename.startswith("__MACOSX/")
    ]


def _unpacked(file: IO[bytes]) -> IO[bytes]:
    return cast("IO[bytes]", gzip.GzipFile(fileobj=file)) if _start(file).startswith(_GZIP) else file


def _start(file: IO[bytes]) -> bytes:
    start = file.read(32)
    file.seek(0)
    return start
