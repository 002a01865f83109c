"""Read the sheets of a fetched CSV, TSV or xlsx file. A fault gives a notice, since a query must go on."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import NamedTuple

from squeal.document.decoding import encoding_named, file_encoding, text_encoding
from squeal.document.files import GZIP, ZIP, Unreadable, decode, gunzip
from squeal.document.isolation import TOO_MUCH_MEMORY
from squeal.document.sheets.columns import Column, find_columns
from squeal.document.sheets.delimited import read_delimited
from squeal.document.sheets.grid import Grid, is_blank
from squeal.document.sheets.header import HEADER_ASSUMED
from squeal.document.sheets.opening import open_workbook, refuse_other_formats
from squeal.document.worker import in_worker
from squeal.errors import NotSupportedError

MAX_GUNZIPPED_BYTES = 100_000_000
_OPTION = re.compile(r"((?:pass|with) --[a-z-]+(?: none)?)(\)?)$")


class Sheet(NamedTuple):
    number: int
    name: str | None
    is_visible: bool
    point_is_decimal: bool
    columns: list[Column]

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)


class Sheets(NamedTuple):
    sheets: list[Sheet]
    notices: list[str]


def read_sheets(body: bytes, charset: str | None, max_cells: int) -> Sheets:
    """Return the sheets that have rows. `charset` is that of the Content-Type header."""
    return (_read_in_worker if body.startswith((ZIP, GZIP)) else _read)(body, charset, max_cells)


@lru_cache(maxsize=1)  # this is slow, and `squeal table` reads a file in several statements
def _read_in_worker(body: bytes, charset: str | None, max_cells: int) -> Sheets:
    """Read a packed file under a worker's limits, because a small one can take any amount of memory and time."""
    try:
        return in_worker(partial(_read, charset=charset, max_cells=max_cells), body)
    except ChildProcessError as error:
        return _failure(str(error))


def _read(body: bytes, charset: str | None, max_cells: int) -> Sheets:
    try:
        data = gunzip(body, MAX_GUNZIPPED_BYTES) if body.startswith(GZIP) else body
        refuse_other_formats(data)
        is_workbook = data.startswith(ZIP)
        sheets, notices = _read_workbook(data, max_cells) if is_workbook else _read_text(data, charset, max_cells)
    except Unreadable as error:
        return _failure(f"line {error.line}: {error}" if error.line else str(error))
    except NotSupportedError as error:
        return _failure(str(error))
    except MemoryError:
        return _failure(TOO_MUCH_MEMORY)
    if not (sheets := [sheet for sheet in sheets if sheet.columns and sheet.columns[0].cells]):
        notices.append("it has no rows of data")
    # Nearly every file that is published has a header, so assuming one is not worth a notice.
    return Sheets(sheets, [_naming_import(notice) for notice in notices if not notice.endswith(HEADER_ASSUMED)])


def _read_text(data: bytes, charset: str | None, max_cells: int) -> Sheets:
    notices: list[str] = []
    grid = read_delimited(decode(data, _stated_codec(data, charset), notices), None, notices)
    return Sheets([Sheet(1, None, True, grid.point_is_decimal, find_columns(grid, None, notices, max_cells))], notices)


def _stated_codec(data: bytes, charset: str | None) -> str | None:
    """Return the codec that the header names. Servers claim UTF-8 or Latin-1 by default, so there bytes decide."""
    stated = encoding_named(charset)
    if stated in (None, "UTF-8") or (stated == "windows-1252" and file_encoding(data) != stated):
        return None
    return f"whatwg-{text_encoding(data, stated)}"


def _read_workbook(data: bytes, max_cells: int) -> Sheets:
    """Read every sheet that is not blank. One that is too wide does not cost the others."""
    notices: list[str] = []
    sheets, cells_left = [], max_cells
    with open_workbook(data, max_cells) as workbook:
        for number, (name, is_visible) in enumerate(workbook.sheets.items(), 1):
            remarks: list[str] = []
            grid = workbook.read_sheet(name, remarks)
            if (cells_left := cells_left - _area(grid)) < 0:
                raise Unreadable(f"it has more than {max_cells:,} cells; squeal import reads a larger file")
            if not all(map(is_blank, grid.rows)):
                try:
                    columns = find_columns(grid, None, remarks, max_cells)
                    sheets.append(Sheet(number, name, is_visible, grid.point_is_decimal, columns))
                except Unreadable as error:
                    remarks.append(f"no table can be read: {error}")
            notices += (f"sheet {name!r}: {remark}" for remark in remarks)
    return Sheets(sheets, notices)


def _area(grid: Grid) -> int:
    return max(map(len, grid.rows), default=0) * sum(map(bool, grid.rows))


def _failure(cause: str) -> Sheets:
    return Sheets([], [f"no table can be read: {_naming_import(cause)}"])


def _naming_import(notice: str) -> str:
    """Say whose option a notice recommends, since a query has no such options."""
    return _OPTION.sub(r"\1 to squeal import\2", notice)
