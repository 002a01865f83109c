from __future__ import annotations

import json
from functools import partial

from squeal.document import Document
from squeal.document.limits import within_limits
from squeal.document.tables import main_table
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows

as_json = partial(json.dumps, ensure_ascii=False)


def _rows(document: Document) -> Rows:
    tables = document.tables()
    main = main_table(tables)
    rows = (
        (table.number, row_no, table is main, headings, as_json(dict(zip(table.headings, row, strict=True))))
        for table in tables
        for headings in [as_json(table.headings)]
        for row_no, row in enumerate(table.rows, 1)
    )
    return within_limits(rows, document.warn)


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
