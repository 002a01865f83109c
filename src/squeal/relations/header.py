from squeal.document import Document
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _rows(document: Document) -> Rows:
    return [(struct, number, *rest) for number, (struct, *rest) in enumerate(document.headings(), 1)]


HEADER = page_part(
    "header",
    "Each heading, `h1` to `h6`.",
    [
        Column("struct", "TEXT", "the six heading counters from here on, as in `link.hstruct`"),
        Column("ord", "INTEGER", "order in the page, from 1"),
        Column("offset", "INTEGER", "characters of `page.contents` before it"),
        Column("level", "INTEGER", "1 to 6"),
        Column("text", "TEXT", "its text"),
    ],
    _rows,
)
