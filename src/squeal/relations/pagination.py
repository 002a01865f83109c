"""The next page of a list, and the whole run of its pages."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import Any

from squeal.planner.signature import Access
from squeal.relations.page_parts import BY_URL, URL_COLUMNS, page_part
from squeal.relations.relation import Column, Context, Relation, Request


def _follow(context: Context, request: Request) -> Iterator[Any]:
    (start,) = request.values
    url, seen, url_id = start, set(), context.ids([start], are_urls=True)[start]
    for number in count(1):
        seen.add(url)
        yield url
        document = context.document(*context.fetch([url]))
        yield start, url_id, number, url
        if not document or not (url := document.next_url) or url in seen:
            return


NEXT_PAGE = page_part(
    "next_page",
    "Where a page's pager leads. A last page has no row.",
    [Column("next_url", "URL", "the page after it")],
    lambda document: [(document.next_url,)] if document.next_url else [],
    part="next_url",
)

PAGINATION = Relation(
    "pagination",
    "A page and those after it, by `next_page`. They are fetched only as far as a `LIMIT` or `page_no` needs.",
    [
        *URL_COLUMNS,
        Column("page_no", "INTEGER", "from 1, which is `url` itself"),
        Column("page_url", "URL", "that page"),
    ],
    accesses=[Access(BY_URL.keys, numbered_by="page_no")],
    fill=_follow,
    parses_pages=True,
    part="next_url",
)
