"""The records of a page's main list."""

from __future__ import annotations

import json

from squeal.document.records import Listing
from squeal.relations.page_parts import page_part
from squeal.relations.relation import Column, Rows


def listing_rows(listing: Listing | None) -> Rows:
    if listing is None:
        return []
    return [
        (position, listing.selector, text, html, link_url, json.dumps(fields, ensure_ascii=False))
        for position, (text, html, link_url, fields) in enumerate(listing.records, 1)
    ]


def check_optional_selector(selector: str | None) -> None:
    from squeal.document.elements import check_selector

    if selector is not None and not str(selector).startswith("$"):  # that starts a path in JSON
        check_selector(selector)


RECORD = page_part(
    "record",
    "The items of a page's main list, which is found by its repeated structure unless a selector is given.",
    [
        Column("position", "INTEGER", "order in the list, from 1"),
        Column("selector", "TEXT", "a CSS selector for the records; in `A, A ~ B` each B joins the A before it"),
        Column("text", "TEXT", "the record's text"),
        Column("html", "TEXT", "its markup"),
        Column("link_url", "URL", "the page that it leads to"),
        Column("fields", "TEXT", "its parts as a JSON object, with null for those that it lacks: `fields ->> 'price'`"),
    ],
    lambda document, selector: listing_rows(document.listing(selector)),
    part="listing",
    options=["selector"],
    check=check_optional_selector,
    default=lambda context, url: context.job.state.selectors.get(url),
)
