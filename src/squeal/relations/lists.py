from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows
from squeal.store.visits import Page


def _read(page: Page, body: bytes, encoding: str) -> Rows:
    from squeal.document.structure import lists

    return [(struct, number, offset) for number, (struct, offset) in enumerate(lists(body, encoding), 1)]


LIST = page_part(
    "list",
    "Each place where a list opens or closes.",
    [
        Column("struct", "TEXT", "the six list counters from here on, as in `link.lstruct`"),
        Column("ord", "INTEGER", "order in the page, from 1"),
        Column("offset", "INTEGER", "characters of `page.contents` before it"),
    ],
    _read,
)
