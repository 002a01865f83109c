from squeal.document import Document
from squeal.document.problems import Kind
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _cells(document: Document, skips_bare_headers: bool) -> Rows:
    bare = document.bare_headers() if skips_bare_headers else set()
    for table_no in sorted(bare):
        document.warn(f"table {table_no} has only a header, so a watch takes it to be empty", Kind.MINOR)
    return [cell for cell in document.cells() if cell[0] not in bare]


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
    _cells,
    part="cells",
    with_url_id=True,
    keywords=lambda context, _: {"skips_bare_headers": context.job.state.skips_bare_headers},
)
