"""Open a file, and hand it to the reader that its first bytes call for."""

from __future__ import annotations

import io
import warnings
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from squeal.errors import missing_extra
from squeal.formats.files import GZIP, SQLITE, ZIP, Unreadable, decode, errors_naming, open_binary
from squeal.formats.tables.delimited import read_delimited
from squeal.formats.tables.grid import Grid
from squeal.formats.tables.table import Table, build_table

MAX_BYTES = 500_000_000
MAX_UNPACKED_BYTES = 1_000_000_000
# Real sheets pack about tenfold. Small parts may pack far better, and do no harm.
MAX_PACKING_RATIO = 200
_HARMLESS_BYTES = 20_000_000

_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or has a password; save it as plain .xlsx or as CSV",
    GZIP: "compressed with gzip; unpack it first",
    b"WARC/": "a web archive, which cannot be read from a pipe; give its file name",
    b"%PDF-": "a PDF document, not a table",
    SQLITE: "a SQLite database; export the table as CSV",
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
    """Read the table in a CSV, TSV or xlsx file or a list of URLs. `-` is standard input.

    Each option left as None is worked out from the contents. Raises DataError if they cannot be read.
    """
    notices: list[str] = []
    with errors_naming(path):
        if str(path) != "-" and path.is_dir():
            raise Unreadable("it is a directory, not a file")
        with open_binary(path) as file:
            data = file.read(MAX_BYTES + 1)
        if len(data) > MAX_BYTES:
            raise Unreadable(f"it is larger than {MAX_BYTES // 10**6} MB; split it")
        for signature, description in _OTHER_FORMATS.items():
            if data.startswith(signature):
                raise Unreadable(f"it is {description}")
        if data.startswith(ZIP):
            grid = _read_workbook(data, sheet, notices)
        else:
            grid = read_delimited(decode(data, encoding, notices), delimiter, notices)
            if sheet is not None:
                notices.append("--sheet was ignored: this is a text file")
        return build_table(grid, header, notices)


def _read_workbook(data: bytes, sheet: str | None, notices: list[str]) -> Grid:
    _check_archive(data)
    try:
        from squeal.formats.tables.workbook import Workbook
    except ImportError:
        raise missing_extra("reading an xlsx workbook", "xlsx") from None
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            return Workbook(data).read(sheet, notices)
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # a damaged part surfaces as whatever its parser happens to raise
        raise Unreadable(f"the workbook is damaged ({error})") from None


def _check_archive(data: bytes) -> None:
    try:
        parts = ZipFile(io.BytesIO(data)).infolist()
    except (BadZipFile, NotImplementedError, ValueError):
        raise Unreadable("it is a damaged or incomplete workbook or zip archive") from None
    if not any(part.filename.endswith("workbook.xml") for part in parts):
        raise Unreadable("it is a zip archive but not an xlsx workbook; unpack it, or save it as xlsx or CSV")
    # zipfile stops at the declared size, so a false one gains nothing.
    unpacked = sum(part.file_size for part in parts)
    if unpacked > min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, MAX_PACKING_RATIO * len(data))):
        raise Unreadable(
            f"it would unpack to {unpacked // 10**6:,} MB, like a zip bomb; a workbook may unpack to "
            f"{MAX_PACKING_RATIO} times its size and {MAX_UNPACKED_BYTES // 10**6:,} MB at most"
        )
