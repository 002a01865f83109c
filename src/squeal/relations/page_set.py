"""What the relations that are SQL over a set of pages have in common. In their SQL, a page of the set is `w`."""

from __future__ import annotations

from squeal.planner.signature import Access, Key
from squeal.relations.relation import READ_TIME, Context, Request, Shape
from squeal.store.visits import Page, pages_sql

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

NOT_REDIRECTED = "v.url_id = v.final_url_id"  # or a page would count once for each of its addresses
ALL_PAGES = pages_sql(READ_TIME)
LANDED_PAGES = pages_sql(READ_TIME, NOT_REDIRECTED)


def fetch_pages(context: Context, request: Request) -> list[Page]:
    return context.fetch(request.values)


def string(id_sql: str) -> str:
    return f"(SELECT text FROM squeal_string WHERE id = {id_sql})"


def timestamp(microseconds_sql: str) -> str:
    """In the form of SQLite's own `datetime()`, so that the two compare."""
    return f"strftime('%Y-%m-%d %H:%M:%f', {microseconds_sql} / 1000 / 1000.0, 'unixepoch')"
