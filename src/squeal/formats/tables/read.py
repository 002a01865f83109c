"""Opens a file and hands it to the reader that its first bytes call for."""

from __future__ import annotations

import sys
from pathlib import Path

from squeal.errors import DataError
from squeal.formats.tables.decoding import decode
from squeal.formats.tables.delimited import read_delimited
from squeal.formats.tables.grid import Unreadable
from squeal.formats.tables.table import Table, build_table
from squeal.formats.tables.workbook import read_workbook

MAX_BYTES = 500_000_000

_ZIP = b"PK\x03\x04"
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or has a password; save it as plain .xlsx or as CSV",
    b"\x1f\x8b": "compressed with gzip; unpack it first",
    b"WARC/": "a web archive, which cannot be read from a pipe; give its file name",
    b"%PDF-": "a PDF document, not a table",
    b"SQLite format 3\0": "a SQLite database; export the table as CSV",
    b"{\\rtf": "rich text; save it as plain text",
}


def read_table(
    path: Path,
    *,
    sheet: str | None = None,
    header: bool | None = None,
    delimiter: str | None = None,
    encoding: str | None = None,
) -> Table:
    """The table in a CSV, TSV or xlsx file or a list of URLs. `-` is standard input.

    Each option left as None is worked out from the contents. Raises DataError if they cannot be read.
    """
    notices: list[str] = []
    try:
        data = _read_bytes(path)
        if data.startswith(_ZIP):
            grid = read_workbook(data, sheet, notices)
        else:
            _refuse_other_formats(data)
            grid = read_delimited(decode(data, encoding, notices), delimiter, notices)
            if sheet is not None:
                notices.append("--sheet was ignored: this is a text file")
        return build_table(grid, header, notices)
    except Unreadable as error:
        name = "standard input" if str(path) == "-" else path
        raise DataError(f"{name}, line {error.line}: {error}" if error.line else f"{name}: {error}") from None


def _read_bytes(path: Path) -> bytes:
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MAX_BYTES + 1)
        elif path.is_dir():
            raise Unreadable("it is a directory, not a file")
        else:
            with path.open("rb") as file:
                data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Unreadable((error.strerror or str(error)).lower()) from None
    if len(data) > MAX_BYTES:
        raise Unreadable(f"it is larger than {MAX_BYTES // 10**6} MB; split it")
    return data


def _refuse_other_formats(data: bytes) -> None:
    for signature, description in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Unreadable(f"it is {description}")
