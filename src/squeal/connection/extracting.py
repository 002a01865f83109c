"""The tables and lists of a page, as rows."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Annotated

from squeal.apps.extracting import Extracted, PageTable
from squeal.apps.extracting.views import require_relations, run_query, save_view
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.document.records import Record
from squeal.language.listener import Listener
from squeal.permissions import Permission
from squeal.planner.tokens import quote_text
from squeal.relations.relation import Context
from squeal.urls import web_url

_Url = Annotated[str, Arg("the page")]
_AllPages = Annotated[bool, Arg("go on through the pages that follow it")]
_Save = Annotated[str | None, Arg("keep the query as a view with this name", "NAME", needs=[Permission.WRITES])]


class ExtractingMethods(BaseConnection):
    @operation(route=True)
    def table(
        self,
        url: _Url,
        table: Annotated[
            str | int | None, Arg("another table: its number, or words of its caption or headings", "WHICH", parse=str)
        ] = None,
        *,
        all_pages: _AllPages = False,
        save: _Save = None,
        listener: Listener | None = None,
    ) -> Extracted:
        """Give a page's main table, typed, with its own column names."""
        from squeal.apps.extracting.tables import table_query

        page = web_url(url, keep_route=True)
        return self._extract(
            lambda context: table_query(self._engine, context, page, table, all_pages, for_view=save is not None),
            url,
            save,
            listener,
        )

    @operation(route=True)
    def page_tables(self, url: _Url, *, listener: Listener | None = None) -> list[PageTable]:
        """List the tables of a page."""
        from squeal.apps.extracting.tables import list_tables

        return self._perform(
            lambda context: list_tables(context, web_url(url, keep_route=True)), listener, written=[url]
        )

    @operation(route=True, needs=())
    def extract(
        self,
        url: _Url,
        selector: Annotated[str | None, Arg("a CSS selector for the records of another list", "CSS")] = None,
        *,
        all_pages: _AllPages = False,
        save: _Save = None,
        listener: Listener | None = None,
    ) -> Extracted:
        """Give a page's main list, with a typed column for each field."""
        from squeal.apps.extracting.records import records_query

        page = web_url(url, keep_route=True)
        return self._extract(
            lambda context: records_query(self._engine, context, page, selector, all_pages, for_view=save is not None),
            url,
            save,
            listener,
        )

    def records(self, url: str, selector: str | None = None, *, listener: Listener | None = None) -> list[Record]:
        """Return the records of a page's main list, or those that a CSS selector picks out."""
        require_relations(self._engine, "record")
        query = "SELECT text, html, link_url, fields FROM record WHERE url = " + quote_text(
            web_url(url, keep_route=True)
        )
        query += "" if selector is None else f" AND selector = {quote_text(selector)}"
        found = self._extract(lambda _: f"{query} ORDER BY position", url, None, listener)
        return [Record(text, html, link_url, json.loads(fields)) for text, html, link_url, fields in found.rows]

    def _extract(
        self, write_query: Callable[[Context], str | None], url: str, save: str | None, listener: Listener | None
    ) -> Extracted:
        """Write a query, run it and perhaps save it, all in one job, so that each page is requested once."""

        def work(context: Context) -> Extracted:
            if (sql := write_query(context)) is None:
                if save is not None:
                    context.job.notice(f"the view {save} was not made")
                return Extracted([], [], "")
            if save is not None:
                save_view(self._engine, context.job, save, sql)
            return run_query(self._engine, context.job, sql)

        return self._perform(work, listener, written=[url])
