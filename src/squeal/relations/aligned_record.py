"""The records of a later page of a list, with the fields of its first page."""

from __future__ import annotations

from squeal.planner.signature import Access, Key
from squeal.relations.record import RECORD, check_optional_selector, listing_rows
from squeal.relations.relation import Column, Context, Relation, Request, Rows


def _fill(context: Context, request: Request) -> Rows:
    for *_, selector in request.keys:
        check_optional_selector(selector)
    urls = list(dict.fromkeys(page_url for url, first_url, _ in request.keys for page_url in (url, first_url)))
    pages = dict(zip(urls, context.fetch(urls), strict=True))
    for url, first_url, selector in request.keys:
        context.job.check_cancelled()
        if (document := context.document(pages[url])) and (first := context.document(pages[first_url])):
            listing = document.listing(selector, None if url == first_url else first)
            yield from ((url, first_url, *row) for row in listing_rows(listing))


ALIGNED_RECORD = Relation(
    "aligned_record",
    "As `record`, but aligned with the records of another page, so that a field has one name on all pages of a list.",
    [RECORD.columns[0], Column("first_url", "URL", "the page whose list sets the fields"), *RECORD.columns[1:]],
    accesses=[Access((Key("url"), Key("first_url")), (Key("selector", kind="value"),))],
    fill=_fill,
    parses_pages=True,
    part="listing",
)
