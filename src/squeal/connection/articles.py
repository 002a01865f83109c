"""A page without its frame."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from squeal.connection.base import BaseConnection
from squeal.document.article import Article, ExtractedArticle, Section
from squeal.errors import DataError
from squeal.language.listener import Listener
from squeal.relations.relation import Context
from squeal.urls import web_url

_Part = TypeVar("_Part")


class ArticleMethods(BaseConnection):
    def article(self, url: str, *, listener: Listener | None = None) -> ExtractedArticle:
        """Return a page without its frame: its title, text, Markdown, author, date and picture."""
        return self._read_article(url, lambda article: article.extracted(), listener)

    def sections(self, url: str, *, listener: Listener | None = None) -> list[Section]:
        """Return a page's article, split at its headings."""
        return self._read_article(url, lambda article: article.sections, listener)

    def _read_article(self, url: str, part: Callable[[Article], _Part], listener: Listener | None) -> _Part:
        wanted = web_url(url)

        def work(context: Context) -> _Part:
            (page,) = context.fetch([wanted])
            if (document := context.document(page)) is None:
                raise DataError(f"cannot read {wanted}: {page.error or page.verdict}")
            if not document.article.text:
                context.job.notice(f"{wanted} has no text")
            return part(document.article)

        return self._perform(work, listener, written=[wanted])
