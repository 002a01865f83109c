"""The relations that show where the counters of `link.hstruct` and `link.lstruct` change."""

from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def _numbered(rows: Rows) -> Rows:
    return [(struct, number, *rest) for number, (struct, *rest) in enumerate(rows, 1)]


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
    lambda document: _numbered(document.headings()),
    part="headings",
    with_url_id=True,
)

LIST = page_part(
    "list",
    "Each place where a list opens or closes.",
    [
        Column("struct", "TEXT", "the six list counters from here on, as in `link.lstruct`"),
        Column("ord", "INTEGER", "order in the page, from 1"),
        Column("offset", "INTEGER", "characters of `page.contents` before it"),
    ],
    lambda document: _numbered(document.lists()),
    part="lists",
    with_url_id=True,
)
