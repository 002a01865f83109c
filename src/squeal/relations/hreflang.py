from __future__ import annotations

from collections.abc import Sequence

from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import stored_pages
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store.markup import markup_of
from squeal.store.visits import Page


def _rows(context: Context, pages: Sequence[Page]) -> Rows:
    markup = markup_of(context.store, (page.document_id for page in pages), context.job)
    for page in pages:
        if found := markup.get(page.document_id or 0):
            yield from ((page.url, *translation) for translation in found.translations)


HREFLANG = Relation(
    "hreflang",
    "The versions of a page in each language, as its `<link rel=alternate hreflang>` elements name them.",
    [
        Column("url", "URL", "the page, as asked for"),
        Column("lang", "TEXT", "the language in lower case, such as `en-gb`, or `x-default`"),
        Column("alternate_url", "URL", "the version in that language"),
    ],
    accesses=[Access((Key("url"),))],
    fill=lambda context, request: _rows(context, context.fetch(request.values)),
    stored=lambda context, _: _rows(context, stored_pages(context)),
)
