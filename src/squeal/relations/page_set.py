"""What the relations that are SQL over a set of pages have in common. In their SQL, a page of the set is `w`."""

from __future__ import annotations

from squeal.planner.signature import Access, Key
from squeal.relations.relation import Context, Request, Shape
from squeal.store.visits import Page

PAGE_SET = Shape(
    "pages",
    (
        "url_id INTEGER PRIMARY KEY",
        "url TEXT",
        "visit_id INTEGER",
        "document_id INTEGER",
        "final_url_id INTEGER",
        "verdict TEXT",
        "error TEXT",
        "hops TEXT",
    ),
    indexed=("url", "document_id", "final_url_id"),
)

BY_URL = Access((Key("url", "url_id"),))
BY_SOURCE = Access((Key("source_url", "source_url_id"),))


def fetch_pages(context: Context, request: Request) -> list[Page]:
    return context.fetch(request.values)
