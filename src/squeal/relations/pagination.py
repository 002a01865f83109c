"""The next page of a list, and the whole run of its pages."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import count
from typing import Any

from squeal import urls
from squeal.net.link_header import link_target
from squeal.planner.signature import Access, Key
from squeal.relations import unusable
from squeal.relations.page_parts import pages_of, read_pages, stored_pages
from squeal.relations.relation import Column, Context, Relation, Request, Rows
from squeal.store.history import header_of
from squeal.store.visits import Page, landing_of

_BY_URL = Access((Key("url"),))


def _next_in_header(context: Context, page: Page) -> str | None:
    """Return the next page that the `Link` header names, which wins over what the body says."""
    if not (target := link_target(header_of(context.store, page.visit_id, "link") or "", "next")):
        return None
    base = landing_of(context.store, page)
    resolved = urls.resolve(base, target)
    return resolved[0] if resolved and urls.is_http(resolved[0]) and resolved[0] != base else None


def _next_pages(context: Context, pages: Sequence[Page]) -> Rows:
    in_header = {page.url: _next_in_header(context, page) for page in pages if page.document_id}
    tasks = ((page, [in_header.get(page.url)]) for page in pages)
    found = read_pages(context, lambda document, stated: stated or document.next_url, tasks)
    return ((page.url, next_url) for page, next_url in found if next_url)


def _follow(context: Context, request: Request) -> Iterator[tuple[Any, ...] | str]:
    """Yield each page's URL, to have it fetched, and then its row. Only the page itself shows whether it is new."""
    from squeal.document.pagers.repeats import RepeatDetector

    (start,) = request.values
    url = start
    seen: set[str] = set()
    repeats = RepeatDetector()
    for number in count(1):
        yield url
        if not (found := context.fetch([url])):  # to MSELECT, a page that is not stored does not exist
            return
        (page,) = found
        document = context.document(page)
        if document and (document.url in seen or repeats.is_repeat(document)):
            context.job.notice(f"the pages of {start} end at page {number - 1}: {url} repeats an earlier one")
            return
        yield start, number, url
        if not document:
            if number > 1:  # the failure has its own notice
                context.job.notice(f"the pages of {start} may go on after page {number}, which could not be read")
            return
        seen |= {url, document.url}
        if not (url := _next_in_header(context, page) or document.next_url):
            unusable.report_types(context.job, context.store, [page], ["next_url"], "the next page")
            return
        if url in seen:
            context.job.notice(f"the pages of {start} end at page {number}, which leads back to {url}")
            return


NEXT_PAGE = Relation(
    "next_page",
    "Where a page's pager or `Link` header leads. A last page has no row.",
    [Column("url", "URL", "the page, as asked for"), Column("next_url", "URL", "the page after it")],
    accesses=[_BY_URL],
    scanned_by=_BY_URL,
    fill=lambda context, request: _next_pages(context, pages_of(context, request)),
    stored=lambda context, _: _next_pages(context, stored_pages(context)),
    parses_pages=True,
    part="next_url",
)

PAGINATION = Relation(
    "pagination",
    "A page and those after it, by `next_page`. They are fetched only as far as a `LIMIT` or `page_no` needs.",
    [
        Column("url", "URL", "the first page, as asked for"),
        Column("page_no", "INTEGER", "from 1, which is `url` itself"),
        Column("page_url", "URL", "that page"),
    ],
    accesses=[Access((Key("url"),), numbered_by="page_no")],
    fill=_follow,
    parses_pages=True,
    part="next_url",
)
