"""Relations whose rows are read out of a page's `Document` when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from squeal.document import Document
from squeal.relations.page_set import BY_URL
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store.visits import Page, all_pages

URL_COLUMNS = (Column("url", "URL", "the page, as asked for"), Column("url_id", "INTEGER", "its id"))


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
