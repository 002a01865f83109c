"""The readers of fetched CSV, TSV and xlsx files. They add tables to the parts that such a body has in any case."""

from __future__ import annotations

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from squeal.document.base import Document
from squeal.document.decoding import encoding_named, file_encoding
from squeal.document.files import GZIP, ZIP, Unreadable, decode
from squeal.document.html import HtmlDocument
from squeal.document.limits import DATA_FILE_LIMITS, within_limits
from squeal.document.plain import TextDocument
from squeal.document.sheets.columns import Column, find_columns
from squeal.document.sheets.delimited import read_delimited
from squeal.document.sheets.grid import Grid, is_blank
from squeal.document.sheets.header import HEADER_ASSUMED
from squeal.document.sheets.opening import open_workbook, refuse_other_formats
from squeal.document.tables import Table
from squeal.errors import NotSupportedError
from squeal.wording import distinct

MAX_CELLS = DATA_FILE_LIMITS.rows
MAX_UNPACKED_BYTES = 100_000_000
_OPTION = re.compile(r"((?:pass|with) --[a-z-]+(?: none)?)(\)?)$")


class _Sheet(NamedTuple):
    number: int
    name: str | None
    is_visible: bool
    point_is_decimal: bool
    columns: list[Column]

    def rows(self) -> Iterator[tuple[str, ...]]:
        return zip(*(column.cells for column in self.columns), strict=True)


class DataFile(Document):
    """A file of tables: one in delimited text, and one for each sheet of a workbook."""

    limits = DATA_FILE_LIMITS

    @cached_property
    def next_url(self) -> str | None:
        """A file has no pager. It is a last page, unless its `Link` header names another."""
        return None

    def cells(self) -> list[tuple[int, int, int, str | None, str]]:
        cells = (
            (sheet.number, row_no, column_no, column.heading or None, text)
            for sheet in self._sheets()
            for row_no, row in enumerate(sheet.rows(), 1)
            for column_no, (column, text) in enumerate(zip(sheet.columns, row, strict=True), 1)
        )
        return within_limits(cells, self.warn, self.limits)

    def tables(self) -> list[Table]:
        return list(map(_table, self._sheets()))

    def _sheets(self) -> list[_Sheet]:
        sheets, notices = self._parsed
        for notice in notices:
            self.warn(notice)
        return sheets

    @cached_property
    def _parsed(self) -> tuple[list[_Sheet], list[str]]:
        try:
            data = _gunzip(self.body) if self.body.startswith(GZIP) else self.body
            refuse_other_formats(data)
            sheets, notices = _read_workbook(data) if data.startswith(ZIP) else self._read_text(data)
        except (Unreadable, NotSupportedError) as error:
            return [], [f"no table can be read: {_fault(error)}"]
        if not (sheets := [sheet for sheet in sheets if sheet.columns and sheet.columns[0].cells]):
            notices = [*notices, "it has no rows of data"]
        # Nearly every file that is published has a header, so assuming one is not worth a notice.
        return sheets, [_naming_import(notice) for notice in notices if not notice.endswith(HEADER_ASSUMED)]

    def _read_text(self, data: bytes) -> tuple[list[_Sheet], list[str]]:
        notices: list[str] = []
        grid = read_delimited(decode(data, self._stated_codec(data), notices), None, notices)
        return [_Sheet(1, None, True, grid.point_is_decimal, find_columns(grid, None, notices, MAX_CELLS))], notices

    def _stated_codec(self, data: bytes) -> str | None:
        """Return the codec that the header names. Servers claim UTF-8 or Latin-1 by default, so there bytes decide."""
        stated = encoding_named(self.charset)
        if stated in (None, "UTF-8") or (stated == "windows-1252" and file_encoding(data) != stated):
            return None
        return f"whatwg-{self.encoding or stated}"


class TextDataFile(DataFile, TextDocument):
    """Delimited text, which is text like any other too."""


class HtmlDataFile(DataFile, HtmlDocument):
    """Delimited text that its server calls HTML. Its other parts are what a browser would show."""


@lru_cache(maxsize=1)  # workbooks are slow to parse, and `squeal table` reads one in several statements
def _read_workbook(data: bytes) -> tuple[list[_Sheet], list[str]]:
    """Read every sheet that is not blank. One that is too wide does not cost the others."""
    notices: list[str] = []
    sheets, cells_left = [], MAX_CELLS
    with open_workbook(data, MAX_CELLS) as workbook:
        for number, (name, is_visible) in enumerate(workbook.sheets.items(), 1):
            remarks: list[str] = []
            grid = workbook.read_sheet(name, remarks)
            if (cells_left := cells_left - _area(grid)) < 0:
                raise Unreadable(f"it has more than {MAX_CELLS:,} cells; squeal import reads a larger file")
            if not all(map(is_blank, grid.rows)):
                try:
                    columns = find_columns(grid, None, remarks, MAX_CELLS)
                    sheets.append(_Sheet(number, name, is_visible, grid.point_is_decimal, columns))
                except Unreadable as error:
                    remarks.append(f"no table can be read: {error}")
            notices += (f"sheet {name!r}: {remark}" for remark in remarks)
    return sheets, notices


def _area(grid: Grid) -> int:
    return max(map(len, grid.rows), default=0) * sum(map(bool, grid.rows))


def _gunzip(data: bytes) -> bytes:
    try:
        unpacked = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_UNPACKED_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise Unreadable("it is a damaged or incomplete gzip file") from None
    if len(unpacked) > MAX_UNPACKED_BYTES:
        raise Unreadable(f"it unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB")
    return unpacked


def _table(sheet: _Sheet) -> Table:
    numbered = enumerate(sheet.columns, 1)
    headings = distinct([" ".join(one.heading.split()) or one.name_by_content(number) for number, one in numbered])
    rows = [[text or None for text in row] for row in sheet.rows()]
    weight = sum(len(row) - row.count(None) for row in rows) if sheet.is_visible else 0
    return Table(sheet.number, sheet.name, headings, rows, weight, sheet.point_is_decimal)


def _fault(error: Exception) -> str:
    line = error.line if isinstance(error, Unreadable) else None
    return _naming_import(f"line {line}: {error}" if line else str(error))


def _naming_import(notice: str) -> str:
    """Say whose option a notice recommends, since a query has no such options."""
    return _OPTION.sub(r"\1 to squeal import\2", notice)
