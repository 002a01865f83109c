"""A page without its frame."""

from __future__ import annotations

from squeal.connection.base import BaseConnection
from squeal.document.article import Section
from squeal.errors import DataError
from squeal.language.listener import Listener
from squeal.relations.relation import Context
from squeal.urls import web_url


class ArticleMethods(BaseConnection):
    def sections(self, url: str, *, listener: Listener | None = None) -> list[Section]:
        """Return a page's article, split at its headings."""
        wanted = web_url(url)

        def work(context: Context) -> list[Section]:
            (page,) = context.fetch([wanted])
            if (document := context.document(page)) is None:
                raise DataError(f"cannot read {wanted}: {page.error or page.verdict}")
            if not (sections := document.article.sections):
                context.job.notice(f"{wanted} has no text")
            return sections

        return self._perform(work, listener, written=[wanted])
