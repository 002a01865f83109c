from __future__ import annotations

import json
from collections import defaultdict

from squeal.document import Document
from squeal.planner.signature import Access, Key
from squeal.relations.page_parts import URL_COLUMNS, documents_of
from squeal.relations.relation import Column, Context, Relation, Request, Rows


def matches(document: Document, selectors: list[str]) -> Rows:
    return [
        (selector, position, text, html, json.dumps(attrs, ensure_ascii=False))
        for selector in selectors
        for position, (text, html, attrs) in enumerate(document.select(selector), 1)
    ]


def _fill(context: Context, request: Request) -> Rows:
    from squeal.document.elements import check_selector

    selectors: defaultdict[str, list[str]] = defaultdict(list)
    for url, selector in request.keys:
        selectors[url].append(selector)
    for selector in {selector for _, selector in request.keys}:
        check_selector(selector)  # before anything is fetched for it
    for page, document in documents_of(context, context.fetch(list(selectors))):
        yield from ((page.url, page.url_id, *row) for row in matches(document, selectors[page.url]))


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
    parses_pages=True,
)
