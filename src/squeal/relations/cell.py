from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows
from squeal.store.visits import Page


def _read(page: Page, body: bytes, encoding: str) -> Rows:
    from squeal.document.cells import cells

    return cells(body, encoding)


CELL = page_part(
    "cell",
    "Each cell of each table. A cell that spans several rows or columns appears in all of them.",
    [
        Column("table_no", "INTEGER", "order of the table in the page, from 1"),
        Column("row_no", "INTEGER", "from 1, not counting header rows"),
        Column("col_no", "INTEGER", "from 1"),
        Column("heading", "TEXT", "the column's header"),
        Column("text", "TEXT", "the cell's text"),
    ],
    _read,
)
