"""What the relations that are bound by a page's URL have in common.

Some are SQL over the store. They fill a `PAGE_SET`, in which their SQL calls a page `w`. The others read their rows
from each page's `Document`, and `page_part` declares one of those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from squeal.document import Document
from squeal.planner.signature import Access, Key
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape
from squeal.store.visits import Page, all_pages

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
URL_COLUMNS = (Column("url", "URL", "the page, as asked for"), Column("url_id", "INTEGER", "its id"))


def fetch_pages(context: Context, request: Request) -> list[Page]:
    return context.fetch(request.values)


def documents_of(context: Context, pages: Iterable[Page]) -> Iterator[tuple[Page, Document]]:
    for page in pages:
        context.job.check_cancelled()
        if document := context.document(page):
            yield page, document


def stored_pages(context: Context) -> list[Page]:
    return all_pages(context.store, context.job.read_time, with_document=True)


def page_part(name: str, meaning: str, columns: Sequence[Column], read: Callable[[Document], Rows]) -> Relation:
    """Return a relation that has `url`, `url_id` and then `columns`, whose values `read` gives for one document."""

    def rows(context: Context, pages: Iterable[Page]) -> Rows:
        return (
            (page.url, page.url_id, *row) for page, document in documents_of(context, pages) for row in read(document)
        )

    return Relation(
        name,
        meaning,
        [*URL_COLUMNS, *columns],
        accesses=[BY_URL],
        fill=lambda context, request: rows(context, context.fetch(request.values)),
        stored=lambda context, _: rows(context, stored_pages(context)),
        parses_pages=True,
    )
