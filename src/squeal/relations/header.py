from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows
from squeal.store.visits import Page


def _read(page: Page, body: bytes, encoding: str) -> Rows:
    from squeal.document.structure import headers

    return [(struct, number, *rest) for number, (struct, *rest) in enumerate(headers(body, encoding), 1)]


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
    _read,
)
