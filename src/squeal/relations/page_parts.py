"""Relations whose rows are read out of a page's stored HTML when they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence

from squeal.relations.page_set import BY_URL
from squeal.relations.relation import Column, Context, Relation, Rows
from squeal.store.visits import Page, pages_where

URL_COLUMNS = (Column("url", "URL", "the page, as asked for"), Column("url_id", "INTEGER", "its id"))

Reader = Callable[[Page, bytes, str], Rows]  # from a page, its body and its encoding


def html_of(context: Context, pages: Iterable[Page]) -> Iterator[tuple[Page, bytes, str]]:
    for page in pages:
        context.job.check_cancelled()
        document = context.document(page)
        if document and document.is_html and document.encoding:
            yield page, document.body, document.encoding


def stored_pages(context: Context) -> list[Page]:
    return pages_where(context.store, context.job.read_time, "v.document_id IS NOT NULL", ())


def page_part(name: str, meaning: str, columns: Sequence[Column], read: Reader) -> Relation:
    """A relation defined by `url`, with `columns` after `url` and `url_id`."""

    def rows(context: Context, pages: Iterable[Page]) -> Rows:
        return ((html[0].url, html[0].url_id, *row) for html in html_of(context, pages) for row in read(*html))

    def stored(context: Context, _: Collection[str]) -> Rows:
        return rows(context, stored_pages(context))

    return Relation(
        name,
        meaning,
        [*URL_COLUMNS, *columns],
        accesses=[BY_URL],
        fill=lambda context, request: rows(context, context.fetch(request.values)),
        stored=stored,
    )
