from __future__ import annotations

import json
from collections.abc import Iterator

from squeal.document import Document
from squeal.document.limits import within_limits
from squeal.document.tables import Table, main_table
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows

as_json = json.JSONEncoder(ensure_ascii=False).encode  # `squeal table` compares `headings` with this spelling


def _rows(document: Document) -> Rows:
    return within_limits(_table_rows(document.tables()), document.warn, document.limits)


def _table_rows(tables: list[Table]) -> Iterator[tuple[int, int, bool, str, str]]:
    main = main_table(tables)
    for table in tables:
        headings = as_json(table.headings)
        for row_no, row in enumerate(table.rows, 1):
            cells = as_json(dict(zip(table.headings, row, strict=True)))
            yield table.number, row_no, table is main, headings, cells


TABLE_ROW = page_part(
    "table_row",
    "Each row of each table, tidied: without footnote marks or repeated headers, and with null for a dash.",
    [
        Column("table_no", "INTEGER", "as in `cell`"),
        Column("row_no", "INTEGER", "from 1, among the rows that are kept"),
        Column("is_main", "INTEGER", "1 in the table that holds the most data; never in one for layout or navigation"),
        Column("headings", "TEXT", "the table's column names, as a JSON array"),
        Column("cells", "TEXT", "the row's texts as a JSON object: `cells ->> 'Population'`"),
    ],
    _rows,
    part="cells",
)
