"""What the relations that are bound by a page's URL have in common.

Some are SQL over the store. They fill a `PAGE_SET`, in which their SQL calls a page `w`. The others read their rows
from each page's `Document`, and `page_part` declares one of those.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from squeal.document import Document
from squeal.planner.signature import Access, Key
from squeal.relations import unusable
from squeal.relations.kept_rows import kept_rows
from squeal.relations.relation import Column, Context, Relation, Request, Rows, Shape
from squeal.store.parallel import read_documents
from squeal.store.visits import Page, all_pages

T = TypeVar("T")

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


def read_pages(
    context: Context, read: Callable[..., T], tasks: Iterable[tuple[Page, Sequence[Any]]]
) -> Iterator[tuple[Page, T]]:
    """Yield each page that has a document with `read(document, *arguments)`, on every core if there are many."""
    readable = [(page, arguments) for page, arguments in tasks if page.document_id is not None]
    by_id, job = [(page.document_id, *arguments) for page, arguments in readable], context.job
    results = read_documents(context.store, job, read, by_id, load=context.documents.get, warn=job.report_page)
    return ((readable[place][0], result) for place, result in results)


def pages_of(context: Context, request: Request) -> Sequence[Page]:
    """Return the pages of a request's URLs: fetched, or in a scan of the store as they are there."""
    if request.scanned_pages is None:
        return context.fetch(list(dict.fromkeys(request.values)))
    unusable.report_shells(context.job, context.store, request.scanned_pages)
    return request.scanned_pages


def stored_pages(context: Context) -> list[Page]:
    """Return the pages that an unbound relation reads. Of the unusable ones, only shells pass for pages that work."""
    pages = all_pages(context.store, context.job.read_time, with_document=True)
    unusable.report_shells(context.job, context.store, pages)
    return pages


@dataclass(frozen=True)
class PagePart:
    """How a relation's rows come from one document. The same function runs here, on every core, and on Spark."""

    name: str
    read: Callable[..., Rows]
    keys: Sequence[str]
    options: Sequence[str]
    check: Callable[..., None]
    default: Callable[[Context, str], Any]
    with_url_id: bool
    keywords: Callable[[Context, Collection[str]], dict[str, Any]]
    kept_columns: Sequence[str]  # all of them, or none if its rows are not kept

    def reader(self, context: Context, columns: Collection[str]) -> Callable[..., list[Sequence[Any]]]:
        """Return a function that can be sent to another process, for a statement that reads these columns.

        It takes a document and any number of tuples of values for the keys and options, and returns the rows of all.
        """
        return partial(_rows_of, partial(self.read, **self.keywords(context, columns)))

    def fill(self, context: Context, request: Request) -> Rows:
        for values in request.by_options():
            self.check(*values)
        by_url: dict[str, list[Sequence[Any]]] = {}
        for url, *given in request.keys:
            values = tuple(self.default(context, url) if value is None else value for value in given)
            by_url.setdefault(url, []).append(values)
        return self._rows(context, request.columns, pages_of(context, request), by_url.__getitem__)

    def stored(self, context: Context, columns: Collection[str]) -> Rows:
        return self._rows(context, columns, stored_pages(context), lambda url: [[None] * len(self.options)])

    def _rows(
        self,
        context: Context,
        columns: Collection[str],
        pages: Iterable[Page],
        inputs: Callable[[str], Sequence[Sequence[Any]]],
    ) -> Rows:
        if self.kept_columns:
            found = kept_rows(context, self.name, self.read, self.kept_columns, columns, pages)
        else:
            found = read_pages(context, self.reader(context, columns), ((page, inputs(page.url)) for page in pages))
        for page, rows in found:
            start = (page.url, page.url_id) if self.with_url_id else (page.url,)
            yield from ((*start, *row) for row in rows)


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
    is_kept: bool = False,
    keywords: Callable[[Context, Collection[str]], dict[str, Any]] = lambda context, columns: {},
) -> Relation:
    """Return a relation that has `url` (and `url_id`) and then `columns`, whose values `read` gives for a document.

    `part` is the attribute of `Document` that `read` relies on. `keys` name the columns that a statement must fix
    besides `url`, and `options` those that it may. `read` gets their values after the document, and for an option
    left open what `default` gives for the URL. `check` gets the statement's values before anything is fetched, and
    raises if they are wrong. `keywords` gives further arguments for `read`, such as the columns that the statement
    reads: `read` may run in another process, so it cannot see the context. The store keeps the values of a part that
    `is_kept`, whose `read` takes only the document and `columns`, and gives the same number of rows for any columns.
    """
    required, optional = (tuple(Key(column, kind="value") for column in names) for names in (keys, options))
    url_key, leading = (BY_URL.keys[0], URL_COLUMNS) if with_url_id else (Key("url"), URL_COLUMNS[:1])
    accesses = [Access((url_key, *required), optional)]
    if keys or options:
        accesses.append(Access((*required, *optional), over_store=True))
    if is_kept:
        assert not (keys or options), "what is kept depends on the document alone"
        keywords = with_columns
    kept_columns = [column.name for column in columns if is_kept]
    reading = PagePart(name, read, keys, options, check, default, with_url_id, keywords, kept_columns)
    return Relation(
        name,
        meaning,
        [*leading, *columns],
        accesses,
        reading.fill,
        None if keys else reading.stored,
        parses_pages=True,
        part=part,
        scanned_by=accesses[0],
        page_part=reading,
    )


def with_columns(context: Context, columns: Collection[str]) -> dict[str, Any]:
    """Tell a part's function which `columns` the statement reads, so that it can leave the costly others null."""
    return {"columns": frozenset(columns)}


def _rows_of(read: Callable[..., Rows], document: Document, *inputs: Sequence[Any]) -> list[Sequence[Any]]:
    return [row for values in inputs for row in read(document, *values)]
