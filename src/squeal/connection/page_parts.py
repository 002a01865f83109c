"""The parts of one page, as Python values. They run no SQL, since a table of the user's may have a relation's name."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Annotated, Any, TypeVar

from squeal.apps.reading import PageMarkdown, read_page
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.document.article import ExtractedArticle, Section
from squeal.errors import DataError, ProgrammingError
from squeal.language.listener import Listener
from squeal.relations.entity import Entity
from squeal.relations.relation import Context, Request
from squeal.store.visits import Page
from squeal.urls import web_url

_Answer = TypeVar("_Answer")


class PagePartMethods(BaseConnection):
    @operation(needs=())
    def read(
        self,
        url: Annotated[str, Arg("a web page, PDF, feed or data file")],
        *,
        whole_page: Annotated[bool, Arg("all of it, with the menus, sidebars and footers")] = False,
        listener: Listener | None = None,
    ) -> PageMarkdown:
        """Read one page as Markdown, without its menus. With a #fragment, read just the section or entry there."""
        return self._with_page(url, lambda context, page: read_page(context, page, url, whole_page), listener)

    def article(self, url: str, *, listener: Listener | None = None) -> ExtractedArticle:
        """Return a page without its frame: its title, text, Markdown, author, date and picture."""
        rows = self._rows_of_page("article", ExtractedArticle._fields, url, listener)
        return ExtractedArticle(*rows[0]) if rows else ExtractedArticle(None, None, None, None, None, None)

    def sections(self, url: str, *, listener: Listener | None = None) -> list[Section]:
        """Return a page's article, split at its headings."""
        return [Section(*row) for row in self._rows_of_page("section", Section._fields, url, listener)]

    def entities(self, url: str, *, listener: Listener | None = None) -> list[Entity]:
        """Return the things that a page describes in JSON-LD, microdata or RDFa."""
        rows = self._rows_of_page("entity", Entity._fields, url, listener)
        return [Entity(source, kind, json.loads(data)) for source, kind, data in rows]

    def next_page(self, url: str, *, listener: Listener | None = None) -> str | None:
        """Return the URL of the page after this one, or None on a last page."""
        return next((next_url for (next_url,) in self._rows_of_page("next_page", ["next_url"], url, listener)), None)

    def pagination(self, url: str, limit: int | None = None, *, listener: Listener | None = None) -> list[str]:
        """Return the URLs of a page and of those after it. No more than `limit` are fetched."""
        if limit is not None and limit < 1:
            raise ProgrammingError(f"limit must be a whole number of 1 or more, not {limit!r}")
        return [page_url for (page_url,) in self._rows_of_page("pagination", ["page_url"], url, listener, limit)]

    def _rows_of_page(
        self, name: str, columns: Sequence[str], url: str, listener: Listener | None, limit: int | None = None
    ) -> list[list[Any]]:
        """Return these columns of the rows that a relation has for a page, with the notices that a query would give."""
        relation = self._engine.catalog.relations[name]
        access, names = relation.accesses[0], relation.signature.columns

        def work(context: Context, page: Page) -> list[list[Any]]:
            request = Request(access, [(page.url,)], columns, is_literal=True, from_store=False, stays_local=False)
            filled = (relation.sequence_for if access.numbered_by else relation.rows_for)(context, request)
            rows = (row for row in filled if not isinstance(row, str))  # a sequence announces its URLs too
            return [[row[names.index(column)] for column in columns] for row in islice(rows, limit)]

        return self._with_page(url, work, listener)

    def _with_page(self, url: str, work: Callable[[Context, Page], _Answer], listener: Listener | None) -> _Answer:
        """Fetch a page and work on it, as one job. Raise if the page cannot be read."""
        wanted = web_url(url, keep_route=True)

        def fetch_and_work(context: Context) -> _Answer:
            (page,) = context.fetch([wanted])
            if page.verdict != "ok":
                raise DataError(f"cannot read {wanted}: {page.error or page.verdict}")
            with context.documents.for_statement(1, context.job.report_page):
                return work(context, page)

        return self._perform(fetch_and_work, listener, written=[url])
