"""What the relations that are bound by a page's URL have in common.

Some are SQL over the store. They fill a `PAGE_SET`, in which their SQL calls a page `w`. The others read their rows
from each page's `Document`, and `page_part` declares one of those.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from squeal.document import Document
from squeal.planner.signature import Access, Key
from squeal.relations import unusable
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


def fetch_replies(context: Context, request: Request, statuses: range = range(100, 1000)) -> list[Page]:
    """Fetch for a relation that describes the replies with these statuses, and report the other failures."""
    pages = context.fetch(request.values)
    unusable.report_other_failures(context.job, context.store, pages, statuses)
    return pages


def documents_of(context: Context, pages: Iterable[Page]) -> Iterator[tuple[Page, Document]]:
    for page in pages:
        context.job.check_cancelled()
        if document := context.document(page):
            yield page, document


def stored_pages(context: Context) -> list[Page]:
    """Return the pages that an unbound relation reads. Of the unusable ones, only shells pass for pages that work."""
    pages = all_pages(context.store, context.job.read_time, with_document=True)
    unusable.report_shells(context.job, context.store, pages)
    return pages


def page_part(
    name: str,
    meaning: str,
    columns: Sequence[Column],
    read: Callable[..., Rows],
    *,
    part: str = "tree",
    keys: Sequence[str] = (),
    options: Sequence[str] = (),
    check: Callable[..., None] = lambda *values: None,
    default: Callable[[Context, str], Any] = lambda context, url: None,
    with_url_id: bool = False,
    with_context: bool = False,
) -> Relation:
    """Return a relation that has `url` (and `url_id`) and then `columns`, whose values `read` gives for a document.

    `part` is the attribute of `Document` that `read` relies on. `keys` name the columns that a statement must fix
    besides `url`, and `options` those that it may. `read` gets their values after the document, and for an option
    left open what `default` gives for the URL. `check` gets the statement's values before anything is fetched, and
    raises if they are wrong. Given `with_context`, `read` gets the context before the document.
    """
    required, optional = (tuple(Key(column, kind="value") for column in names) for names in (keys, options))
    url_key, leading = (BY_URL.keys[0], URL_COLUMNS) if with_url_id else (Key("url"), URL_COLUMNS[:1])
    accesses = [Access((url_key, *required), optional)]
    if keys or options:
        accesses.append(Access((*required, *optional), over_store=True))

    def rows(context: Context, pages: Iterable[Page], inputs: Callable[[str], Iterable[Sequence[Any]]]) -> Rows:
        read_rows = partial(read, context) if with_context else read
        for page, document in documents_of(context, pages):
            start = (page.url, page.url_id)[: len(leading)]
            for values in inputs(page.url):
                yield from ((*start, *row) for row in read_rows(document, *values))

    def fill(context: Context, request: Request) -> Rows:
        for values in set(request.keys) if request.access.over_store else request.by_options():
            check(*values)
        if request.access.over_store:
            return rows(context, request.stored_pages, lambda url: request.keys)
        by_url: dict[str, list[Sequence[Any]]] = {}
        for url, *given in request.keys:
            by_url.setdefault(url, []).append([default(context, url) if value is None else value for value in given])
        return rows(context, context.fetch(list(by_url)), by_url.__getitem__)

    def stored(context: Context, _: object) -> Rows:
        return rows(context, stored_pages(context), lambda url: [[None] * len(options)])

    return Relation(
        name, meaning, [*leading, *columns], accesses, fill, None if keys else stored, parses_pages=True, part=part
    )
