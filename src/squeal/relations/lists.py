from squeal.document import Document
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _rows(document: Document) -> Rows:
    return [(struct, number, offset) for number, (struct, offset) in enumerate(document.lists(), 1)]


LIST = page_part(
    "list",
    "Each place where a list opens or closes.",
    [
        Column("struct", "TEXT", "the six list counters from here on, as in `link.lstruct`"),
        Column("ord", "INTEGER", "order in the page, from 1"),
        Column("offset", "INTEGER", "characters of `page.contents` before it"),
    ],
    _rows,
)
