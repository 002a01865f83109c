from __future__ import annotations

from collections.abc import Collection, Iterable

from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import URL_COLUMNS, documents_of, stored_pages
from squeal.relations.page_set import BY_URL
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.relations.tag import TAGS_PER_VISIT, tag_id
from squeal.store.visits import Page, pages_of_visits

BY_TAG = Access((Key("tag_id"),))


def _fill(context: Context, request: Request) -> Rows:
    if request.access == BY_URL:
        return _rows(context, context.fetch(request.values), request.columns)
    wanted = {int(value) for value in request.values if value.isdecimal()}
    pages = pages_of_visits(context.store, {number // TAGS_PER_VISIT for number in wanted})
    return _rows(context, pages, request.columns, wanted)


def _rows(context: Context, pages: Iterable[Page], columns: Collection[str], tags: set[int] | None = None) -> Rows:
    for page, document in documents_of(context, pages):
        found = [(tag_id(page, index), name, value) for index, name, value in document.attributes()]
        found = [row for row in found if tags is None or row[0] in tags]
        ids = context.ids((value for _, _, value in found), are_urls=False) if "value_id" in columns else {}
        yield from ((page.url, page.url_id, *row, ids.get(row[2])) for row in found)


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
    fill=_fill,
    stored=lambda context, columns: _rows(context, stored_pages(context), columns),
    unbound_order=2,
)
