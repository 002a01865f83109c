"""Every element of a page (`tag`) and every attribute (`att`), which join on `tag_id`."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from operator import methodcaller

from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import BY_URL, URL_COLUMNS, pages_of, read_pages, stored_pages
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store.visits import Page, pages_of_visits

BY_TAG = Access((Key("tag_id"),))

# A tag's id is its place in one version of one URL's page, so it needs no storing and never changes.
TAGS_PER_VISIT = 2**24


def tag_id(page: Page, index: int) -> int:
    return (page.visit_id or 0) * TAGS_PER_VISIT + index


def _tags(context: Context, pages: Iterable[Page]) -> Rows:
    for page, tags in read_pages(context, methodcaller("tags"), ((page, ()) for page in pages)):
        yield from ((page.url, page.url_id, tag_id(page, index), *tag) for index, tag in enumerate(tags))


def _fill_attributes(context: Context, request: Request) -> Rows:
    if request.access == BY_URL:
        return _attributes(context, pages_of(context, request), request.columns)
    wanted = {int(value) for value in request.values if value.isdecimal()}
    pages = pages_of_visits(context.store, {number // TAGS_PER_VISIT for number in wanted})
    return _attributes(context, pages, request.columns, wanted)


def _attributes(
    context: Context, pages: Iterable[Page], columns: Collection[str], tags: set[int] | None = None
) -> Rows:
    for page, attributes in read_pages(context, methodcaller("attributes"), ((page, ()) for page in pages)):
        found = [(tag_id(page, index), name, value) for index, name, value in attributes]
        found = [row for row in found if tags is None or row[0] in tags]
        ids = context.ids((value for _, _, value in found), are_urls=False) if "value_id" in columns else {}
        yield from ((page.url, page.url_id, *row, ids.get(row[2])) for row in found)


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
    fill=lambda context, request: _tags(context, pages_of(context, request)),
    stored=lambda context, _: _tags(context, stored_pages(context)),
    parses_pages=True,
    part="tags",
    scanned_by=BY_URL,
)

ATT = Relation(
    "att",
    "Each attribute of each element, and the text inside the element under the name `anchor`.",
    [
        *URL_COLUMNS,
        Column("tag_id", "INTEGER", "the element"),
        Column("name", "TEXT COLLATE NOCASE", "the attribute's name, which compares without case"),
        Column("value", "TEXT", "its value, as written but for entities"),
        Column("value_id", "INTEGER", "id of `value`"),
    ],
    accesses=[BY_TAG, BY_URL],
    fill=_fill_attributes,
    stored=lambda context, columns: _attributes(context, stored_pages(context), columns),
    unbound_order=2,
    parses_pages=True,
    part="attributes",
    scanned_by=BY_URL,
)
