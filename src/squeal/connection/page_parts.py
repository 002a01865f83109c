"""The parts of one page, as Python values. Each method queries a relation, and gives that query's notices."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from squeal.connection.base import BaseConnection
from squeal.document.article import ExtractedArticle, Section
from squeal.errors import DataError, ProgrammingError
from squeal.language.listener import Listener
from squeal.relations.entity import Entity
from squeal.relations.relation import Context
from squeal.urls import web_url

_Item = TypeVar("_Item")


class PagePartMethods(BaseConnection):
    def article(self, url: str, *, listener: Listener | None = None) -> ExtractedArticle:
        """Return a page without its frame: its title, text, Markdown, author, date and picture."""
        sql = f"SELECT {', '.join(ExtractedArticle._fields)} FROM article WHERE url = ?"
        found = self._query_page(url, sql, ExtractedArticle, listener)
        return found[0] if found else ExtractedArticle(None, None, None, None, None, None)

    def sections(self, url: str, *, listener: Listener | None = None) -> list[Section]:
        """Return a page's article, split at its headings."""
        sql = f"SELECT {', '.join(Section._fields)} FROM section WHERE url = ? ORDER BY position"
        return self._query_page(url, sql, Section, listener)

    def entities(self, url: str, *, listener: Listener | None = None) -> list[Entity]:
        """Return the things that a page describes in JSON-LD, microdata or RDFa."""
        sql = "SELECT source, type, data FROM entity WHERE url = ?"
        return self._query_page(url, sql, lambda source, kind, data: Entity(source, kind, json.loads(data)), listener)

    def next_page(self, url: str, *, listener: Listener | None = None) -> str | None:
        """Return the URL of the page after this one, or None on a last page."""
        found = self._query_page(url, "SELECT next_url FROM next_page WHERE url = ?", str, listener)
        return found[0] if found else None

    def pagination(self, url: str, limit: int | None = None, *, listener: Listener | None = None) -> list[str]:
        """Return the URLs of a page and of those after it. No more than `limit` are fetched."""
        if limit is not None and limit < 1:
            raise ProgrammingError(f"limit must be a whole number of 1 or more, not {limit!r}")
        sql = "SELECT page_url FROM pagination WHERE url = ? ORDER BY page_no LIMIT ?"
        return self._query_page(url, sql, str, listener, [limit or -1])

    def _query_page(
        self, url: str, sql: str, make: Callable[..., _Item], listener: Listener | None, parameters: Iterable[Any] = ()
    ) -> list[_Item]:
        """Make an item of each row of a query whose first parameter is the URL. Raise if the page cannot be read."""
        wanted = web_url(url, keep_route=True)

        def work(context: Context) -> list[_Item]:
            (page,) = context.fetch([wanted])
            if page.verdict != "ok":
                raise DataError(f"cannot read {wanted}: {page.error or page.verdict}")
            with self._engine.run(context.job, sql, [wanted, *parameters]) as result:
                return [make(*row) for row in result.rows]

        return self._perform(work, listener, written=[url])
