"""Opens an xlsx workbook and chooses the sheet to read."""

from __future__ import annotations

import io
import warnings
from zipfile import BadZipFile, ZipFile

from squeal.errors import missing_extra
from squeal.formats.tables.grid import PADDING, Grid, Unreadable

MAX_UNPACKED_BYTES = 1_000_000_000
# Real sheets pack about tenfold. Small parts may pack far better, and do no harm.
MAX_PACKING_RATIO = 200
_HARMLESS_BYTES = 20_000_000


def read_workbook(data: bytes, sheet: str | None, notices: list[str]) -> Grid:
    _check_archive(data)
    try:
        from squeal.formats.tables.sheets import Sheets
    except ImportError:
        raise missing_extra("reading an xlsx workbook", "xlsx") from None
    try:
        # openpyxl warns of styles and extensions that it would lose on saving.
        with warnings.catch_warnings(action="ignore"):
            sheets = Sheets(data)
            if sheet is not None:
                return sheets.read(_named(sheet, sheets.names), notices)
            for name in sheets.names:
                grid = sheets.read(name, notices)
                if any("".join(row).strip(PADDING) for row in grid.rows):
                    if others := ", ".join(repr(other) for other in sheets.names if other != name):
                        notices.append(f"sheet {name!r} was read; --sheet chooses another: {others}")
                    return grid
    except (Unreadable, MemoryError):
        raise
    except Exception as error:  # a damaged part surfaces as whatever its parser happens to raise
        raise Unreadable(f"the workbook is damaged ({error})") from None
    return Grid([])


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


def _named(wanted: str, names: list[str]) -> str:
    for name in names:
        if name.strip().casefold() == wanted.strip().casefold():
            return name
    raise Unreadable(f"it has no sheet {wanted!r}, only {', '.join(map(repr, names))}")
