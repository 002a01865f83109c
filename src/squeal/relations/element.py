from __future__ import annotations

import json
from collections.abc import Container

from squeal.document import Document
from squeal.document.base import OF_ELEMENTS
from squeal.relations.page_parts import page_part, with_columns
from squeal.relations.relation import Column, Rows


def matches(document: Document, selector: str, columns: Container[str] = OF_ELEMENTS) -> Rows:
    return [
        (selector, position, text, html, json.dumps(attrs, ensure_ascii=False) if attrs else "{}")
        for position, (text, html, attrs) in enumerate(document.select(selector, columns), 1)
    ]


def _check(selector: str) -> None:
    from squeal.document.elements import check_selector

    check_selector(selector)


ELEMENT = page_part(
    "element",
    "The elements that match a CSS selector. Given only a selector, it reads every stored page.",
    [
        Column("selector", "TEXT", "the selector"),
        Column("position", "INTEGER", "order among the matches, from 1"),
        Column("text", "TEXT", "the element's text"),
        Column("html", "TEXT", "its markup"),
        Column("attrs", "TEXT", "its attributes as a JSON object: `attrs ->> 'href'`"),
    ],
    matches,
    part="select",
    keys=["selector"],
    check=_check,
    with_url_id=True,
    keywords=with_columns,
)
