"""The readers of fetched CSV, TSV and xlsx files. They add tables to the parts that such a body has in any case."""

from __future__ import annotations

from functools import cached_property

from squeal.document.base import Document
from squeal.document.html import HtmlDocument
from squeal.document.limits import DATA_FILE_LIMITS, within_limits
from squeal.document.plain import TextDocument
from squeal.document.sheets.fetched import Sheet, Sheets, read_sheets
from squeal.document.tables import Table
from squeal.wording import distinct

MAX_CELLS = DATA_FILE_LIMITS.rows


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

    def _sheets(self) -> list[Sheet]:
        sheets, notices = self._parsed
        for notice in notices:
            self.warn(notice)
        return sheets

    @cached_property
    def _parsed(self) -> Sheets:
        return read_sheets(self.body, self.charset, MAX_CELLS)


class TextDataFile(DataFile, TextDocument):
    """Delimited text, which is text like any other too."""


class HtmlDataFile(DataFile, HtmlDocument):
    """Delimited text that its server calls HTML. Its other parts are what a browser would show."""


def _table(sheet: Sheet) -> Table:
    numbered = enumerate(sheet.columns, 1)
    headings = distinct([" ".join(one.heading.split()) or one.name_by_content(number) for number, one in numbered])
    rows = [[text or None for text in row] for row in sheet.rows()]
    weight = sum(len(row) - row.count(None) for row in rows) if sheet.is_visible else 0
    return Table(sheet.number, sheet.name, headings, rows, weight, sheet.point_is_decimal)
