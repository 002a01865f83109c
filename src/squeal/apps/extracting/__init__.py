"""`squeal table` and `squeal extract`. Each looks at the pages, writes a query for them, and runs that query."""

from __future__ import annotations

from typing import Any, NamedTuple


class Extracted(NamedTuple):
    """The rows that were taken from pages, and the query that gives them. With nothing to take, all is empty."""

    columns: list[str]
    rows: list[tuple[Any, ...]]
    sql: str


class PageTable(NamedTuple):
    """One of the tables of a page."""

    table_no: int
    is_main: bool
    rows: int
    caption: str | None  # or else the heading that it stands under
    headings: str
