"""Refuse the files that hold no table or are unsafe to unpack, and open a workbook."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING
from zipfile import BadZipFile, ZipFile

from squeal.document.files import GZIP, OLE, SQLITE, Unreadable
from squeal.document.sheets.grid import MAX_CELLS
from squeal.errors import missing_extra

if TYPE_CHECKING:
    from squeal.document.sheets.workbook import Workbook

MAX_WORKBOOK_BYTES = 1_000_000_000
# Real sheets pack about tenfold. Small parts may pack far better, and do no harm.
MAX_PACKING_RATIO = 200
_HARMLESS_BYTES = 20_000_000

_OTHER_FORMATS = {
    OLE: "an old .xls workbook, or has a password; save it as plain .xlsx or as CSV",
    GZIP: "compressed with gzip; unpack it first",
    b"WARC/": "a web archive, which cannot be read from a pipe; give its file name",
    b"%PDF-": "a PDF document, not a table",
    SQLITE: "a SQLite database; export the table as CSV",
    b"{\\rtf": "rich text; save it as plain text",
}


def refuse_other_formats(data: bytes) -> None:
    for signature, description in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise Unreadable(f"it is {description}")


@contextmanager
def open_workbook(data: bytes, max_cells: int = MAX_CELLS) -> Iterator[Workbook]:
    """Open a workbook. Its sheets are parsed inside the block, so damage that shows there is Unreadable too."""
    _check_archive(data)
    try:
        from squeal.document.sheets.workbook import Workbook
    except ImportError:
        raise missing_extra("reading an xlsx workbook", "xlsx") from None
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            yield Workbook(data, max_cells)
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
    if unpacked > min(MAX_WORKBOOK_BYTES, max(_HARMLESS_BYTES, MAX_PACKING_RATIO * len(data))):
        raise Unreadable(
            f"it would unpack to {unpacked // 10**6:,} MB, like a zip bomb; a workbook may unpack to "
            f"{MAX_PACKING_RATIO} times its size and {MAX_WORKBOOK_BYTES // 10**6:,} MB at most"
        )
