from __future__ import annotations

from collections import defaultdict

from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import URL_COLUMNS, html_of
from squeal.relations.relation import Column, Context, Relation, Request, Rows


def _fill(context: Context, request: Request) -> Rows:
    from squeal.document.elements import check_selector, select

    selectors: defaultdict[str, list[str]] = defaultdict(list)
    for url, selector in request.keys:
        selectors[url].append(selector)
    for selector in {selector for _, selector in request.keys}:
        check_selector(selector)  # before anything is fetched for it
    for page, body, encoding in html_of(context, context.fetch(list(selectors))):
        yield from ((page.url, page.url_id, *row) for row in select(body, encoding, selectors[page.url]))


ELEMENT = Relation(
    "element",
    "The elements that match a CSS selector.",
    [
        *URL_COLUMNS,
        Column("selector", "TEXT", "the selector"),
        Column("position", "INTEGER", "order among the matches, from 1"),
        Column("text", "TEXT", "the element's text"),
        Column("html", "TEXT", "its markup"),
        Column("attrs", "TEXT", "its attributes as a JSON object: `attrs ->> 'href'`"),
    ],
    accesses=[Access((Key("url", "url_id"), Key("selector", kind="value")))],
    fill=_fill,
)
