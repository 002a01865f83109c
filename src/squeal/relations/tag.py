from __future__ import annotations

from collections.abc import Iterable

from squeal.relations.page_parts import URL_COLUMNS, documents_of, stored_pages
from squeal.relations.page_set import BY_URL
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store.visits import Page

# A tag's id is its place in one version of one URL's page, so it needs no storing and never changes.
TAGS_PER_VISIT = 2**24


def tag_id(page: Page, index: int) -> int:
    return (page.visit_id or 0) * TAGS_PER_VISIT + index


def _rows(context: Context, pages: Iterable[Page]) -> Rows:
    for page, document in documents_of(context, pages):
        yield from ((page.url, page.url_id, tag_id(page, index), *tag) for index, tag in enumerate(document.tags()))


TAG = Relation(
    "tag",
    "Each element of the tree that a browser builds.",
    [
        *URL_COLUMNS,
        Column("tag_id", "INTEGER", "the element's id; ids rise in document order"),
        Column("name", "TEXT COLLATE NOCASE", "its name, which compares without case"),
        Column("startOffset", "INTEGER", "characters of `page.contents` before it; null if it is implied"),
        Column("endOffset", "INTEGER", "characters up to its end"),
    ],
    accesses=[BY_URL],
    fill=lambda context, request: _rows(context, context.fetch(request.values)),
    stored=lambda context, _: _rows(context, stored_pages(context)),
)
