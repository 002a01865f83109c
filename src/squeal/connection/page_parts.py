"""A page's pager and its entities, as Python values. Each method is a query, and gives that query's notices."""

from __future__ import annotations

import json
from typing import Any

from squeal.connection.base import BaseConnection
from squeal.errors import DataError
from squeal.relations.entity import Entity
from squeal.urls import web_url


class PagePartMethods(BaseConnection):
    def next_page(self, url: str) -> str | None:
        """Return the URL of the page after this one, or None on a last page."""
        return next((next_url for (next_url,) in self._rows_of_page(url, "next_page", "r.next_url")), None)

    def pagination(self, url: str, limit: int | None = None) -> list[str]:
        """Return the URLs of a page and of those after it. No more than `limit` are fetched."""
        sql = "SELECT page_url FROM pagination WHERE url = ? ORDER BY page_no LIMIT ?"
        return [page_url for (page_url,) in self.execute(sql, [_checked(url), -1 if limit is None else limit])]

    def entities(self, url: str) -> list[Entity]:
        """Return the things that a page describes in JSON-LD, microdata or RDFa."""
        rows = self._rows_of_page(url, "entity", "r.source, r.type, r.data")
        return [Entity(source, kind, json.loads(data)) for source, kind, data in rows]

    def _rows_of_page(self, url: str, relation: str, columns: str) -> list[list[Any]]:
        """Return columns of a page's rows in a relation `r`, and raise if the page cannot be read."""
        sql = (
            f"SELECT p.verdict, p.error, r.url, {columns} "
            f"FROM page p LEFT JOIN {relation} r ON r.url = p.url WHERE p.url = ?"
        )
        rows = self.execute(sql, [_checked(url)]).fetchall()
        verdict, error, *_ = rows[0]
        if verdict != "ok":
            raise DataError(f"cannot read {web_url(url)}: {error or verdict}")
        return [values for _, _, found, *values in rows if found]


def _checked(url: str) -> str:
    """Refuse what is no page's address. The query gets the URL as it was typed, with any password."""
    web_url(url)
    return url
