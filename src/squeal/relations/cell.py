from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column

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
    lambda document: document.cells(),
    part="cells",
    with_url_id=True,
)
