from __future__ import annotations

from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows
from squeal.store.visits import Page

# A tag's id is its place in one version of one URL's page, so it needs no storing and never changes.
TAGS_PER_VISIT = 2**24


def tag_id(page: Page, index: int) -> int:
    return (page.visit_id or 0) * TAGS_PER_VISIT + index


def _read(page: Page, body: bytes, encoding: str) -> Rows:
    from squeal.document.tags import tags

    return [(tag_id(page, index), *tag) for index, tag in enumerate(tags(body, encoding))]


TAG = page_part(
    "tag",
    "Each element of the tree that a browser builds.",
    [
        Column("tag_id", "INTEGER", "the element's id; ids rise in document order"),
        Column("name", "TEXT COLLATE NOCASE", "its name, which compares without case"),
        Column("startOffset", "INTEGER", "characters of `page.contents` before it; null if it is implied"),
        Column("endOffset", "INTEGER", "characters up to its end"),
    ],
    _read,
)
