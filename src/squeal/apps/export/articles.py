"""Read the articles of the selected pages, and say which pages have none that can be exported."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from hashlib import sha256

from squeal import urls
from squeal.apps.export.selection import Selection, Source
from squeal.document import Document
from squeal.errors import ProgrammingError
from squeal.pages.masking import Mask
from squeal.relations import unusable
from squeal.relations.relation import Context
from squeal.wording import counted


def documents(context: Context, selection: Selection, doing: str) -> Iterator[tuple[Source, Document]]:
    """Yield each page's document, one at a time, and show the progress."""
    for number, source in enumerate(selection.sources, 1):
        context.job.check_cancelled()
        context.job.on_status(f"{doing} {number:,} of {counted(len(selection.sources), 'page')}")
        if document := context.document(source.page):
            yield source, document


class Articles:
    """One pass over the selected pages. A writer calls `require_complete` after it, before it replaces any file."""

    def __init__(self, context: Context, selection: Selection) -> None:
        self._context, self._selection = context, selection
        self._left_out = set(selection.left_out)
        self.first_spellings: dict[str, str] = {}  # for each URL that was passed over as another spelling of a page

    def __iter__(self) -> Iterator[tuple[Source, Document]]:
        """Yield the pages that have text. Of spellings such as `/` and `/index.html`, one is enough if they agree."""
        first_with: dict[tuple[str, bytes], str] = {}
        for source, document in documents(self._context, self._selection, "reading"):
            if not (text := self._text(source, document)):
                self._left_out.add(source.url)
                continue
            first = first_with.setdefault((urls.page_key(source.url), sha256(text.encode()).digest()), source.url)
            if first == source.url:
                yield source, document
            else:
                self.first_spellings[source.url] = first

    def require_complete(self) -> None:
        """Say how many pages were left out, and refuse a partial answer unless the user allows it."""
        if self._left_out:
            self._context.job.notice(f"{counted(len(self._left_out), 'page')} left out")
        self._context.job.require_complete("nothing was written (allow-partial would write the rest)")

    def _text(self, source: Source, document: Document) -> str | None:
        """Return the text of a page's article, or else report why the page cannot be exported."""
        job = self._context.job
        document.warn = partial(job.report_page, source.url)
        if not document.has("text"):
            unusable.report_types(job, self._context.store, [source.page], ["text"], "text")
        elif not document.article.text:
            job.report_page(source.url, document.problem or "it has no text")
        elif self._shows_secret(source, document):
            job.report_page(source.url, "it repeats a secret of yours in a form that could not be masked")
        else:
            return document.article.text
        return None

    def _shows_secret(self, source: Source, document: Document) -> bool:
        """Tell whether a page's words hold a secret. Masking works on bytes, so it misses those in a PDF."""
        try:
            secrets = self._context.job.credentials.of_page([source.url], is_rendered=False).secrets()
        except ProgrammingError:  # a variable is not set, which reading stored pages does not need
            return False
        if not secrets:
            return False
        words = "\n".join(filter(None, document.article.extracted()))
        return Mask(secrets).text(words) != words
